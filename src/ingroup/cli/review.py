from pathlib import Path
from typing import TYPE_CHECKING

import click

from ingroup.cli import options
from ingroup.errors import UsageError

if TYPE_CHECKING:
    from ingroup.review.desk import Desk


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
@options.originals
@click.option("--export", metavar="OUT", type=Path, help="Write the decisions as training data, and stop.")
@click.option("--export-markers", metavar="OUT", type=Path, help="Write the markers, and stop.")
@click.option("--save-model", metavar="MODEL", type=Path, help="Train on the decisions, and stop.")
def review(
    inputs: tuple[str, ...],
    model: Path | None,
    no_model: bool,
    case: Path | None,
    port: int,
    browser: bool,
    reviewer: str | None,
    own_classes: bool,
    label: str | None,
    random_share: float | None,
    text_field: str | None,
    originals: Path | None,
    export: Path | None,
    export_markers: Path | None,
    save_model: Path | None,
) -> None:
    """Decide on documents in a browser, the likeliest first. The queue learns as you go.

    Each INPUT, documents or the results of a scan, is added to the case.
    """
    from contextlib import nullcontext

    from ingroup.cli.terminal import say
    from ingroup.files import check_target
    from ingroup.readers import files
    from ingroup.review.desk import Desk
    from ingroup.review.intake import Intake
    from ingroup.review.originals import Originals
    from ingroup.review.web.server import listen, serve

    case, named = case_and_inputs(case, list(inputs))
    intake = Intake(model, no_model, text_field, originals, own_classes, label, random_share, say)
    asked = [(export, Desk.export_decisions), (export_markers, Desk.export_markers), (save_model, Desk.save_model)]
    outputs = [(path, write) for path, write in asked if path]
    with nullcontext() if outputs else listen(port) as listener:
        desk = Desk(intake.open(case, named))
        say("\n".join([*(intake.receipt.lines() if intake.receipt.damage else ()), *account(desk)]))
        for path, write in outputs:
            earlier = Originals.near([]).remembered(desk.case).named_like(desk.case, path)
            check_target(path, [case, *files(named), *earlier, *filter(None, [model])])
            write(desk, path)
            say(f"Wrote {path}.")
        if listener:
            serve(desk, reviewer or login(), listener, lambda address: announce(address, browser), say)
            say(f"Every decision is saved. To go on, run: ingroup review --case {case}")
    raise SystemExit(3 if intake.receipt.damage else 0)


def case_and_inputs(case: Path | None, inputs: list[str]) -> tuple[Path, list[str]]:
    """A case may also be named as an input."""
    import re

    from ingroup.review.case import is_database

    if case is None and not inputs:
        raise UsageError("Name the documents or results to review, or a case to go on with: --case FILE.")
    named = [name for name in inputs if is_database(Path(name))]
    stem = re.match(r"\w[\w -]*", Path(inputs[0]).name) if inputs else None
    case = case or Path(named[0] if named else f"{stem[0] if stem else 'review'}.case")
    return case, [name for name in inputs if Path(name) != case]


def account(desk: "Desk") -> list[str]:
    from ingroup.model.card import headline

    totals = desk.catalogue.totals
    counts = ", ".join(f"{count:,} {name}" for name, count in (totals | {"decided": len(desk.log.decided())}).items())
    lines = [*map(headline, desk.cards.values()), f"{desk.case.path}: {counts}."]
    if "with no text to review" in totals:
        lines.append("Some original files were not found, or have changed. Name their folder with --originals.")
    return lines


def login() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "reviewer"


def announce(address: str, browser: bool) -> None:
    import sys
    import threading
    import webbrowser

    from ingroup.cli.terminal import say

    say("Open this address, and keep it to yourself. Ctrl-C stops the app.")
    print(address, flush=True)
    if browser and sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
