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
from ingroup.files import OutputFile, is_database
from ingroup.model.card import headline

if TYPE_CHECKING:
    from ingroup.review.session import ReviewSession


@click.command()
@click.argument("inputs", metavar="[INPUT]...", nargs=-1)
@options.model
@click.option("--no-model", is_flag=True, help="Use no model, and start from a keyword search.")
@click.option("--case", metavar="FILE", type=Path, help="Where decisions are saved; by default INPUT's name + .case.")
@click.option(
    "--reviewer",
    "reviewers",
    metavar="NAME",
    multiple=True,
    help="Who decides; by default your login. Repeat it for a team.",
)
@click.option("--host", metavar="HOST", default="127.0.0.1", help="Where to listen.")
@click.option(
    "--port",
    metavar="N",
    default=0,
    type=click.IntRange(0, 65535),
    help="The first reviewer's port; 0 takes a free one.",
)
@click.option("--browser/--no-browser", default=True, help="Open a browser, when run from a terminal.")
@click.option("--own-classes", is_flag=True, help="Decide among the model's classes.")
@click.option("--label", metavar="CLASS", help="Put the likeliest documents of this class first.")
@click.option("--random-share", metavar="SHARE", type=float, help="The share drawn at random; 0.1 in a new case.")
@click.option(
    "--double-share", metavar="SHARE", type=float, help="The share that two reviewers decide; 0 in a new case."
)
@click.option("--labels", metavar="FILE", type=Path, multiple=True, help="Import these labels as decisions.")
@click.option("--ignore-labels", is_flag=True, help="Do not take the input's own labels as decisions.")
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
    reviewers: tuple[str, ...],
    host: str,
    port: int,
    browser: bool,
    export: Path | None,
    export_markers: Path | None,
    save_model: Path | None,
    force: bool,
    **rest: Any,
) -> None:
    """Decide on documents in a browser, the likeliest first. The queue learns as you go.

    Each INPUT, documents or the results of a scan, is added to the case: the file that holds the review.
    """
    from ingroup.readers import input_paths
    from ingroup.review import exports
    from ingroup.review.importer import Importer
    from ingroup.review.session import ReviewSession
    from ingroup.review.team import Team, check_names
    from ingroup.review.web.server import listeners, serve
    from ingroup.scan.formats import format_of

    case, named = case_and_inputs(case, list(inputs))
    check_names(reviewers := reviewers or (login(),))
    importer = Importer(say=say, **rest)
    writers = {
        exports.export_decisions: export and OutputFile(export, "review --export", force),
        exports.export_markers: export_markers and OutputFile(export_markers, "review --export-markers", force),
        exports.export_model: save_model and OutputFile(save_model, "review --save-model", force),
    }
    outputs = {write: output for write, output in writers.items() if output}
    for output in outputs.values():
        output.check(input_paths(*named), [importer.model, *importer.labels], importer.original_files(case, named))
    for table in filter(None, [export, export_markers]):
        format_of(table)
    if len({case.resolve(), *(output.path.resolve() for output in outputs.values())}) <= len(outputs):
        raise UsageError("Give the case and each export a name of its own.")
    with nullcontext() if outputs else listeners(host, port, len(reviewers)) as sockets:
        session = ReviewSession(importer.open(case, named))
        say("\n".join([*(importer.receipt.lines() if importer.receipt.damage else ()), *summary_lines(session)]))
        for write, output in outputs.items():
            write(session, output)
            say(f"Wrote {output.path}.")
        if sockets:
            serve(Team(session, reviewers, say), host, sockets, lambda links: announce(links, host, browser))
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
    if disputed := len(session.log.disputed()):
        totals["in dispute"] = disputed
    counts = ", ".join(f"{count:,} {name}" for name, count in totals.items())
    lines = [*map(headline, session.cards.values()), f"{session.case.path}: {counts}."]
    if "with no text to review" in totals:
        lines.append("Some original files were not found, or have changed. Name their folder with --originals.")
    if unclear := ", ".join(sorted(session.queue.unclear)):
        lines.append(f"The queue cannot tell what these labels mean: {unclear}. Name the one to seek with --label.")
    elif session.case.decisions.imported_labels():
        sought = ", ".join(session.question.groups or session.question.sought)
        lines.append(f"The queue seeks {sought}. To seek another label, name it with --label.")
    return lines + session.log.subject_notes()


def login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "reviewer"


def announce(links: dict[str, str], host: str, browser: bool) -> None:
    """Standard output has the links alone."""
    from ingroup.listening import is_loopback

    if not is_loopback(host):
        say("Other machines can reach this app, and nothing is encrypted. Use it only on a network that you trust.")
    if is_team := len(links) > 1:
        say("Give each reviewer their own link, and nobody else. Ctrl-C stops the app.")
    for name, address in links.items():
        say(f"{name}:" if is_team else "Open this address, and keep it to yourself. Ctrl-C stops the app.")
        print(address, flush=True)
    if browser and not is_team and sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=[*links.values()], daemon=True).start()
