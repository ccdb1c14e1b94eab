"""The words that decided, as flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from ingroup.native.jit import Array, kernel

MOST_EVIDENCE = 8


@dataclass(frozen=True, eq=False)
class Evidence:
    """One entry for each piece. `start` and `end` are positions in the bytes of the batch's texts.

    A piece about something absent, such as a test in a tree, has an empty quote at its document's beginning.
    """

    row: Array
    start: Array
    end: Array
    weight: Array
    kind: Array  # of str objects
    note: Array  # of str objects or None: what the piece speaks for, or the rule or neighbour that it belongs to

    @classmethod
    def of(cls, row: Array, start: Array, end: Array, weight: Array, kind: object, note: object = None) -> "Evidence":
        """`kind` and `note` are each one string for all pieces, or one for each."""
        kinds, notes = np.empty(len(row), object), np.empty(len(row), object)
        kinds[:], notes[:] = kind, note
        row, start, end = (column.astype(np.int64) for column in (row, start, end))
        return cls(row, start, end, weight.astype(float), kinds, notes)

    @classmethod
    def join(cls, parts: Sequence["Evidence"]) -> "Evidence":
        """By document, and within a document in the order given."""
        joined = cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))
        return joined.take(np.argsort(joined.row, kind="stable"))

    def take(self, pieces: Array) -> "Evidence":
        return Evidence(*(getattr(self, field.name)[pieces] for field in fields(self)))

    def of_rows(self, rows: Array) -> "Evidence":
        """The evidence for `tokens.take(rows)`, as evidence for `tokens`."""
        return replace(self, row=rows[self.row])

    def noting(self, names: list[str], outputs: Array) -> "Evidence":
        """Where a piece has no note, name the output that it speaks for."""
        spoken_for = np.array([*names, None], object)[outputs[self.row]]
        return replace(self, note=np.where(np.equal(self.note, np.array(None)), spoken_for, self.note))

    def strongest(self, most: int = MOST_EVIDENCE) -> "Evidence":
        """The pieces that speak most for each document's result, strongest first."""
        ordered = self.take(np.argsort(self.row, kind="stable"))
        bounds = np.searchsorted(ordered.row, np.arange(ordered.row.max(initial=-1) + 2))
        return ordered.take(strongest(ordered.weight, bounds, most))


@kernel
def strongest(weights: Array, bounds: Array, most: int) -> Array:
    """Between each pair of `bounds`, the places of the `most` highest positive `weights`, or else of the lowest one."""
    places, count = np.empty(most * (len(bounds) - 1) + 1, np.int64), 0
    for group in range(len(bounds) - 1):
        first, floor, lowest = count, 0.0, bounds[group]
        for place in range(bounds[group], bounds[group + 1]):
            if weights[place] > floor:
                slot = count
                while slot > first and weights[places[slot - 1]] < weights[place]:
                    places[slot] = places[slot - 1]
                    slot -= 1
                places[slot], count = place, min(count + 1, first + most)
                floor = weights[places[count - 1]] if count == first + most else 0.0
            elif count == first and weights[place] < weights[lowest]:
                lowest = place
        if count == first and lowest < bounds[group + 1] and weights[lowest] < 0:
            places[count], count = lowest, count + 1
    return places[:count]
