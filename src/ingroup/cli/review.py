import getpass
import re
import sys
import threading
import webbrowser
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ingroup.cli import options
from ingroup.cli.terminal import say
from ingroup.errors import UsageError
from ingroup.files import Output, is_database
from ingroup.model.card import headline

if TYPE_CHECKING:
    from ingroup.review.session import ReviewSession


@click.command()
@click.argument("inputs", metavar="[INPUT]...", nargs=-1)
@options.model
@click.option("--no-model", is_flag=True, help="Score nothing: start from a search.")
@click.option("--case", metavar="FILE", type=Path, help="The case file; by default INPUT's name + .case.")
@click.option("--port", metavar="N", default=0, type=click.IntRange(0, 65535), help="By default, any free port.")
@click.option("--browser/--no-browser", default=True, help="Open a browser, when run from a terminal.")
@click.option("--reviewer", metavar="NAME", help="For the log; by default your login.")
@click.option("--own-classes", is_flag=True, help="Decide among the model's classes.")
@click.option("--label", metavar="CLASS", help="The class that the queue seeks.")
@click.option("--random-share", metavar="SHARE", type=float, help="Of the queue; at first 0.1.")
@options.text_field
@options.encoding
@options.originals
@click.option("--export", metavar="OUT", type=Path, help="Write the decisions as training data, and stop.")
@click.option("--export-markers", metavar="OUT", type=Path, help="Write the markers, and stop.")
@click.option("--save-model", metavar="MODEL", type=Path, help="Train on the decisions, and stop.")
@options.force
def review(
    inputs: tuple[str, ...],
    case: Path | None,
    port: int,
    browser: bool,
    reviewer: str | None,
    export: Path | None,
    export_markers: Path | None,
    save_model: Path | None,
    force: bool,
    **rest: Any,
) -> None:
    """Decide on documents in a browser, the likeliest first. The queue learns as you go.

    Each INPUT, documents or the results of a scan, is added to the case.
    """
    from ingroup.listening import listen
    from ingroup.readers import input_paths
    from ingroup.review import exports
    from ingroup.review.importer import Importer
    from ingroup.review.session import ReviewSession
    from ingroup.review.web.server import serve
    from ingroup.scan.formats import format_of

    case, named = case_and_inputs(case, list(inputs))
    importer = Importer(say=say, **rest)
    writers = {
        exports.export_decisions: export and Output(export, "review --export", force),
        exports.export_markers: export_markers and Output(export_markers, "review --export-markers", force),
        exports.export_model: save_model and Output(save_model, "review --save-model", force),
    }
    outputs = {write: output for write, output in writers.items() if output}
    for output in outputs.values():
        output.check(input_paths(*named), [importer.model], importer.original_files(case, named))
    for table in filter(None, [export, export_markers]):
        format_of(table)
    if len({case.resolve(), *(output.path.resolve() for output in outputs.values())}) <= len(outputs):
        raise UsageError("Give the case and each export a name of its own.")
    with nullcontext() if outputs else listen(port) as listener:
        session = ReviewSession(importer.open(case, named))
        say("\n".join([*(importer.receipt.lines() if importer.receipt.damage else ()), *summary_lines(session)]))
        for write, output in outputs.items():
            write(session, output)
            say(f"Wrote {output.path}.")
        if listener:
            serve(session, reviewer or login(), listener, lambda address: announce(address, browser), say)
            say(f"Every decision is saved. To go on, run: ingroup review --case {case}")
    raise SystemExit(3 if importer.receipt.damage else 0)


def case_and_inputs(case: Path | None, inputs: list[str]) -> tuple[Path, list[str]]:
    """A case may also be named as an input."""
    if case is None and not inputs:
        raise UsageError("Name the documents or results to review, or a case to go on with: --case FILE.")
    named = [name for name in inputs if is_database(Path(name))]
    stem = re.match(r"\w[\w -]*", Path(inputs[0]).name) if inputs else None
    case = case or Path(named[0] if named else f"{stem[0] if stem else 'review'}.case")
    return case, [name for name in inputs if Path(name) != case]


def summary_lines(session: "ReviewSession") -> list[str]:
    totals = session.index.totals | {"decided": len(session.log.decided())}
    counts = ", ".join(f"{count:,} {name}" for name, count in totals.items())
    lines = [*map(headline, session.cards.values()), f"{session.case.path}: {counts}."]
    if "with no text to review" in totals:
        lines.append("Some original files were not found, or have changed. Name their folder with --originals.")
    return lines


def login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "reviewer"


def announce(address: str, browser: bool) -> None:
    say("Open this address, and keep it to yourself. Ctrl-C stops the app.")
    print(address, flush=True)
    if browser and sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
