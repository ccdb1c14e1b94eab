"""The scoring kernel. Training matrices, scores and evidence all come from it.

A table has a row for each word or bigram, in SIMD vectors: a squared length, then the weights for LANES outputs.
"""

import numpy as np

from ingroup.native.jit import Array, inlined, kernel
from ingroup.native.vectors import VECTOR_WIDTH, add_to, plus_gained, zeros

LANES = VECTOR_WIDTH - 1
SUBLINEAR = np.concatenate([[0], 1 + np.log(np.arange(1, 1024))]).astype(np.float32)


def vector_count(outputs: int) -> int:
    return max(1, -(-outputs // LANES))


@inlined
def column_of(output: int) -> int:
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
        for vector in range(len(places)):
            total = zeros()
            for token in tokens:
                row = rows[token]
                if vector == 0:
                    gains[token], counts[row] = SUBLINEAR[min(counts[row], np.uint32(len(SUBLINEAR) - 1))], 0
                total = plus_gained(total, table, row * table.shape[1] + vector * VECTOR_WIDTH, gains[token])
            add_to(sums, span * sums.shape[1] + places[vector] * VECTOR_WIDTH, total)


@kernel
def compile_rows(bounds: Array, terms: Array, scales: Array, weights: Array, table: Array) -> None:
    """Fill row `r` of `table` from the terms `terms[bounds[r]:bounds[r + 1]]`, numbered from 1; 0 is no term.

    `scales` is (terms,) and `weights` (terms, outputs).
    """
    for row in range(len(bounds) - 1):
        for place in range(bounds[row], bounds[row + 1]):
            if terms[place]:
                term = terms[place] - 1
                table[row, 0] += scales[term] * scales[term]
                for output in range(weights.shape[1]):
                    table[row, column_of(output)] += scales[term] * weights[term, output]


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
