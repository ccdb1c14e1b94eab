from pathlib import Path
from typing import Literal

import click

from ingroup.cli import options


@click.command()
@click.argument("results", metavar="RESULTS...|CASE", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE", type=Path, help="The HTML file to write.")
@click.option("--verify", is_flag=True, help="Check every quote against the original files.")
@options.originals
@click.option("--by", metavar="FIELD", default="site", help="Group by this field, kept with `scan --keep`.")
@click.option(
    "--rule", default="pooled", type=click.Choice(["pooled", "mean", "max"]), help="How documents make a site's score."
)
@click.option("--label", metavar="CLASS", help="Rank by this class's probability.")
@click.option("--title", metavar="TEXT", help="The report's heading.")
@click.option("--model", metavar="FILE", type=Path, help="The model of results that have no receipt.")
def report(
    results: tuple[str, ...],
    output: Path | None,
    verify: bool,
    originals: Path | None,
    by: str,
    rule: Literal["pooled", "mean", "max"],
    label: str | None,
    title: str | None,
    model: Path | None,
) -> None:
    """Write one offline, printable HTML file with the ranking, the quotes and the model's limits."""
    from ingroup.cli.terminal import say
    from ingroup.review import report as reporting
    from ingroup.review.report.verify import verification_lines

    outcome = reporting.report(
        results, output, verify=verify, originals=originals, by=by, rule=rule, label=label, title=title, model=model
    )
    if outcome:
        say("\n".join(verification_lines(outcome)))
    if output:
        say(f"Wrote {output}.")
