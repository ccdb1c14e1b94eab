"""Training the default method."""

import numpy as np
from scipy import sparse

from ingroup.features.idf import LEAST_DOCUMENTS
from ingroup.features.ngrams.design import DesignMatrix, design_matrix
from ingroup.learners.linear import fit_output
from ingroup.methods.linear.scorer import TOP_WORDS, LinearScorer, TermWeights
from ingroup.methods.targets import Targets
from ingroup.methods.training_set import TrainingSet
from ingroup.native.jit import Array
from ingroup.text.lexicon import Lexicon


def fit_linear(dataset: TrainingSet) -> LinearScorer:
    matrix = ngram_matrix(dataset)
    weights, bias = fit_outputs(matrix.rows, matrix.expansion, dataset.targets, dataset.settings["cost"])
    return linear_scorer(matrix, weights, bias, dataset.tokens.lexicon)


def ngram_matrix(dataset: TrainingSet) -> DesignMatrix:
    options = max(LEAST_DOCUMENTS, dataset.least_sources), dataset.bigrams
    return dataset.once(("n-grams", options), lambda: design_matrix(dataset.tokens, dataset.sources, *options))


def linear_scorer(matrix: DesignMatrix, weights: Array, bias: Array, lexicon: Lexicon) -> LinearScorer:
    """`weights` is float32 (the matrix's terms, outputs), and `bias` (outputs,)."""
    shares = np.split(weights, np.cumsum([len(terms.keys) for terms in matrix.terms]))
    weighted = [TermWeights(*pair) for pair in zip(matrix.terms, shares, strict=False)]
    top = weighted[0].terms.keys[np.argsort(-shares[0], axis=0, kind="stable")[:TOP_WORDS]]
    words = sorted(lexicon.spell(word) for word in np.flatnonzero(np.isin(lexicon.keys, top)).tolist())
    return LinearScorer(weighted, matrix.priors, bias, words)


def fit_outputs(
    rows: sparse.csr_array, expansion: sparse.csr_array, targets: Targets, cost: float, dense: int = 0
) -> tuple[Array, Array]:
    """A column of weights and a bias for each output."""
    outputs = targets.outputs
    weights, bias = np.zeros((expansion.shape[1], len(outputs)), np.float32), np.zeros(len(outputs))
    for output, target in enumerate(targets.values.T):
        if output == 1 and len(outputs.classes) == 2:
            weights[:, 1], bias[1] = -weights[:, 0], -bias[0]
        else:
            is_rating = outputs.rated and output == len(outputs) - 1
            weights[:, output], bias[output] = fit_output(rows, expansion, target, is_rating, cost, dense)
    return weights, bias
