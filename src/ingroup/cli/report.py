from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ingroup.cli.options import OriginalsFolder


def report(
    results: Annotated[list[str], Argument(metavar="RESULTS...|CASE", help="What `scan -o` wrote, or a case file.")],
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="The HTML file to write.")] = None,
    verify: Annotated[bool, Option("--verify", help="Check every quote against the original files.")] = False,
    originals: OriginalsFolder = None,
    by: Annotated[str, Option(metavar="FIELD", help="Group by this field, kept with `scan --keep`.")] = "site",
    rule: Annotated[Literal["pooled", "mean", "max"], Option(help="How documents make a site's score.")] = "pooled",
    label: Annotated[str | None, Option(metavar="CLASS", help="Rank by this class's probability.")] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="The report's heading.")] = None,
    model: Annotated[Path | None, Option(metavar="FILE", help="The model of results that have no receipt.")] = None,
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
