from pathlib import Path

import click

from ingroup.cli import options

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


@click.command()
@click.argument("inputs", metavar="[INPUT]...", nargs=-1)
@click.option("-o", "--output", metavar="MODEL", required=True, type=Path, help="The model file to write.")
@click.option(
    "--method", metavar="NAME", default="linear", help="linear, semantic, tfidf, words, graph-knn, hybrid and more."
)
@options.settings
@options.background
@options.markers
@options.max_false_positives
@options.target
@options.labels
@options.text_field
@click.option("--subject", metavar="TEXT", help="What the model is about, for its card.")
def train(
    output: Path,
    inputs: tuple[str, ...],
    method: str,
    settings: dict[str, str],
    background: str | None,
    markers: Path | None,
    max_false_positives: float,
    target: tuple[str, ...],
    labels: Path | None,
    text_field: str | None,
    subject: str | None,
) -> None:
    """Learn a model from labelled or rated documents.

    With --method tfidf and --markers, no INPUT is needed.
    """
    from ingroup.cli.labelled import read_labelled
    from ingroup.cli.terminal import say
    from ingroup.files import check_target
    from ingroup.methods.registry import method_named
    from ingroup.model.card import card_lines
    from ingroup.readers import files
    from ingroup.training import trainer
    from ingroup.training.config import TrainConfig
    from ingroup.training.marker_list import train_on_list

    config = TrainConfig.of(method, settings, target, background, markers, max_false_positives, subject)
    check_target(output, [*files(inputs), *filter(None, [labels, markers])])
    batch, code = read_labelled(list(inputs), text_field, labels) if inputs else (None, 0)
    model = train_on_list(config) if batch is None else trainer.train(batch, config)
    model.save(output)
    say("\n".join([*card_lines(model.card), f"Wrote {output}."]))
    ordinary = [
        name
        for name in model.outputs.classes
        if name.casefold() in BACKGROUND_NAMES or name.casefold().startswith(("not", "non"))
    ]
    if background is None and ordinary and method_named(method).screens:
        say(f"This is a plain classifier, which flags nothing. For screening, run:\n  {with_background(ordinary[0])}")
    raise SystemExit(code)


def with_background(label: str) -> str:
    import shlex
    import sys

    return shlex.join(["ingroup", *sys.argv[1:], "--background", label])
