"""The semantic method: the default method's terms, and beside them the mean of an encoder's sentence vectors."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ingroup.errors import IngroupError
from ingroup.features.embeddings.encoder import RUNTIMES, SentenceEncoder, open_encoder
from ingroup.features.embeddings.folders import locate
from ingroup.features.embeddings.sentences import plain_texts, sentences
from ingroup.methods.evidence import Evidence
from ingroup.methods.linear.scorer import LinearScorer
from ingroup.methods.scorer import SpanScorer
from ingroup.methods.targets import Outputs
from ingroup.native.checks import expect, expect_array
from ingroup.native.jit import Array
from ingroup.text.language_filter import UNKNOWN_LANGUAGE, LanguageFilter
from ingroup.text.tokens import Spans, Tokens

MOST_SENTENCES = 3  # quoted for each document
ELSEWHERE = "INGROUP_ENCODER"


class EncodedSentences(NamedTuple):
    """A value for each sentence of some spans."""

    spans: Spans
    row_ids: Array
    vectors: Array
    shares: Array  # of its span; a long sentence counts for more, but less than in proportion

    @classmethod
    def of(cls, encoder: SentenceEncoder, tokens: Tokens, spans: Spans) -> "EncodedSentences":
        found, row_ids = sentences(tokens, spans)
        sizes = np.sqrt(found.last - found.first)
        shares = sizes / np.bincount(row_ids, sizes)[row_ids]
        return cls(found, row_ids, encoder.vectors(plain_texts(tokens, found, across_quotations=False)), shares)


@dataclass(frozen=True, eq=False)
class SemanticScorer(SpanScorer):
    """Terms say nothing about a language that was not in training, so there weights learned without them are used."""

    encoder_name: str
    fingerprint: Array
    language_filter: LanguageFilter  # with the languages of training alone
    linear: LinearScorer
    centre: Array  # the mean vector in training
    weights: Array  # for each dimension and output: beside the terms, and then alone
    bias_alone: Array
    runtime: str = "32-bit"  # as in training

    @cached_property
    def encoder(self) -> SentenceEncoder:
        try:
            encoder = open_encoder(locate(os.environ.get(ELSEWHERE) or self.encoder_name), self.runtime)
        except IngroupError as error:
            raise IngroupError(f"{error} If this model's encoder has moved, set {ELSEWHERE} to its folder.") from error
        own, found = self.fingerprint, encoder.fingerprint
        if own.shape != found.shape or np.linalg.norm(own - found) > 0.01 * np.linalg.norm(own):
            raise IngroupError(
                f"{encoder.place} is not the encoder that this model was trained with. Set {ELSEWHERE} to the "
                "folder of that one, or train the model again."
            )
        return encoder

    def trace(self, tokens: Tokens, spans: Spans) -> tuple[EncodedSentences, Array, Array]:
        """The sentences, what each adds to each output, and which spans are in a language that training lacked."""
        encoded = EncodedSentences.of(self.encoder, tokens, spans)
        foreign = self.language_filter.grade(tokens, spans) == UNKNOWN_LANGUAGE
        # Unlike a matrix product, this rounds the same in any batch.
        both = np.einsum("sd,hdo->hso", encoded.vectors - self.centre, self.weights, dtype=float)
        return encoded, np.where(foreign[encoded.row_ids, None], both[1], both[0]) * encoded.shares[:, None], foreign

    def score(self, tokens: Tokens, spans: Spans | None = None) -> Array:
        encoded, added, foreign = self.trace(tokens, spans or tokens.documents)
        scores = np.where(foreign[:, None], self.bias_alone, self.linear.score(tokens, spans))
        np.add.at(scores, encoded.row_ids, added)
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

    def check(self, outputs: Outputs, background: int | None) -> None:
        self.language_filter.check()
        self.linear.check(outputs, background)
        expect(self.runtime in RUNTIMES, "runtime of the encoder")
        expect_array(self.fingerprint, "fingerprint of the encoder", np.float32, None)
        expect_array(self.centre, "mean vector", np.float32, len(self.fingerprint))
        expect_array(self.weights, "weights of vectors", np.float32, 2, len(self.fingerprint), len(outputs))
        expect_array(self.bias_alone, "bias", np.float64, len(outputs))
