from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ingroup.cli import options
from ingroup.cli.scan import saying_if_interrupted, summary_lines
from ingroup.cli.terminal import say
from ingroup.cli.threads import use_one_thread
from ingroup.listing import first_few

if TYPE_CHECKING:
    from ingroup.filtering import Filter, FilterReceipt


@click.command("filter", epilog=options.INPUT_HELP)
@options.inputs
@click.option(
    "-o", "--output", metavar="KEPT", required=True, help="The copy: a file, a folder, or - for standard output."
)
@click.option("--removed", metavar="FILE", type=Path, help="List what was removed here, with the evidence.")
@options.model
@options.budget("The share of ordinary documents that may be removed; by default a quarter of the model's own.")
@options.fast
@options.text_field
@options.encoding
@options.workers
@options.scheduler
@options.force
def filter(inputs: tuple[str, ...], model: Path | None, output: str, **rest: Any) -> None:
    """Copy JSON Lines, CSV, Parquet or WARC files without their flagged documents."""
    use_one_thread()

    from ingroup.cli.progress import showing_progress
    from ingroup.filtering import Filter
    from ingroup.model.card import headline
    from ingroup.scan.job import keep_freed_memory

    keep_freed_memory()
    run = Filter(inputs, model, output, **rest)
    say(headline(run.scan.model.card))
    with saying_if_interrupted(run.output), showing_progress(run.scan):
        receipt = run.write(print_kept)
    say("\n".join([*summary_lines(run.scan, None), *outcome_lines(run, receipt)]))
    raise SystemExit(3 if receipt.is_faulty else 0)


def print_kept(pieces: Iterable[Any]) -> None:
    from ingroup.cli.tables import print_blocks

    if not print_blocks(pieces):
        raise SystemExit(0)


def outcome_lines(run: "Filter", receipt: "FilterReceipt") -> Iterator[str]:
    if run.left_out:
        yield f"Left out, as no part of the data: {first_few(run.left_out)}."
    if uncopied := receipt.damage[len(run.scan.receipt.damage) :]:
        yield f"Too damaged to copy, and counted as removed: {first_few(uncopied)}."
    if receipt.budget is None:
        yield "This model's budget cannot be made stricter, so all that it flags in a scan was removed."
    else:
        yield f"Its budget of false flags was {receipt.budget * 100:.3g}% of ordinary documents."
    yield f"Removed {receipt.removed:,} and kept {receipt.kept:,}." + " Skipped rows are kept." * bool(receipt.skipped)
    if written := [str(path) for path in (run.output, run.removed) if path]:
        yield f"Wrote {' and '.join(written)}."
