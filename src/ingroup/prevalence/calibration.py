"""From a model's scores to the probability that coders give a document the class, learned on the random sample.

A labelled document's probability never rests on its own label, so that its error is an honest one.
"""

import numpy as np

from ingroup.native.jit import Array
from ingroup.prevalence.intervals import Labels

BAGS = 100
LEAST_GAIN = 0.05  # the share of the labels' variance that scores must explain, or they are not used


def combine(features: Array, labels: Labels) -> Array:
    """One score for each document from its standardised `features` (documents, features), by logistic regression.

    A labelled document's score is moved by one Newton step to where a fit without it would put it. A row of NaN,
    which a skipped document has, gives NaN.
    """
    from scipy.special import expit

    labels = labels.decided()
    scored = ~np.isnan(features[labels.rows, 0])
    rows, positive = labels.rows[scored], labels.values[scored] >= 0.5
    if positive.all() or not positive.any():
        return features[:, 0]
    design = np.column_stack([features[rows], np.ones(len(rows))])
    coefficients, hessian = fit_logistic(design, positive)
    scores = features @ coefficients[:-1] + coefficients[-1]
    fitted = expit(scores[rows])
    weights = fitted * (1 - fitted)
    variances = (design * np.linalg.solve(hessian, design.T).T).sum(axis=1)
    scores[rows] -= variances * (positive - fitted) / (1 - weights * variances)
    return np.asarray(scores)


def fit_logistic(design: Array, positive: Array) -> tuple[Array, Array]:
    """The coefficients and the Hessian there, with a standard normal prior on all but the last, the intercept."""
    from scipy.optimize import minimize
    from scipy.special import expit

    prior = np.append(np.ones(design.shape[1] - 1), 0)

    def loss(coefficients: Array) -> tuple[float, Array]:
        odds = design @ coefficients
        value = np.sum(np.logaddexp(0, odds) - positive * odds) + prior @ coefficients**2 / 2
        return float(value), design.T @ (expit(odds) - positive) + prior * coefficients

    def hessian(coefficients: Array) -> Array:
        fitted = expit(design @ coefficients)
        return np.asarray(design.T * (fitted * (1 - fitted)) @ design + np.diag(prior))

    best = minimize(loss, np.zeros(len(prior)), method="trust-exact", jac=True, hess=hessian).x
    return best, hessian(best)


def calibrate(scores: Array, labels: Labels) -> Array | None:
    """For each document, the probability of the class; None if the scores do not help. A skipped one's score is NaN.

    The curve from score to probability is the mean of isotonic regressions on resamples of the labels. A labelled
    document gets the mean of those that left it out.
    """
    labels = labels.decided()
    order = np.lexsort((labels.values, scores[labels.rows]))
    rows, values = labels.rows[order], labels.values[order]
    scored = ~np.isnan(scores[rows])
    if len(np.unique(scores[rows[scored]])) < 2 or not np.ptp(values):
        return None
    grid, curve, left_out = bagged_isotonic(scores[rows[scored]], values[scored])
    predicted = np.interp(scores, grid, curve)
    predicted[rows[scored]] = left_out
    predicted[np.isnan(scores)] = (values[~scored].sum() + values.mean()) / (np.sum(~scored) + 1)
    return predicted if np.var(values - predicted[rows]) < (1 - LEAST_GAIN) * np.var(values) else None


def bagged_isotonic(scores: Array, values: Array) -> tuple[Array, Array, Array]:
    """The distinct scores, the rising curve at each of them, and each value's out-of-bag prediction."""
    from scipy.optimize import isotonic_regression

    grid, place = np.unique(scores, return_inverse=True)
    weights = np.random.default_rng(0).poisson(1, (BAGS, len(values)))
    curves = np.full((BAGS, len(grid)), values.mean())
    for bag, weight in enumerate(weights):
        if (held := (total := np.bincount(place, weight)) > 0).any():
            means = np.bincount(place, weight * values)[held] / total[held]
            curves[bag] = np.interp(grid, grid[held], isotonic_regression(means, weights=total[held]).x)
    return grid, curves.mean(axis=0), np.average(curves[:, place], axis=0, weights=weights == 0)
