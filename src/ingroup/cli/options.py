"""The arguments and options that several commands share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from click import Choice, argument, option

from ingroup.errors import UsageError

Command = TypeVar("Command", bound=Callable[..., Any])
INPUT_HELP = "An INPUT is a file, a folder, a glob, or - for standard input."


def parse_settings(pairs: Sequence[str]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise UsageError(f"--set takes KEY=VALUE, not {pair!r}.")
    return {key.strip(): value.strip() for key, _, value in (pair.partition("=") for pair in pairs)}


def budget(help: str) -> Callable[[Command], Command]:
    """`--max-false-positives`, where the default depends on the model."""
    return option("--max-false-positives", metavar="SHARE", type=float, help=help)


inputs = argument("inputs", metavar="INPUT...", nargs=-1, required=True)
model = option("--model", metavar="FILE", type=Path, help="The model to use; by default the bundled starter model.")
text_field = option("--text-field", metavar="FIELD", help="The column that holds the text.")
encoding = option("--encoding", metavar="NAME", help="The input's encoding; by default the declared one, or a guess.")
fast = option("--fast", is_flag=True, help="Use only a two-stage model's first stage, which is faster but finds less.")
scan_budget = budget("The share of ordinary documents that may be flagged; by default the model's own.")
workers = option("--workers", metavar="N", type=int, help="Processes to use; by default one for each core.")
scheduler = option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
labels = option("--labels", metavar="FILE", type=Path, help="A table of labels, matched by id, URL or site.")
target = option(
    "--target", "targets", metavar="FIELD", multiple=True, help="Use only this: label, labels, rating or ratings."
)
background = option("--background", metavar="LABEL", help="The label of ordinary text, such as `other`.")
markers = option(
    "--markers", metavar="FILE", type=Path, help="The group's words and phrases, as from `ingroup markers`."
)
originals = option("--originals", metavar="DIR", type=Path, help="Where the scanned files are, if they have moved.")
force = option("--force", is_flag=True, help="Replace a file that this command did not write, or that was edited.")
table = option("-o", "--output", metavar="OUT", type=Path, help="Write a .jsonl, .jsonl.gz, .csv or .parquet file.")
by = option("--by", metavar="FIELD", default="site", help="Group by this field, kept with `scan --keep`.")
rule = option(
    "--rule", default="pooled", type=Choice(["pooled", "mean", "max"]), help="How to combine a site's scores."
)
rank_label = option("--label", metavar="CLASS", help="Rank by this class's probability instead of militancy.")
max_false_positives = option(
    "--max-false-positives", metavar="SHARE", default=0.005, help="The share of ordinary documents that may be flagged."
)
settings = option(
    "--set",
    "settings",
    metavar="KEY=VALUE",
    multiple=True,
    callback=lambda _, __, pairs: parse_settings(pairs),
    help="Change a setting of the method. Can be repeated.",
)
