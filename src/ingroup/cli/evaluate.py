import sys
from pathlib import Path
from typing import Any

import click

from ingroup.cli import options
from ingroup.cli.terminal import printable, say


@click.command(epilog=options.INPUT_HELP)
@options.inputs
@click.option(
    "--method", "methods", metavar="NAME", multiple=True, help="A method to test; repeat to compare. [default: linear]"
)
@options.settings
@click.option("--model", metavar="FILE", type=Path, help="A saved model to test.")
@click.option("-o", "--output", metavar="OUT", type=Path, help="Write the results as a .json or .html file.")
@click.option(
    "--base-rate", metavar="SHARE", type=float, help="Also give precision where this share of documents is the group's."
)
@options.background
@options.markers
@options.budget("The share of ordinary documents that may be flagged. [default: 0.005, or a saved model's own]")
@options.target
@options.labels
@options.text_field
@options.encoding
@options.force
def evaluate(
    inputs: tuple[str, ...],
    model: Path | None,
    output: Path | None,
    labels: Path | None,
    text_field: str | None,
    encoding: str | None,
    force: bool,
    **rest: Any,
) -> None:
    """Compare methods on held-out documents, or test a saved model on new ones."""
    from ingroup.cli.labelled import read_labelled
    from ingroup.evaluation.comparison import Comparison, evaluation_output
    from ingroup.readers import input_paths

    comparison = Comparison.of(model=model, **rest)
    if output:
        evaluation_output(output, force).check(input_paths(*inputs, labels, rest["markers"]), [model])
    batch, code = read_labelled(inputs, text_field, labels, encoding)
    evaluation = comparison.run(batch, say, inputs, labels)
    if output:
        evaluation.save(output, force=force)
        say(f"\n{evaluation}\n\nWrote {output}.")
    elif sys.stdout.isatty():
        print(printable(f"\n{evaluation}"))
    else:
        sys.stdout.write(evaluation.to_json())
        say(evaluation.figures["conclusion"])
        for warning in evaluation.figures["warnings"]:
            say(f"Warning: {warning}")
    raise SystemExit(code)
