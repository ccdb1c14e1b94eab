import gc
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ingroup.cli import options
from ingroup.cli.terminal import say
from ingroup.cli.threads import use_one_thread

if TYPE_CHECKING:
    from ingroup.scan import Scan


@click.command(epilog=options.INPUT_HELP)
@options.inputs
@options.model
@options.table
@click.option(
    "--explain",
    default="flagged",
    type=click.Choice(["flagged", "all", "none"]),
    help="Which results include the text and the deciding words.",
)
@click.option("--keep", metavar="FIELD", multiple=True, help="Copy this input field into the results. Can be repeated.")
@options.fast
@options.scan_budget
@options.text_field
@options.encoding
@options.workers
@options.scheduler
@options.force
def scan(inputs: tuple[str, ...], model: Path | None, output: Path | None, force: bool, **rest: Any) -> None:
    """Score documents, and show the words that decided.

    A terminal shows the top results, and a pipe gets all of them as JSON Lines. With -o, running the same command
    again resumes a scan that was stopped.
    """
    use_one_thread()

    from ingroup.model.card import headline
    from ingroup.scan import Scan
    from ingroup.scan.job import keep_freed_memory

    keep_freed_memory()
    run = Scan(inputs, model, **rest)
    if run.live and not (output or sys.stdout.isatty()):
        run.warm_up()
        gc.freeze()  # so that no line waits for a full garbage collection
    say(headline(run.model.card))
    with saying_if_interrupted(output, run.live):
        deliver(run, output, force)
    say("\n".join(summary_lines(run, output)))
    raise SystemExit(3 if run.receipt.is_faulty else 0)


@contextmanager
def saying_if_interrupted(output: Path | None, live: bool = False) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        advice = "To keep a pipe's results as they come, use > for -o." if live else "Run the same command to go on."
        say(f"Interrupted: {output} was not written. {advice}" if output else "Interrupted.")
        raise SystemExit(130) from None


def deliver(run: "Scan", output: Path | None, force: bool) -> None:
    from ingroup.cli.progress import showing_progress
    from ingroup.cli.tables import print_blocks
    from ingroup.cli.top_results import print_top, top_of_batch, top_of_both
    from ingroup.scan.serializers import result_lines

    if output:
        with showing_progress(run):
            run.write(output, force)
    elif sys.stdout.isatty():
        top = None
        try:
            with showing_progress(run):
                for rows in run.blocks(top_of_batch):
                    top = top_of_both(top, rows)
        finally:  # Ctrl-C is how a stream ends
            if top is not None:
                print_top(top, run.receipt.scored)
    else:
        with showing_progress(run), closing(run.blocks(result_lines)) as blocks:
            if not print_blocks(blocks):
                raise SystemExit(0)


def summary_lines(run: "Scan", output: Path | None) -> list[str]:
    receipt = run.receipt
    lines = [f"Resumed after {run.resumed:,} documents that an earlier run had done."] if run.resumed else []
    lines += receipt.lines()
    if run.model.card["background"] is not None:
        lines += [f"Flagged {receipt.flagged:,}. Only quoting such text, and not flagged: {receipt.quoted:,}."]
    return [*lines, f"Wrote {output}."] if output else lines
