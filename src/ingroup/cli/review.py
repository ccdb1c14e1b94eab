from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from ingroup.cli.options import ModelFile, OriginalsFolder, TextField
from ingroup.errors import UsageError

if TYPE_CHECKING:
    from ingroup.review.desk import Desk


def review(
    inputs: Annotated[
        list[str] | None, Argument(metavar="[INPUT]...", help="Documents, or the results of scans, to add to the case.")
    ] = None,
    model: ModelFile = None,
    no_model: Annotated[bool, Option("--no-model", help="Score nothing: start from a search.")] = False,
    case: Annotated[Path | None, Option(metavar="FILE", help="The case file; by default INPUT's name + .case.")] = None,
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="By default, any free port.")] = 0,
    browser: Annotated[bool, Option(help="Open a browser, when run from a terminal.")] = True,
    reviewer: Annotated[str | None, Option(metavar="NAME", help="For the log; by default your login.")] = None,
    own_classes: Annotated[bool, Option("--own-classes", help="Decide among the model's classes.")] = False,
    label: Annotated[str | None, Option(metavar="CLASS", help="The class that the queue seeks.")] = None,
    random_share: Annotated[float | None, Option(metavar="SHARE", help="Of the queue; at first 0.1.")] = None,
    text_field: TextField = None,
    originals: OriginalsFolder = None,
    export: Annotated[
        Path | None, Option(metavar="OUT", help="Write the decisions as training data, and stop.")
    ] = None,
    export_markers: Annotated[Path | None, Option(metavar="OUT", help="Write the markers, and stop.")] = None,
    save_model: Annotated[Path | None, Option(metavar="MODEL", help="Train on the decisions, and stop.")] = None,
) -> None:
    """Decide on documents in a browser, the likeliest first. The queue learns as you go."""
    from contextlib import nullcontext

    from ingroup.cli.terminal import say
    from ingroup.files import check_target
    from ingroup.readers import files
    from ingroup.review.desk import Desk
    from ingroup.review.intake import Intake
    from ingroup.review.web.server import listen, serve

    case, inputs = case_and_inputs(case, inputs or [])
    intake = Intake(model, no_model, text_field, originals, own_classes, label, random_share, say)
    asked = [(export, Desk.export_decisions), (export_markers, Desk.export_markers), (save_model, Desk.save_model)]
    outputs = [(path, write) for path, write in asked if path]
    with nullcontext() if outputs else listen(port) as listener:
        desk = Desk(intake.open(case, inputs))
        say("\n".join([*(intake.receipt.lines() if intake.receipt.damage else ()), *account(desk)]))
        for path, write in outputs:
            check_target(path, [case, *files(inputs), *filter(None, [model])])
            write(desk, path)
            say(f"Wrote {path}.")
        if listener:
            serve(desk, reviewer or login(), listener, lambda address: announce(address, browser), say)
            say(f"Every decision is saved. To go on, run: ingroup review --case {case}")
    raise Exit(3 if intake.receipt.damage else 0)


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
