import re
import shlex
import sys
from pathlib import Path
from typing import Any

import click

from ingroup.cli import options
from ingroup.cli.terminal import say
from ingroup.model.card import card_lines

ORDINARY = re.compile(r"others?|background|normal|ordinary|neutral|benign|negative|no|no[tn].*", re.IGNORECASE)


@click.command(epilog=options.INPUT_HELP)
@click.argument("inputs", metavar="[INPUT]...", nargs=-1)
@click.option("-o", "--output", metavar="MODEL", required=True, type=Path, help="The model file to write.")
@click.option(
    "--method",
    metavar="NAME",
    default="linear",
    help="How to learn: linear, cascade, semantic, tfidf, words, graph-knn, hybrid and more.",
)
@options.settings
@options.background
@options.markers
@options.max_false_positives
@options.target
@options.labels
@options.text_field
@options.encoding
@click.option("--subject", metavar="TEXT", help="What the model is about, for its card.")
@options.force
def train(
    output: Path,
    inputs: tuple[str, ...],
    labels: Path | None,
    text_field: str | None,
    encoding: str | None,
    force: bool,
    **rest: Any,
) -> None:
    """Learn a model from labelled or rated documents.

    Give --background for a model that flags a group's documents among ordinary text. With --method tfidf and
    --markers, no INPUT is needed.
    """
    from ingroup.cli.labelled import read_labelled
    from ingroup.methods.registry import method_named
    from ingroup.model.model import model_output
    from ingroup.readers import input_paths
    from ingroup.training import trainer
    from ingroup.training.card import MORE_LABELS
    from ingroup.training.config import TrainConfig
    from ingroup.training.marker_list import train_on_list

    config = TrainConfig.of(**rest)
    model_output(output, force).check(input_paths(*inputs, labels, rest["markers"]))
    batch, code = read_labelled(inputs, text_field, labels, encoding) if inputs else (None, 0)
    model = train_on_list(config) if batch is None else trainer.train(batch, config)
    model.save(output, force=force)
    say("\n".join([*card_lines(model.card), f"Wrote {output}."]))
    ordinary = next(filter(ORDINARY.fullmatch, model.outputs.classes), None)
    if config.background is None and ordinary and method_named(config.method).screens:
        command = shlex.join(["ingroup", *sys.argv[1:], "--background", ordinary])
        say(f"This is a plain classifier, which flags nothing. For screening, run:\n  {command}")
    if MORE_LABELS in model.card["limits"]:
        say(next_steps(inputs, text_field, encoding, output))
    raise SystemExit(code)


def next_steps(inputs: tuple[str, ...], text_field: str | None, encoding: str | None, model: Path) -> str:
    case, decisions = f"{model.with_suffix('')}.case", f"{model.with_suffix('')}.decisions.csv"
    reading = ["--text-field", text_field] if text_field else []
    reading += ["--encoding", encoding] if encoding else []
    review = shlex.join(["ingroup", "review", *inputs, *reading, "--model", str(model), "--case", case])
    export = shlex.join(["ingroup", "review", "--case", case, "--export", decisions])
    return f"To get more labels:\n  {review}\n  {export}\nThen add {decisions} to the inputs, and train again."
