from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option


def sites(
    results: Annotated[list[str], Argument(metavar="RESULTS...", help="What `ingroup scan` wrote, or - for a pipe.")],
    by: Annotated[str, Option(metavar="FIELD", help="Group by this field, kept with `scan --keep`.")] = "site",
    rule: Annotated[Literal["pooled", "mean", "max"], Option(help="How documents make a site's score.")] = "pooled",
    label: Annotated[str | None, Option(metavar="CLASS", help="Rank by this class's probability.")] = None,
    previous: Annotated[
        list[str] | None, Option(metavar="RESULTS", help="Earlier results, to mark what is new.")
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="OUT", help="A .jsonl, .jsonl.gz, .csv or .parquet file.")
    ] = None,
) -> None:
    """Rank sites or channels by their documents' scores."""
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

    results = [spooled_input() if name == "-" else name for name in results]
    if output:
        format_of(output)
        check_target(output, result_files([*results, *(previous or [])]))
    for line in dict.fromkeys(headline(r["card"]) for path in result_files(results) if (r := read_receipt(path))):
        say(line)
    ranking = rank_sites(results, by, rule, label, previous)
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
