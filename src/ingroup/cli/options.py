"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ingroup.errors import UsageError

Inputs = Annotated[list[str], Argument(metavar="INPUT...", help="Files, folders, globs, or - for standard input.")]
ModelFile = Annotated[Path | None, Option("--model", metavar="FILE", help="A model; by default the starter model.")]
TextField = Annotated[str | None, Option("--text-field", metavar="FIELD", help="The column that holds the text.")]
LabelsFile = Annotated[Path | None, Option("--labels", metavar="FILE", help="Labels to join on id, URL or site.")]
Targets = Annotated[
    list[str] | None, Option("--target", metavar="FIELD", help="Learn only this: label, labels, rating or ratings.")
]
Background = Annotated[str | None, Option("--background", metavar="LABEL", help="The class of ordinary text.")]
MarkersFile = Annotated[Path | None, Option("--markers", metavar="FILE", help="A list from `ingroup markers`.")]
Budget = Annotated[
    float, Option("--max-false-positives", metavar="SHARE", help="The share of ordinary documents that may be flagged.")
]
OriginalsFolder = Annotated[
    Path | None, Option("--originals", metavar="DIR", help="Where the scanned files are, if they have moved.")
]
Settings = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting of the method.")]


def parse_settings(pairs: list[str] | None) -> dict[str, str]:
    for pair in pairs or []:
        if "=" not in pair:
            raise UsageError(f"--set takes KEY=VALUE, not {pair!r}.")
    return {key.strip(): value.strip() for key, _, value in (pair.partition("=") for pair in pairs or [])}
