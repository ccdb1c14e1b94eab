"""The scoring kernel. Training matrices, scores and evidence all come from it."""

import numpy as np

from ingroup.compiled import Array, kernel

LANES = 4
"""Outputs summed in one pass. A table has a column of squared lengths, then weights padded to a multiple of this."""

SUBLINEAR = np.concatenate([[0], 1 + np.log(np.arange(1, 1024))]).astype(np.float32)


def empty_rows(rows: int, outputs: int) -> Array:
    return np.zeros((rows, 1 + LANES * max(1, -(-outputs // LANES))), np.float32)


@kernel
def tally(rows: Array, first: Array, last: Array, table: Array, gains: Array, counts: Array, sums: Array) -> None:
    """Add to `sums`, for each span, its squared length and its sum for each output.

    Token `t` stands for `table[rows[t]]`. A term that a span has n times gains 1 + log n, which is written to
    `gains` at its first token, so a token's contribution is its gain times its row. `counts` is scratch space with a
    place for each row, all zeros before and after.
    """
    for span in range(len(first)):
        tokens = range(np.uint64(first[span]), np.uint64(last[span]))
        for lane in range(np.uint64(1), np.uint64(table.shape[1]), np.uint64(LANES)):
            for token in tokens:
                counts[rows[token]] += 1
            square = a = b = c = d = np.float32(0)
            for token in tokens:
                row = rows[token]
                gain = SUBLINEAR[min(counts[row], np.uint32(len(SUBLINEAR) - 1))]
                counts[row], gains[token] = 0, gain
                square += gain * gain * table[row, 0]
                a += gain * table[row, lane]
                b += gain * table[row, lane + np.uint64(1)]
                c += gain * table[row, lane + np.uint64(2)]
                d += gain * table[row, lane + np.uint64(3)]
            sums[span, 0] += square if lane == 1 else 0
            sums[span, lane] += a
            sums[span, lane + np.uint64(1)] += b
            sums[span, lane + np.uint64(2)] += c
            sums[span, lane + np.uint64(3)] += d


@kernel
def compile_rows(bounds: Array, terms: Array, scales: Array, weights: Array, table: Array) -> None:
    """Fill row `r` of a table from the terms `terms[bounds[r]:bounds[r + 1]]`, numbered from 1; 0 is no term."""
    for row in range(len(bounds) - 1):
        for place in range(bounds[row], bounds[row + 1]):
            if terms[place]:
                term = terms[place] - 1
                table[row, 0] += scales[term] * scales[term]
                for output in range(weights.shape[1]):
                    table[row, 1 + output] += scales[term] * weights[term, output]


@kernel
def normalise(sums: Array, prior: float, strength: float, scores: Array) -> Array:
    """Add a block's sums to the scores, over its length. Give the factor used for each span."""
    factors = np.empty(len(sums))
    for span in range(len(sums)):
        factors[span] = strength / np.sqrt(sums[span, 0] + prior)
        for output in range(scores.shape[1]):
            scores[span, output] += factors[span] * sums[span, 1 + output]
    return factors


@kernel
def contribute(
    rows: Array, first: Array, last: Array, table: Array, gains: Array, factors: Array, outputs: Array, added: Array
) -> None:
    """Add what each token gives to its span's score for one output. Spans may not overlap."""
    for span in range(len(first)):
        column = np.uint64(1 + outputs[span])
        for token in range(np.uint64(first[span]), np.uint64(last[span])):
            added[token] += factors[span] * gains[token] * table[rows[token], column]
