import atexit
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Literal

import click

from ingroup.cli import options
from ingroup.cli.terminal import say
from ingroup.model.card import headline


@click.command()
@click.argument("results", metavar="RESULTS...", nargs=-1, required=True)
@options.by
@options.rule
@options.rank_label
@click.option("--previous", metavar="RESULTS", multiple=True, help="Earlier results, to mark what is new.")
@options.table
@options.force
def sites(
    results: tuple[str, ...],
    by: str,
    rule: Literal["pooled", "mean", "max"],
    label: str | None,
    previous: tuple[str, ...],
    output: Path | None,
    force: bool,
) -> None:
    """Rank sites or channels by their documents' scores.

    RESULTS is what `ingroup scan` wrote, or - for a pipe.
    """
    os.environ.setdefault("POLARS_MAX_THREADS", "2")  # more only read further ahead, and take more memory

    from ingroup.cli.tables import print_frame, print_sites
    from ingroup.scan import table_output, write_table
    from ingroup.sites import rank_sites, read_receipt
    from ingroup.sites.originals import Originals
    from ingroup.sites.results import result_files

    file = output and table_output(output, "sites", force)
    names, results = results, tuple(spooled_input() if name == "-" else name for name in results)
    if file:
        paths = result_files([*results, *previous])
        file.check(names, paths, Originals.near(paths).of_results(paths))
    for line in dict.fromkeys(headline(r["card"]) for path in result_files(results) if (r := read_receipt(path))):
        say(line)
    ranking = rank_sites(results, by, rule, label, previous or None)
    if file:
        write_table(ranking, file)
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
    with tempfile.NamedTemporaryFile(suffix=".jsonl", delete=False) as file:
        atexit.register(Path(file.name).unlink)
        shutil.copyfileobj(sys.stdin.buffer, file)
    return file.name
