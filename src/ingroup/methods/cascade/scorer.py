"""A linear scorer and a head on an encoder, whose scores are mixed."""

from dataclasses import dataclass

import numpy as np

from ingroup.features.embeddings.sentences import plain_texts
from ingroup.methods.cascade.encoder import Encoder
from ingroup.methods.evidence import Evidence
from ingroup.methods.linear.scorer import LinearScorer
from ingroup.methods.scorer import Scorer
from ingroup.methods.targets import Outputs
from ingroup.methods.training_set import evenly_spaced
from ingroup.native.checks import expect, expect_array
from ingroup.native.jit import Array
from ingroup.text.short_passages import short_passages
from ingroup.text.tokens import Spans, Tokens

MOST_PASSAGES = 2  # quoted for each document
MOST_READ = 8  # passages of one document, so that a long one costs the encoder no more


@dataclass(frozen=True, eq=False)
class CascadeScorer(Scorer):
    """Both stages give margins, on the scale of an SVM's."""

    linear: LinearScorer
    encoder: Encoder
    weights: Array  # of the head: dimensions by outputs
    bias: Array
    mix: float  # the head's share of a score

    def read(self, tokens: Tokens, passages: Spans) -> Array:
        """The head's scores: passages by outputs."""
        vectors = self.encoder.vectors(plain_texts(tokens, passages))
        return np.asarray(np.einsum("pd,do->po", vectors, self.weights, dtype=float) + self.bias)  # alike in any batch

    def mixed(self, linear: Array, head: Array) -> Array:
        return (1 - self.mix) * linear + self.mix * head

    def score(self, tokens: Tokens, spans: Spans | None = None) -> Array:
        linear = self.linear.score(tokens, spans)
        passages, span_ids, shares = weighed_passages(tokens, spans or tokens.documents)
        head = np.zeros_like(linear)
        np.add.at(head, span_ids, self.read(tokens, passages) * shares[:, None])
        return self.mixed(linear, head)

    def explain(self, tokens: Tokens, outputs: Array) -> Evidence:
        """What the encoder's reading of each passage adds to the score, and what the words add besides."""
        passages, rows, shares = weighed_passages(tokens, tokens.documents)
        added = self.mix * shares * self.read(tokens, passages)[np.arange(len(rows)), outputs[rows]]
        quoted = Evidence.of(rows, tokens.start[passages.first], tokens.end[passages.last - 1], added, "passage")
        words = self.linear.explain(tokens, outputs)
        words.weight[:] *= 1 - self.mix
        return Evidence.join([quoted.strongest(MOST_PASSAGES), words])

    def describe(self, outputs: Outputs) -> str:
        return f"An encoder's reading makes {self.mix:.0%} of a score.\n{self.linear.describe(outputs)}"

    def check(self, outputs: Outputs, background: int | None) -> None:
        self.linear.check(outputs, background)
        self.encoder.check()
        expect_array(self.weights, "weights of the head", np.float32, len(self.encoder.probe), len(outputs))
        expect_array(self.bias, "bias of the head", np.float64, len(outputs))
        expect(0 < self.mix <= 1, "mix")


def weighed_passages(tokens: Tokens, spans: Spans) -> tuple[Spans, Array, Array]:
    """The passages that the encoder reads, the span of each, and its share of what is read of that span."""
    passages, span_ids = short_passages(tokens, spans)
    read = evenly_spaced(span_ids, MOST_READ)
    span_ids, sizes = span_ids[read], (passages.last - passages.first)[read]
    return passages.take(read), span_ids, sizes / np.bincount(span_ids, sizes)[span_ids]


def mean_vectors(encoder: Encoder, tokens: Tokens) -> Array:
    """The weighted mean of each document's passage vectors: (documents, dimensions)."""
    passages, row_ids, shares = weighed_passages(tokens, tokens.documents)
    means = np.zeros((len(tokens), len(encoder.probe)), np.float32)
    np.add.at(means, row_ids, encoder.vectors(plain_texts(tokens, passages)) * shares[:, None].astype(np.float32))
    return means
