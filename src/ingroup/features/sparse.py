"""A sparse matrix that a scan can use without importing SciPy."""

from dataclasses import dataclass, replace

import numpy as np

from ingroup.native.checks import expect, expect_array
from ingroup.native.jit import Array
from ingroup.text.tokens import Spans, row_ids


@dataclass(frozen=True, eq=False)
class SparseRows:
    """Row `i` has the entries from `starts[i]` to `starts[i + 1]`, in any order. Every value is above 0."""

    starts: Array
    columns: Array
    values: Array
    width: int

    def __len__(self) -> int:
        return len(self.starts) - 1

    @classmethod
    def of(cls, starts: Array, columns: Array, values: Array | None, width: int) -> "SparseRows":
        """With the types for which the kernels are compiled. Without values, the matrix is Boolean."""
        values = np.ones(len(columns), np.float32) if values is None else values.astype(np.float32, copy=False)
        return cls(starts.astype(np.int64, copy=False), columns.astype(np.int32, copy=False), values, width)

    @property
    def is_boolean(self) -> bool:
        return bool((self.values == 1).all())

    def entries(self, row: int) -> slice:
        return slice(self.starts[row], self.starts[row + 1])

    def row_ids(self) -> Array:
        """The row of each entry."""
        return row_ids(self.starts)

    def sums(self, values: Array) -> Array:
        """For each row, the sum of a value for each entry."""
        return np.bincount(self.row_ids(), values, len(self)).astype(float)

    def of_unit_length(self) -> "SparseRows":
        lengths = np.sqrt(self.sums(self.values**2)).astype(np.float32)
        return replace(self, values=self.values / lengths[self.row_ids()])

    def take(self, rows: Array) -> "SparseRows":
        chosen, starts = Spans(self.starts[:-1], self.starts[1:]).take(rows).members()
        return SparseRows.of(starts, self.columns[chosen], self.values[chosen], self.width)

    def transposed(self) -> "SparseRows":
        order = np.argsort(self.columns, kind="stable")
        starts = np.searchsorted(self.columns[order], np.arange(self.width + 1))
        return SparseRows.of(starts, self.row_ids()[order], self.values[order], len(self))

    def check(self, width: int) -> None:
        expect(self.width == width, "width of a matrix")
        expect_array(self.columns, "columns of a matrix", np.int32, None, low=0, high=width - 1)
        expect_array(self.values, "a matrix", np.float32, len(self.columns), low=1e-12)
        expect_array(self.starts, "rows of a matrix", np.int64, None, low=0)
        bounded = len(self.starts) and (self.starts[0], self.starts[-1]) == (0, len(self.columns))
        expect(bounded and (np.diff(self.starts) >= 0).all(), "rows of a matrix")
