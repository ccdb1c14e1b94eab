import json
from pathlib import Path

import click

from ingroup.cli import options
from ingroup.cli.terminal import printable
from ingroup.errors import UsageError
from ingroup.model.card import card_lines, without_sketch


@click.command()
@click.argument("model", metavar="[MODEL]", required=False, type=Path)
@click.option("--json", "as_json", is_flag=True, help="Print the model card as JSON.")
@click.option("--word", metavar="WORD", help="Show how the group uses this word (`sim` methods).")
@click.option("--dot", is_flag=True, help="Print the decision tree, or the --graph, as Graphviz DOT.")
@click.option("--svg", is_flag=True, help="The same as SVG, which needs Graphviz.")
@click.option("--graph", metavar="INPUT", help="Draw this document as a graph of words.")
@click.option("--id", "name", metavar="ID", help="Which document, if INPUT has several.")
@options.settings
@options.text_field
@options.encoding
def show(
    model: Path | None,
    as_json: bool,
    word: str | None,
    dot: bool,
    svg: bool,
    graph: str | None,
    name: str | None,
    settings: dict[str, str],
    text_field: str | None,
    encoding: str | None,
) -> None:
    """Describe a model: what it was trained on, how well it did, and what it learned.

    With no MODEL, describe the bundled starter model.
    """
    from ingroup.model.model import load

    if sum([as_json, svg, dot or (graph is not None and not svg)]) > 1:
        raise UsageError("Choose one of --json, --dot and --svg. A graph comes only as DOT or SVG.")
    if graph is None and (name or settings or text_field or encoding):
        raise UsageError("--id, --set, --text-field and --encoding are for drawing a document. Add --graph INPUT.")
    if dot or svg or graph is not None:
        from ingroup.model.diagrams import find_document, graph_dot, to_svg, tree_dot

        if graph is None:
            source = tree_dot(load(model))
        else:
            document = find_document(graph, name, text_field, encoding)
            source = graph_dot(document, load(model) if model else None, settings)
        print(to_svg(printable(source)) if svg else printable(source))
        return
    loaded = load(model)
    if word is not None:
        from ingroup.methods.gawron.scorer import usage_profile

        print(printable(usage_profile(loaded.scorer, word)))
    elif as_json:
        print(json.dumps(without_sketch(loaded.card), indent=2))
    else:
        print(printable("\n".join([*card_lines(loaded.card), "", loaded.predictor.describe()])))
