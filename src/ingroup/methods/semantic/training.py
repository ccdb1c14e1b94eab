"""Training the semantic method."""

import numpy as np
from scipy import sparse

from ingroup.features.embeddings.encoder import SentenceEncoder, open_encoder
from ingroup.features.embeddings.folders import listed_languages, local_folder, locate
from ingroup.features.embeddings.sentences import sentences
from ingroup.methods.dense import DenseBlock
from ingroup.methods.linear.training import fit_outputs, linear_scorer, ngram_matrix
from ingroup.methods.method import Method, Settings
from ingroup.methods.semantic.scorer import EncodedSentences, SemanticScorer
from ingroup.methods.training_set import TrainingSet
from ingroup.native.jit import Array
from ingroup.text.language_filter import LanguageFilter
from ingroup.text.tokens import Tokens

WITH_TERMS, ALONE = 0.6, 1.0  # the typical length of a text's vector, where a block of terms has about 1
RECUTS = 10  # screening cuts its training text into about so many times as many sentences as it has


class SemanticMethod(Method):
    def zero_shot_languages(self, settings: Settings) -> list[str]:
        return listed_languages(local_folder(encoder_of(settings).place))


def encoder_of(settings: Settings) -> SentenceEncoder:
    return open_encoder(locate(settings["encoder"]), settings["runtime"])


def fit_semantic(dataset: TrainingSet) -> SemanticScorer:
    encoder, tokens, cost = encoder_of(dataset.settings), dataset.tokens, dataset.settings["cost"]
    matrix, dense = ngram_matrix(dataset), dataset.once("means", lambda: DenseBlock.of(mean_vectors(encoder, tokens)))
    centre, width = dense.centre, len(dense.centre)
    rows = sparse.hstack([matrix.rows, dense.rows * WITH_TERMS], "csr")
    expansion = sparse.block_diag([matrix.expansion, dense.expansion], "csr")
    joint, bias = fit_outputs(rows, expansion, dataset.targets, cost, width)
    alone, bias_alone = fit_outputs(dense.rows * ALONE, dense.expansion, dataset.targets, cost, width)
    linear = linear_scorer(matrix, joint[:-width], bias, tokens.lexicon)
    language_filter = LanguageFilter.learn(tokens, dataset.languages, matrix.terms[0].keys)
    weights = np.stack([joint[-width:] * WITH_TERMS, alone * ALONE]) / dense.spread
    learned = language_filter, linear, centre, weights, bias_alone
    return SemanticScorer(encoder.place, encoder.fingerprint, *learned, dataset.settings["runtime"])


def mean_vectors(encoder: SentenceEncoder, tokens: Tokens) -> Array:
    """The weighted mean of each document's sentence vectors: (documents, dimensions)."""
    encoder.room = max(encoder.room, RECUTS * len(sentences(tokens, tokens.documents)[1]))
    _, row_ids, vectors, shares = EncodedSentences.of(encoder, tokens, tokens.documents)
    pooling = sparse.csr_array((shares, (row_ids, np.arange(len(row_ids)))), (len(tokens), len(row_ids)), np.float32)
    return np.asarray(pooling @ vectors)
