"""A linear SVM and ridge regression by Newton's method.

The matrix may come as two factors, which is what keeps character n-grams cheap to train on: scikit-learn's solvers
need the product, with fifteen n-grams for every word of every document.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from ingroup.native.jit import Array

Map = Callable[[Array], Array]
TOLERANCE = 0.003
MOST_STEPS = 30


def dot(a: Array, b: Array) -> float:
    return float(np.einsum("i,i", a, b))  # not BLAS, whose rounding depends on its number of threads


def operator(rows: sparse.csr_array, expansion: sparse.csr_array) -> tuple[Map, Map]:
    """Multiplication by `rows @ expansion` with a last column of ones, and by its transpose."""
    columns, contraction = rows.T, expansion.T
    return (
        lambda weights: rows @ (expansion @ weights[:-1]) + weights[-1],
        lambda values: np.append(contraction @ (columns @ values), values.sum()),
    )


def solve(
    rows: sparse.csr_array, expansion: sparse.csr_array | None, wanted: Array, costs: Array, hinge: bool
) -> tuple[Array, float]:
    """The weights and bias that minimise |w|^2 / 2 + sum(costs * error^2).

    With `hinge`, `wanted` is 1 or -1 and a score beyond it is no error: the squared-hinge SVM.
    """
    rows, wanted, costs = rows.astype(np.float32, copy=False), wanted.astype(np.float32), costs.astype(np.float32)
    expansion = sparse.eye_array(rows.shape[1], dtype=np.float32, format="csr") if expansion is None else expansion
    times = operator(rows, expansion)[0]
    weights, scores = np.zeros(expansion.shape[1] + 1, np.float32), np.zeros(len(wanted), np.float32)

    def errors(scores: Array) -> Array:
        return np.asarray((scores - wanted) * (scores * wanted < 1) if hinge else scores - wanted)

    def objective(weights: Array, scores: Array) -> float:
        return dot(weights, weights) / 2 + dot(costs, errors(scores) ** 2)

    enough = 0.0
    for _ in range(MOST_STEPS):
        active = np.flatnonzero(costs * errors(scores))
        forward, backward = operator(rows if len(active) == len(wanted) else rows[active], expansion)
        curvature = 2 * costs[active]
        gradient = weights + backward(curvature * errors(scores)[active])
        enough = enough or TOLERANCE**2 * dot(gradient, gradient)
        if dot(gradient, gradient) <= enough:
            break
        step = newton_step(forward, backward, curvature, gradient)
        change, before = times(step), objective(weights, scores)
        sizes = 0.5 ** np.arange(12, dtype=np.float32)
        size = next((s for s in sizes if objective(weights + s * step, scores + s * change) < before), 0)
        if not size:
            break
        weights, scores = weights + size * step, scores + size * change
    return weights[:-1], float(weights[-1])


def newton_step(forward: Map, backward: Map, curvature: Array, gradient: Array) -> Array:
    """Conjugate gradients, stopped early: the next step corrects this one."""
    step, residual, direction = np.zeros_like(gradient), -gradient, -gradient
    error = first = dot(residual, residual)
    for _ in range(100):
        image = direction + backward(curvature * forward(direction))
        size = np.float32(error / dot(direction, image))
        step += size * direction
        residual -= size * image
        error, previous = dot(residual, residual), error
        if error < 0.01 * first:
            break
        direction = residual + np.float32(error / previous) * direction
    return step
