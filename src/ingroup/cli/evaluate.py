from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from ingroup.cli.options import (
    Background,
    Budget,
    Inputs,
    LabelsFile,
    MarkersFile,
    Settings,
    Targets,
    TextField,
    parse_settings,
)


def evaluate(
    inputs: Inputs,
    method: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A method to train and test; repeat to compare. [default: linear]"),
    ] = None,
    settings: Settings = None,
    model: Annotated[Path | None, Option(metavar="FILE", help="A saved model to test.")] = None,
    output: Annotated[Path | None, Option("-o", "--output", metavar="OUT", help="A .json or .html file.")] = None,
    base_rate: Annotated[
        float | None, Option(metavar="SHARE", help="Also give precision where this share of documents is the group's.")
    ] = None,
    background: Background = None,
    markers: MarkersFile = None,
    max_false_positives: Budget = 0.005,
    target: Targets = None,
    labels: LabelsFile = None,
    text_field: TextField = None,
) -> None:
    """Compare methods on held-out documents, or test a saved model on new ones."""
    import sys

    from ingroup.cli.labelled import read_labelled
    from ingroup.cli.terminal import printable, say
    from ingroup.evaluation.comparison import Comparison, check_output
    from ingroup.model.file import load
    from ingroup.readers import files

    saved, given = load(model) if model else None, parse_settings(settings)
    comparison = Comparison.of(
        method or (), saved, given, target or (), background, markers, max_false_positives, base_rate
    )
    if output:
        check_output(output, [*files(inputs), *filter(None, [labels, markers, model])])
    batch, code = read_labelled(inputs, text_field, labels)
    evaluation = comparison.run(batch, say)
    if output:
        evaluation.save(output)
        say(f"\n{evaluation}\n\nWrote {output}.")
    elif sys.stdout.isatty():
        print(printable(f"\n{evaluation}"))
    else:
        sys.stdout.write(evaluation.to_json())
        for warning in evaluation.figures["warnings"]:
            say(f"Warning: {warning}")
    raise Exit(code)
