"""The semantic method: the default method's terms, and beside them the mean of an encoder's sentence vectors."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ingroup.errors import IngroupError
from ingroup.features.embeddings.encoder import SentenceEncoder, locate, open_encoder
from ingroup.features.embeddings.sentences import plain_texts, sentences
from ingroup.methods.evidence import Evidence
from ingroup.methods.linear.scorer import LinearScorer, fit_outputs
from ingroup.methods.targets import Outputs
from ingroup.native.jit import Array
from ingroup.text.language_filter import UNKNOWN_LANGUAGE, LanguageFilter
from ingroup.text.tokens import Spans, Tokens

if TYPE_CHECKING:
    from ingroup.methods.training_set import TrainingSet

WITH_TERMS, ALONE = 0.6, 1.0  # the typical length of a text's vector, where a block of terms has about 1
MOST_SENTENCES = 3  # quoted for each document
RECUTS = 10  # screening cuts its training text into about so many times as many sentences as it has
ELSEWHERE = "INGROUP_ENCODER"


class Reading(NamedTuple):
    """A value for each sentence of some spans."""

    spans: Spans
    row_ids: Array
    vectors: Array
    shares: Array  # of its span; a long sentence counts for more, but less than in proportion

    @classmethod
    def of(cls, encoder: SentenceEncoder, tokens: Tokens, spans: Spans) -> "Reading":
        found, row_ids = sentences(tokens, spans)
        sizes = np.sqrt(found.last - found.first)
        shares = sizes / np.bincount(row_ids, sizes)[row_ids]
        return cls(found, row_ids, encoder.vectors(plain_texts(tokens, found)), shares)


@dataclass(frozen=True, eq=False)
class SemanticScorer:
    """Terms say nothing about a language that was not in training, so there weights learned without them are used."""

    encoder_name: str
    fingerprint: Array
    language_filter: LanguageFilter  # with the languages of training alone
    linear: LinearScorer
    centre: Array  # the mean vector in training
    weights: Array  # for each dimension and output: beside the terms, and then alone
    bias_alone: Array

    @classmethod
    def fit(cls, dataset: "TrainingSet") -> "SemanticScorer":
        from scipy import sparse

        from ingroup.features.ngrams.design import design_matrix

        encoder, tokens, cost = (
            open_encoder(locate(dataset.settings["encoder"])),
            dataset.tokens,
            dataset.settings["cost"],
        )
        terms = dataset.once("design", lambda: design_matrix(tokens, dataset.sources))
        means = dataset.once("means", lambda: mean_vectors(encoder, tokens))
        centre, width = means.mean(axis=0), means.shape[1]
        spread = float(np.sqrt(means.var(axis=0).sum())) + 1e-6
        dense, identity = sparse.csr_array(means - centre), sparse.eye_array(width, dtype=np.float32, format="csr")
        rows = sparse.hstack([terms.rows, dense * (WITH_TERMS / spread)], "csr")
        expansion = sparse.block_diag([terms.expansion, identity], "csr")
        joint, bias = fit_outputs(rows, expansion, dataset.targets, cost, width)
        alone, bias_alone = fit_outputs(dense * (ALONE / spread), identity, dataset.targets, cost, width)
        linear = LinearScorer.of(terms, joint[:-width], bias, tokens.lexicon)
        language_filter = LanguageFilter.learn(tokens, dataset.languages, terms.terms[0].keys)
        weights = np.stack([joint[-width:] * WITH_TERMS, alone * ALONE]) / spread
        return cls(encoder.place, encoder.fingerprint, language_filter, linear, centre, weights, bias_alone)

    @cached_property
    def encoder(self) -> SentenceEncoder:
        try:
            encoder = open_encoder(locate(os.environ.get(ELSEWHERE) or self.encoder_name))
        except IngroupError as error:
            raise IngroupError(f"{error} If this model's encoder has moved, set {ELSEWHERE} to its folder.") from error
        own, found = self.fingerprint, encoder.fingerprint
        if own.shape != found.shape or np.linalg.norm(own - found) > 0.01 * np.linalg.norm(own):
            raise IngroupError(
                f"{encoder.place} is not the encoder that this model was trained with. Set {ELSEWHERE} to the "
                "folder of that one, or train the model again."
            )
        return encoder

    def trace(self, tokens: Tokens, spans: Spans) -> tuple[Reading, Array, Array]:
        """The sentences, what each adds to each output, and which spans are in a language that training lacked."""
        reading = Reading.of(self.encoder, tokens, spans)
        foreign = self.language_filter.grade(tokens, spans) == UNKNOWN_LANGUAGE
        both = np.einsum(
            "sd,hdo->hso", reading.vectors - self.centre, self.weights, dtype=float
        )  # the same in any batch
        return reading, np.where(foreign[reading.row_ids, None], both[1], both[0]) * reading.shares[:, None], foreign

    def score(self, tokens: Tokens, spans: Spans | None = None) -> Array:
        reading, added, foreign = self.trace(tokens, spans or tokens.documents)
        scores = np.where(foreign[:, None], self.bias_alone, self.linear.score(tokens, spans))
        np.add.at(scores, reading.row_ids, added)
        return scores

    def explain(self, tokens: Tokens, outputs: Array) -> Evidence:
        """A sentence's weight is what its meaning adds to the score. Its words add theirs besides."""
        (spans, rows, _, _), added, foreign = self.trace(tokens, tokens.documents)
        weights = added[np.arange(len(rows)), outputs[rows]]
        quoted = Evidence.of(rows, tokens.start[spans.first], tokens.end[spans.last - 1], weights, "sentence")
        words = self.linear.explain(tokens, outputs)
        return Evidence.join([quoted.strongest(MOST_SENTENCES), words.take(~foreign[words.row])])

    def describe(self, outputs: Outputs) -> str:
        return f"Sentences are read by {self.encoder_name}.\n{self.linear.describe(outputs)}"


def mean_vectors(encoder: SentenceEncoder, tokens: Tokens) -> Array:
    from scipy import sparse

    encoder.room = max(encoder.room, RECUTS * len(sentences(tokens, tokens.documents)[1]))
    _, row_ids, vectors, shares = Reading.of(encoder, tokens, tokens.documents)
    pooling = sparse.csr_array((shares, (row_ids, np.arange(len(row_ids)))), (len(tokens), len(row_ids)), np.float32)
    return np.asarray(pooling @ vectors)
