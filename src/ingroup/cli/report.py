from pathlib import Path
from typing import Any

import click

from ingroup.cli import options
from ingroup.cli.terminal import say


@click.command()
@click.argument("results", metavar="RESULTS...|CASE", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE", type=Path, help="The HTML file to write.")
@click.option("--verify", is_flag=True, help="Check every quote against the original files.")
@options.originals
@options.by
@options.rule
@options.rank_label
@click.option("--title", metavar="TEXT", help="The report's heading.")
@click.option("--model", metavar="FILE", type=Path, help="The model that scanned, if the .receipt.json is missing.")
@click.option("--previous", metavar="RESULTS", multiple=True, help="Earlier results, to show what is new.")
@click.option("--since", metavar="SCAN", help="For a case: the scan, by name or date, after which pages count as new.")
@click.option("--key", metavar="FILE", type=Path, help="Write a table of what each pseudonym stands for.")
@options.force
def report(
    results: tuple[str, ...], output: Path | None, previous: tuple[str, ...], key: Path | None, **rest: Any
) -> None:
    """Write one offline, printable HTML file with the ranking, the quotes and the model's limits.

    RESULTS is what `ingroup scan` wrote, and a CASE is what `ingroup review` saved.
    """
    from ingroup.review import report as reporting
    from ingroup.review.report.verify import verification_lines

    if outcome := reporting.report(results, output, previous=previous or None, key=key, **rest):
        say("\n".join(verification_lines(outcome)))
    if output:
        say(f"Wrote {output}.")
    if key:
        say(f"Wrote {key}. It unmasks the report, so keep it to yourself.")
