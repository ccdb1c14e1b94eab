from pathlib import Path
from typing import Literal

import click


@click.command()
@click.argument("results", metavar="RESULTS...", nargs=-1, required=True)
@click.option("--by", metavar="FIELD", default="site", help="Group by this field, kept with `scan --keep`.")
@click.option(
    "--rule", default="pooled", type=click.Choice(["pooled", "mean", "max"]), help="How documents make a site's score."
)
@click.option("--label", metavar="CLASS", help="Rank by this class's probability.")
@click.option("--previous", metavar="RESULTS", multiple=True, help="Earlier results, to mark what is new.")
@click.option("-o", "--output", metavar="OUT", type=Path, help="A .jsonl, .jsonl.gz, .csv or .parquet file.")
def sites(
    results: tuple[str, ...],
    by: str,
    rule: Literal["pooled", "mean", "max"],
    label: str | None,
    previous: tuple[str, ...],
    output: Path | None,
) -> None:
    """Rank sites or channels by their documents' scores.

    RESULTS is what `ingroup scan` wrote, or - for a pipe.
    """
    import os
    import sys

    os.environ.setdefault("POLARS_MAX_THREADS", "2")  # more only read further ahead, and take more memory

    from ingroup.cli.tables import print_frame, print_sites
    from ingroup.cli.terminal import say
    from ingroup.files import check_target
    from ingroup.model.card import headline
    from ingroup.scan.formats import format_of, write_table
    from ingroup.sites import rank_sites, read_receipt
    from ingroup.sites.results import result_files

    results = tuple(spooled_input() if name == "-" else name for name in results)
    if output:
        format_of(output)
        check_target(output, result_files([*results, *previous]))
    for line in dict.fromkeys(headline(r["card"]) for path in result_files(results) if (r := read_receipt(path))):
        say(line)
    ranking = rank_sites(results, by, rule, label, previous or None)
    if output:
        write_table(ranking, output)
    elif sys.stdout.isatty():
        print_sites(ranking, by, label)
    else:
        print_frame(ranking)
    unknown = ranking["militancy"].null_count()
    say(f"Ranked {len(ranking) - unknown:,} by the {rule} rule; {unknown:,} not assessed.")
    if previous:
        say(f"New sites: {ranking['new'].sum():,}. Newly flagged documents: {ranking['newly_flagged'].sum():,}.")
    if output:
        say(f"Wrote {output}.")


def spooled_input() -> str:
    """Standard input as a file, since results are read more than once."""
    import atexit
    import shutil
    import sys
    import tempfile

    with tempfile.NamedTemporaryFile(suffix=".jsonl", delete=False) as file:
        atexit.register(Path(file.name).unlink)
        shutil.copyfileobj(sys.stdin.buffer, file)
    return file.name
