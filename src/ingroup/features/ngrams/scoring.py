"""The scoring kernel. Training matrices, scores and evidence all come from it.

A table has a row for each word or bigram, in SIMD vectors: a squared length, then the weights for LANES outputs.
"""

from typing import Any

import numpy as np

from ingroup.native.jit import Array, inlined, kernel
from ingroup.native.simd import AHEAD, later, prefetch
from ingroup.native.vectors import VECTOR_WIDTH, add_to, plus_gained, zeros

LANES = VECTOR_WIDTH - 1
SUBLINEAR = np.concatenate([[0], 1 + np.log(np.arange(1, 1024))]).astype(np.float32)


def vector_count(outputs: int) -> int:
    return max(1, -(-outputs // LANES))


@inlined
def column_of(output: Any) -> Any:
    return output // LANES * VECTOR_WIDTH + 1 + output % LANES


@kernel
def accumulate(
    rows: Array, first: Array, last: Array, table: Array, gains: Array, counts: Array, places: Array, sums: Array
) -> None:
    """For each span `first:last` (spans,), add its squared length and its weights to its row of `sums`.

    Token `t` stands for `table[rows[t]]`, whose vector `v` goes to vector `places[v]` of that row. A term that a span
    has n times gains 1 + log n, which is written to `gains` (tokens,) at its first token, so a token's contribution is
    its gain times its row. `counts` is scratch space with a place for each row, all zeros before and after.
    """
    for span in range(len(first)):
        tokens = range(np.uint64(first[span]), np.uint64(last[span]))
        for token in tokens:
            counts[rows[token]] += 1
            coming = later(rows, token, AHEAD)
            prefetch(counts, coming)
            prefetch(table, coming * table.shape[1])
            prefetch(table, (coming + 1) * table.shape[1] - 1)
        for vector in range(len(places)):
            total = zeros()
            for token in tokens:
                row = rows[token]
                if vector == 0:
                    gains[token], counts[row] = SUBLINEAR[min(counts[row], np.uint32(len(SUBLINEAR) - 1))], 0
                total = plus_gained(total, table, row * table.shape[1] + vector * VECTOR_WIDTH, gains[token])
            add_to(sums, span * sums.shape[1] + places[vector] * VECTOR_WIDTH, total)


def term_table(scales: Array, weights: Array) -> Array:
    """A row for each term from 1, from `scales` (terms,) and `weights` (terms, outputs). Row 0 is no term."""
    table = np.zeros((len(scales) + 1, VECTOR_WIDTH * vector_count(weights.shape[1])), np.float32)
    table[1:, 0] = scales * scales
    table[1:, column_of(np.arange(weights.shape[1]))] = scales[:, None] * weights
    return table


@kernel
def add_terms(bounds: Array, numbers: Array, terms: Array, table: Array, at: int) -> None:
    """Add the rows `numbers[bounds[r]:bounds[r + 1]]` of the `term_table` to row `r` of `table`, at column `at`."""
    for column in range(0, terms.shape[1], VECTOR_WIDTH):
        for row in range(len(bounds) - 1):
            total = zeros()
            for place in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
                total = plus_gained(total, terms, numbers[place] * terms.shape[1] + column, np.float32(1))
            add_to(table, row * table.shape[1] + at + column, total)


@kernel
def normalise(sums: Array, priors: Array, strengths: Array, bias: Array) -> tuple[Array, Array]:
    """The scores (spans, outputs), with each block's sums divided by its length; and those factors (spans, blocks).

    A row of `sums` has each block's vectors in turn. `priors` and `strengths` are (blocks,), and `bias` (outputs,).
    """
    scores, factors = np.empty((len(sums), len(bias))), np.empty((len(sums), len(priors)))
    width = sums.shape[1] // len(priors)
    for span in range(len(sums)):
        for block in range(len(priors)):
            factors[span, block] = strengths[block] / np.sqrt(sums[span, block * width] + priors[block])
        for output in range(len(bias)):
            score = bias[output]
            for block in range(len(priors)):
                score += factors[span, block] * sums[span, np.uint64(block * width + column_of(output))]
            scores[span, output] = score
    return scores, factors


@kernel
def contribute(
    rows: Array,
    first: Array,
    last: Array,
    table: Array,
    gains: Array,
    at: int,
    factors: Array,
    outputs: Array,
    added: Array,
) -> None:
    """Add to `added` (tokens,) what each token gives its span's score. No spans may overlap.

    The first five arrays are as `accumulate` left them. `factors` and `outputs` are (spans,), for the block whose
    vectors begin at column `at` of the table.
    """
    for span in range(len(first)):
        column = np.uint64(at + column_of(outputs[span]))
        for token in range(np.uint64(first[span]), np.uint64(last[span])):
            added[token] += factors[span] * gains[token] * table[rows[token], column]
