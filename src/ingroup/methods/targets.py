"""What a model learns: one class, several topics, a rating, or these together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from ingroup.documents import Batch
from ingroup.errors import IngroupError, UsageError
from ingroup.native.jit import Array

FIELDS = {"label": "label", "labels": "labels", "rating": "rating", "ratings": "rating"}
LEAST_EXAMPLES = 2
UNAFFILIATED = "unaffiliated"


@dataclass(frozen=True)
class Outputs:
    """The columns of targets and of raw scores: the classes, then the topics, then the rating."""

    classes: list[str]
    topics: list[str]
    rated: bool

    def __len__(self) -> int:
        return len(self.classes) + len(self.topics) + self.rated

    @property
    def class_columns(self) -> slice:
        return slice(0, len(self.classes))

    @property
    def topic_columns(self) -> slice:
        return slice(len(self.classes), len(self.classes) + len(self.topics))

    @property
    def scored(self) -> list[str]:
        """The names in a result's `scores`."""
        return self.classes + [f"labels:{topic}" if topic in self.classes else topic for topic in self.topics]

    @property
    def label_names(self) -> list[str]:
        """The number after the classes' is for a row that is flagged with no class's voice."""
        return [*self.classes, UNAFFILIATED]

    @property
    def names(self) -> list[str]:
        return self.scored + ["rating"] * self.rated


@dataclass(frozen=True, eq=False)
class Targets:
    """For each document and output, 0, 1 or a rating; NaN where the document does not say."""

    outputs: Outputs
    values: Array

    def take(self, rows: Array) -> "Targets":
        return Targets(self.outputs, self.values[rows])

    @classmethod
    def join(cls, parts: Sequence["Targets"]) -> "Targets":
        return cls(parts[0].outputs, np.concatenate([part.values for part in parts]))

    @property
    def label(self) -> Array:
        """The number of each document's class, or -1."""
        columns = self.values[:, self.outputs.class_columns] == 1
        return np.asarray(columns @ np.arange(1, columns.shape[1] + 1) - 1)

    @property
    def known(self) -> Array:
        return np.asarray(~np.isnan(self.values).all(axis=1))

    @classmethod
    def of(cls, batch: Batch, wanted: Sequence[str] = ()) -> "Targets":
        """The fields named in `wanted`, or else all that the batch has."""
        present = {name for name in FIELDS.values() if name in batch and batch[name].null_count() < len(batch)}
        for name in wanted:
            if name not in FIELDS:
                raise UsageError(f"--target takes {', '.join(FIELDS)}, not {name!r}.")
            if FIELDS[name] not in present:
                raise IngroupError(f"No document has a `{name}`. Add that field, or leave out --target.")
        chosen = {FIELDS[name] for name in wanted} or present
        classes = sorted(batch["label"].drop_nulls().unique()) if "label" in chosen else []
        topics = sorted(batch["labels"].explode().drop_nulls().unique()) if "labels" in chosen else []
        if len(classes) == 1 and (topics or "rating" in chosen):
            classes = []
        columns = [pl.col("label") == name for name in classes] + [pl.col("labels").list.contains(t) for t in topics]
        columns += [pl.col("rating")] * ("rating" in chosen)
        frame = batch.select(column.cast(pl.Float64).alias(str(place)) for place, column in enumerate(columns))
        values = frame.to_numpy(order="c") if columns else np.zeros((len(batch), 0))
        return cls(Outputs(classes, topics, "rating" in chosen), values)

    def check(self) -> None:
        """Refuse targets from which nothing can be learned, and say what to add."""
        classes = self.outputs.classes
        if not len(self.outputs):
            raise IngroupError(
                "No document has a label. Add a `label`, `labels` or `rating` field, put pages in a folder for each "
                "class (pages/<label>/...), or pass --labels FILE."
            )
        if len(classes) == 1:
            raise IngroupError(
                f"Every label is {classes[0]!r}. Add documents of a second class, such as ordinary text."
            )
        for name, count in zip(classes, np.nansum(self.values, axis=0), strict=False):
            if count < LEAST_EXAMPLES:
                raise IngroupError(f"The class {name!r} has only one document. Add more of it, or remove that one.")
        if self.outputs.rated and np.nanmin(self.values[:, -1]) == np.nanmax(self.values[:, -1]):
            raise IngroupError(f"Every rating is {np.nanmin(self.values[:, -1]):g}. Add documents with other ratings.")


class Contrast(NamedTuple):
    group: str
    inside: Array
    outside: Array


def contrasts(targets: Targets, background: int | None) -> list[Contrast]:
    """Each group against the background; or else each class against the rest; or else high ratings against low."""
    label = targets.label
    if targets.outputs.classes or not targets.outputs.rated:
        others = label >= 0 if background is None else label == background
        return [
            Contrast(name, label == place, others & (label != place))
            for place, name in enumerate(targets.outputs.classes)
            if place != background
        ]
    ratings = targets.values[:, -1]
    return [Contrast("", ratings > np.nanmean(ratings), ratings <= np.nanmean(ratings))]
