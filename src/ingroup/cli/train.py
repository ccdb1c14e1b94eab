from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ingroup.cli.options import (
    Background,
    Budget,
    LabelsFile,
    MarkersFile,
    Settings,
    Targets,
    TextField,
    parse_settings,
)

BACKGROUND_NAMES = {
    "other",
    "others",
    "background",
    "normal",
    "ordinary",
    "neutral",
    "none",
    "benign",
    "negative",
    "no",
}


def train(
    output: Annotated[Path, Option("-o", "--output", metavar="MODEL", help="The model file to write.")],
    inputs: Annotated[
        list[str] | None, Argument(metavar="INPUT...", help="Files, folders, globs, or - for standard input.")
    ] = None,
    method: Annotated[str, Option(metavar="NAME", help="See docs/methods.md.")] = "linear",
    settings: Settings = None,
    background: Background = None,
    markers: MarkersFile = None,
    max_false_positives: Budget = 0.005,
    target: Targets = None,
    labels: LabelsFile = None,
    text_field: TextField = None,
    subject: Annotated[str | None, Option(metavar="TEXT", help="What the model is about, for its card.")] = None,
) -> None:
    """Learn a model from labelled or rated documents."""
    from ingroup.cli.labelled import read_labelled
    from ingroup.cli.terminal import say
    from ingroup.files import check_target
    from ingroup.model import training
    from ingroup.model.card import card_lines
    from ingroup.model.list_training import train_on_list
    from ingroup.readers import files

    recipe = training.Recipe.of(
        method, parse_settings(settings), target or (), background, markers, max_false_positives, subject
    )
    check_target(output, [*files(inputs or []), *filter(None, [labels, markers])])
    batch, code = read_labelled(inputs, text_field, labels) if inputs else (None, 0)
    model = train_on_list(recipe) if batch is None else training.train(batch, recipe)
    model.save(output)
    say("\n".join([*card_lines(model.card), f"Wrote {output}."]))
    ordinary = [
        name
        for name in model.outputs.classes
        if name.casefold() in BACKGROUND_NAMES or name.casefold().startswith(("not", "non"))
    ]
    if background is None and ordinary:
        say(f"This is a plain classifier, which flags nothing. For screening, run:\n  {with_background(ordinary[0])}")
    raise Exit(code)


def with_background(label: str) -> str:
    import shlex
    import sys

    return shlex.join(["ingroup", *sys.argv[1:], "--background", label])
