"""The arguments and options that several commands share."""

from collections.abc import Sequence
from pathlib import Path

from click import argument, option

from ingroup.errors import UsageError


def parse_settings(pairs: Sequence[str] | None) -> dict[str, str]:
    for pair in pairs or []:
        if "=" not in pair:
            raise UsageError(f"--set takes KEY=VALUE, not {pair!r}.")
    return {key.strip(): value.strip() for key, _, value in (pair.partition("=") for pair in pairs or [])}


inputs = argument("inputs", metavar="INPUT...", nargs=-1, required=True, callback=lambda _, __, names: list(names))
model = option("--model", metavar="FILE", type=Path, help="A model; by default the starter model.")
text_field = option("--text-field", metavar="FIELD", help="The column that holds the text.")
labels = option("--labels", metavar="FILE", type=Path, help="Labels to join on id, URL or site.")
target = option("--target", metavar="FIELD", multiple=True, help="Learn only this: label, labels, rating or ratings.")
background = option("--background", metavar="LABEL", help="The class of ordinary text.")
markers = option("--markers", metavar="FILE", type=Path, help="A list from `ingroup markers`.")
originals = option("--originals", metavar="DIR", type=Path, help="Where the scanned files are, if they have moved.")
max_false_positives = option(
    "--max-false-positives", metavar="SHARE", default=0.005, help="The share of ordinary documents that may be flagged."
)
settings = option(
    "--set",
    "settings",
    metavar="KEY=VALUE",
    multiple=True,
    callback=lambda _, __, pairs: parse_settings(pairs),
    help="A setting of the method.",
)
