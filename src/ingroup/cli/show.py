from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def show(
    model: Annotated[Path | None, Argument(metavar="[MODEL]", help="By default, the starter model.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the card as JSON.")] = False,
    word: Annotated[str | None, Option("--word", metavar="WORD", help="Print this word's usage profile.")] = None,
) -> None:
    """Print a model's card, and its markers, rules or tree."""
    import json

    from ingroup.cli.terminal import printable
    from ingroup.model.card import card_lines
    from ingroup.model.file import load

    loaded = load(model)
    if word is not None:
        from ingroup.model.ranker import usage_profile

        print(printable(usage_profile(getattr(loaded.judge, "scorer", None), word)))
    elif as_json:
        print(json.dumps(loaded.card, indent=2))
    else:
        print(printable("\n".join([*card_lines(loaded.card), "", loaded.judge.describe()])))
