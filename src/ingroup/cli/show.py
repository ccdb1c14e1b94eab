from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ingroup.cli.options import Settings, TextField, parse_settings


def show(
    model: Annotated[Path | None, Argument(metavar="[MODEL]", help="By default, the starter model.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the card as JSON.")] = False,
    word: Annotated[str | None, Option("--word", metavar="WORD", help="Print this word's usage profile.")] = None,
    dot: Annotated[bool, Option("--dot", help="Print the tree, or the graph, as Graphviz DOT.")] = False,
    svg: Annotated[bool, Option("--svg", help="Print it as SVG, which needs Graphviz.")] = False,
    graph: Annotated[str | None, Option(metavar="INPUT", help="Draw this document's graph.")] = None,
    name: Annotated[str | None, Option("--id", metavar="ID", help="Which document, if INPUT has several.")] = None,
    settings: Settings = None,
    text_field: TextField = None,
) -> None:
    """Print a model's card, and its markers, rules or tree."""
    import json

    from ingroup.cli.terminal import printable
    from ingroup.errors import UsageError
    from ingroup.model.card import card_lines
    from ingroup.model.file import load

    if sum([as_json, svg, dot or (graph is not None and not svg)]) > 1:
        raise UsageError("Choose one of --json, --dot and --svg. A graph comes only as DOT or SVG.")
    if graph is None and (name or settings or text_field):
        raise UsageError("--id, --set and --text-field are for drawing a document. Add --graph INPUT.")
    if dot or svg or graph is not None:
        from ingroup.model.diagrams import find_document, graph_dot, to_svg, tree_dot

        drawn = (
            tree_dot(load(model))
            if graph is None
            else graph_dot(
                find_document(graph, name, text_field), load(model) if model else None, parse_settings(settings)
            )
        )
        print(to_svg(printable(drawn)) if svg else printable(drawn))
        return
    loaded = load(model)
    if word is not None:
        from ingroup.model.ranker import usage_profile

        print(printable(usage_profile(getattr(loaded.judge, "scorer", None), word)))
    elif as_json:
        print(json.dumps(loaded.card, indent=2))
    else:
        print(printable("\n".join([*card_lines(loaded.card), "", loaded.judge.describe()])))
