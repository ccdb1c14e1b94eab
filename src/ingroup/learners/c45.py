"""Quinlan's C4.5 (release 8) on a sparse matrix. Its margins and ties are those of Weka's J48."""

import numpy as np

from ingroup.features.sparse import SparseRows
from ingroup.learners.pruning import prune
from ingroup.learners.tree import LEAF, Tree
from ingroup.native.jit import Array, inlined, kernel

LEAST_LEAF = 2
TINY = 1e-6
NEARLY_AVERAGE = 1e-3  # a gain so far under the average still counts
SAME_VALUE = 1e-5


def c45(rows: SparseRows, labels: Array, classes: int) -> Tree:
    return prune(grow(rows, labels, classes), rows, labels)


def grow(rows: SparseRows, labels: Array, classes: int) -> Tree:
    """Split until no test helps. Each node is handed its rows, and their entries by column and falling value."""
    order, is_boolean = np.lexsort((-rows.values, rows.columns)), rows.is_boolean
    columns, values, row_ids = rows.columns[order], rows.values[order], rows.row_ids()[order]
    bounds, entry_labels = np.searchsorted(columns, np.arange(rows.width + 1)), labels[row_ids].astype(np.int32)
    n_log_n = np.arange(len(rows) + 1) * np.log2(np.maximum(np.arange(len(rows) + 1), 1))
    room, count = len(rows) + 1, 1
    tree = Tree(np.full(room, LEAF), np.zeros(room), np.zeros((room, 2), np.int64), np.zeros((room, classes), np.int64))
    waiting = [(0, np.arange(len(rows)), np.arange(len(order)))]
    while waiting:
        node, members, entries = waiting.pop()
        counts = tree.counts[node] = np.bincount(labels[members], minlength=classes)
        if counts.max() == len(members):
            continue
        column, middle = best_test(rate_tests(entries, columns, values, entry_labels, counts, is_boolean, n_log_n))
        if column == LEAF:
            continue
        own, above = slice(bounds[column], bounds[column + 1]), np.zeros(len(rows), bool)
        higher = values[own].astype(float) > middle
        above[row_ids[own][higher]] = True
        tree.columns[node], tree.thresholds[node] = column, values[own][~higher].max(initial=0)  # a value that was seen
        tree.children[node], count = (count, count + 1), count + 2
        rows_apart = divide(members, np.arange(len(rows), dtype=np.int32), above)
        branches = zip(rows_apart, divide(entries, row_ids, above), strict=True)
        waiting += [(child, *branch) for child, branch in zip(tree.below(node), branches, strict=True)]
    return tree


@kernel
def divide(entries: Array, row_ids: Array, above: Array) -> tuple[Array, Array]:
    """The `entries` whose row, `row_ids[entry]`, is not `above` (rows,); and those whose row is."""
    low, high, lows, highs = np.empty_like(entries), np.empty_like(entries), 0, 0
    for entry in entries:
        if above[row_ids[entry]]:
            high[highs], highs = entry, highs + 1
        else:
            low[lows], lows = entry, lows + 1
    return low[:lows], high[:highs].copy()


def best_test(tests: Array) -> tuple[int, float]:
    """The column and cut with the highest gain ratio, among those of at least average gain."""
    if not len(tests):
        return LEAF, 0.0
    columns, cuts, gains, ratios = tests.T
    ratios = ratios * (gains >= gains.mean() - NEARLY_AVERAGE)
    best = np.argmax(ratios >= ratios.max() - TINY)
    return int(columns[best]) if ratios[best] > TINY else LEAF, cuts[best]


@inlined
def split_entropy(above: Array, counts: Array, size: int, total: int, n_log_n: Array) -> float:
    """The entropy that is left when `size` rows with the classes `above` are split off, times the number of rows."""
    left = n_log_n[size] + n_log_n[total - size]
    for label in range(len(counts)):
        left -= n_log_n[above[label]] + n_log_n[counts[label] - above[label]]
    return float(left)


@kernel
def rate_tests(
    entries: Array, columns: Array, values: Array, labels: Array, counts: Array, is_boolean: bool, n_log_n: Array
) -> Array:
    """(tests, 4): each column that can be tested at a node, its best cut, and that cut's gain and gain ratio.

    `entries` are the node's places in `columns`, `values` and `labels`, which are sorted by column and falling value.
    `counts` (classes,) counts its rows, and `n_log_n[n]` is n log2 n.
    """
    total, above = counts.sum(), np.zeros_like(counts)
    least = LEAST_LEAF if is_boolean else min(max(0.1 * total / len(counts), LEAST_LEAF), 25)
    before = split_entropy(above, counts, 0, total, n_log_n)
    tests, count, at = np.empty((len(entries) // LEAST_LEAF, 4)), 0, 0
    while at < len(entries):
        column, size, cuts, gain, cut, split = columns[entries[at]], 0, 0, -1.0, 0.0, 0
        above.fill(0)
        goes_on = True
        while goes_on:
            value = np.float64(values[entries[at]])
            above[labels[entries[at]]] += 1
            size, at = size + 1, at + 1
            goes_on = at < len(entries) and columns[entries[at]] == column
            lower = values[entries[at]] if goes_on else 0.0
            if lower + SAME_VALUE < value and least <= size <= total - least:
                cuts, here = cuts + 1, (before - split_entropy(above, counts, size, total, n_log_n)) / total
                if here > gain - TINY:
                    gain, cut, split = here, (lower + value) / 2, size
        gain -= np.log2(max(cuts, 1)) / total  # what it costs to name one of so many cuts
        if cuts and (is_boolean or gain > TINY):
            spread = (n_log_n[total] - n_log_n[split] - n_log_n[total - split]) / total
            tests[count, 0], tests[count, 1], tests[count, 2], tests[count, 3] = column, cut, gain, gain / spread
            count += 1
    return tests[:count]
