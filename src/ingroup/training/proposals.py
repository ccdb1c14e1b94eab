"""Proposing markers: which documents are set against which, for training and for `ingroup markers`."""

from collections.abc import Sequence

import polars as pl

from ingroup.documents import Batch
from ingroup.errors import IngroupError, UsageError
from ingroup.features.markers.discovery import COLUMNS, discover, expand_seeds
from ingroup.features.markers.matcher import Marker
from ingroup.methods.targets import Targets, contrasts
from ingroup.text.identify import identify
from ingroup.text.texts import Texts
from ingroup.text.tokens import tokenize
from ingroup.training.data import find_background, known_languages


def propose_markers(
    batch: Batch, background: str | None, seeds: list[Marker] | None, most: int, wanted: Sequence[str] = ()
) -> pl.DataFrame:
    """The table that a person edits: each group's markers, best first; or the seeds, and what goes with them."""
    if most < 1:
        raise UsageError(f"--most is a number of markers above 0, not {most}.")
    batch = batch.drop_nulls("text")
    if batch.is_empty():
        raise IngroupError("No document has any text. Check the input, or name its --text-field.")
    tokens, targets = tokenize(Texts.of_batch(batch)), Targets.of(batch, wanted)
    place, codes = find_background(background, targets.outputs), known_languages(identify(tokens))
    if seeds:
        ordinary = targets.label == place
        found = {
            group: expand_seeds(
                [s for s in seeds if s.group == group], tokens, ~ordinary, ordinary, batch["site"], codes, most
            )
            for group in dict.fromkeys(seed.group for seed in seeds)
        }
    elif len(targets.outputs.classes) > 1 or targets.outputs.rated:
        found = {
            side.group: discover(tokens, side.inside, side.outside, batch["site"], codes, most, habits=False)
            for side in contrasts(targets, place)
        }
    else:
        raise IngroupError(
            "Markers are found by contrast, so the documents need a `label` with two classes or more, or ratings. "
            "Add ordinary text with a label of its own, or grow a short list with --from FILE."
        )
    table = pl.concat(frame.with_columns(group=pl.lit(group or None, pl.String)) for group, frame in found.items())
    check_found(table, seeded=bool(seeds))
    return table.select(*COLUMNS[:2], "group", *COLUMNS[2:])


def check_found(table: pl.DataFrame, seeded: bool) -> None:
    if seeded and not table["uses"].sum():
        raise IngroupError("No document uses any marker of the --from list. Add markers that the documents do use.")
    if table.is_empty():
        raise IngroupError(
            "No word stands out in three or more of a group's documents, sites and sentences. Add documents."
        )
