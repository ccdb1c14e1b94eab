"""How far coders agree with each other, and a model with each of them, beyond what chance would give.

Codings are a frame with a row for each `document`, `coder` and `label`.
"""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from ingroup.evaluation.intervals import Bootstrap, Metric, estimate
from ingroup.methods.training_set import factorize
from ingroup.native.jit import Array

MOST_CODERS = 12  # who are listed one by one and in pairs: those who coded the most


def among_coders(codings: pl.DataFrame) -> dict[str, Any] | None:
    """Krippendorff's alpha of all, and Cohen's kappa of each pair. None if no document has two coders."""
    shared = codings.filter(pl.len().over("document") > 1)
    if shared.is_empty():
        return None
    pairs = [
        {"coders": [one, other], **pair_agreement(both["label"], both["label_right"])}
        for one, other in combinations(busiest(shared), 2)
        if len(both := shared.filter(coder=one).join(shared.filter(coder=other), "document").sort("document"))
    ]
    counts = {"coders": codings["coder"].n_unique(), "documents": shared["document"].n_unique()}
    return counts | {"alpha": krippendorff_alpha(shared), "pairs": pairs}


def with_each_coder(codings: pl.DataFrame, chosen: pl.DataFrame) -> dict[str, dict[str, Any]]:
    """`chosen` has a model's `label` for each `document`."""
    both = codings.join(chosen, "document").sort("document")
    rows = {coder: both.filter(coder=coder) for coder in busiest(both)}
    return {coder: pair_agreement(own["label"], own["label_right"]) for coder, own in rows.items()}


def busiest(codings: pl.DataFrame) -> list[str]:
    counts = codings["coder"].value_counts().sort("count", "coder", descending=[True, False])
    return sorted(counts["coder"].head(MOST_CODERS))


def pair_agreement(one: pl.Series, other: pl.Series) -> dict[str, Any]:
    """The share of documents with the same label, and Cohen's kappa."""
    codes = factorize(pl.concat([one, other])).reshape(2, -1)
    draws, votes = Bootstrap.over(np.arange(len(one))), np.eye(codes.max() + 1)[codes]
    first, second = (label_counts(draws, own) for own in votes)

    def by_chance(agreed: Array) -> Array:
        total = (first + agreed).sum(axis=0)
        return np.asarray(total - ((first + agreed) * (second + agreed)).sum(axis=0) / total)

    return {
        "documents": len(one),
        "agreement": draws.share(codes[0] == codes[1], np.ones(len(one), bool)),
        "kappa": beyond_chance(draws, votes.sum(axis=0), codes[0] != codes[1], by_chance),
    }


def krippendorff_alpha(codings: pl.DataFrame) -> Metric:
    """For nominal labels. Every document has two coders or more."""
    documents, labels = np.unique(codings["document"].to_numpy(), return_inverse=True)[1], factorize(codings["label"])
    votes = np.zeros((documents.max() + 1, labels.max() + 1))
    np.add.at(votes, (documents, labels), 1)
    draws, sizes = Bootstrap.over(np.arange(len(votes))), votes.sum(axis=1)

    def by_chance(agreed: Array) -> Array:
        counts = label_counts(draws, votes) + 2 * agreed
        total = counts.sum(axis=0)
        return np.asarray((total**2 - (counts**2).sum(axis=0)) / (total - 1))

    return beyond_chance(draws, votes, (sizes**2 - (votes**2).sum(axis=1)) / (sizes - 1), by_chance)


def label_counts(draws: Bootstrap, votes: Array) -> Array:
    """From (documents, labels) to (labels, draws)."""
    return np.array([draws.counts(column) for column in votes.T])


def beyond_chance(draws: Bootstrap, votes: Array, disagreement: Array, by_chance: Callable[[Array], Array]) -> Metric:
    """One less the observed disagreement over that by chance, given some more agreed documents of each label.

    What never happened gets Jeffreys' prior, so that a few documents are not taken as certain: a disagreement for the
    lower end of the interval, and an agreement on each label for the upper.
    """
    observed = draws.counts(disagreement)
    prior = np.random.default_rng(0).gamma(0.5, size=(votes.shape[1], len(observed)))
    prior[:, 0] = 0

    def coefficient(differed: Array, agreed: Array) -> Metric:
        expected = by_chance(agreed)
        return estimate(np.maximum(1 - differed / np.where(expected > 1e-9, expected, np.nan), -1))

    worse = coefficient(observed + prior[0] * (not disagreement.any()), 0 * prior)
    return worse | {"high": coefficient(observed, prior * (votes.max(axis=0) < 2)[:, None])["high"]}
