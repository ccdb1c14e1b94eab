"""The encoder as a model file holds it: an 8-bit ONNX graph and its tokenizer. Running it needs no PyTorch."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from ingroup.errors import IngroupError
from ingroup.features.embeddings.graph import open_session
from ingroup.native.checks import expect_array
from ingroup.native.jit import Array
from ingroup.threads import in_threads

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

MOST_PIECES = 128  # that are read at once
PROBE = "the same sentence tells a sound encoder from a damaged one."
PROBE_TOLERANCE = 0.2  # processors round differently, and 8-bit activations magnify it
REMEMBERED: ContextVar[dict[tuple["Encoder", str], Array]] = ContextVar("remembered")


@contextmanager
def remembering() -> Iterator[None]:
    """For training: within this, texts are encoded on every core, and none twice, however many folds ask for it."""
    token = REMEMBERED.set(REMEMBERED.get({}))
    try:
        yield
    finally:
        REMEMBERED.reset(token)


@dataclass(frozen=True, eq=False)
class Encoder:
    graph: Array  # bytes of ONNX, from a text's token ids to their mean vector
    vocabulary: Array  # bytes of the tokenizer's JSON, compressed
    probe: Array  # the vector of PROBE

    @classmethod
    def of(cls, graph: bytes, tokenizer: "Tokenizer") -> "Encoder":
        arrays = np.frombuffer(graph, np.uint8), np.frombuffer(zlib.compress(tokenizer.to_str().encode()), np.uint8)
        unchecked = cls(*arrays, np.zeros(0))
        return cls(*arrays, encode(open_session(graph), unchecked.tokenizer, PROBE))

    @cached_property
    def tokenizer(self) -> "Tokenizer":
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_buffer(zlib.decompress(self.vocabulary.data))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MOST_PIECES)
        return tokenizer

    @cached_property
    def session(self) -> "InferenceSession":
        """Opened, and checked, when a passage first needs it."""
        try:
            session = open_session(self.graph.tobytes())
            drift = np.linalg.norm(encode(session, self.tokenizer, PROBE) - self.probe)
        except Exception as error:  # both libraries raise plain exceptions
            raise IngroupError(f"The model's encoder cannot be run: {error} Copy the model again.") from error
        if not drift < PROBE_TOLERANCE * np.linalg.norm(self.probe):
            raise IngroupError("The model's encoder does not read as it did in training. Copy the model again.")
        return session

    def vectors(self, texts: Sequence[str]) -> Array:
        """Texts by dimensions. Each is read alone, since the scale of 8-bit activations comes from the whole input."""
        known, threads = REMEMBERED.get({}), 1 if REMEMBERED.get(None) is None else None
        if new := [text for text in dict.fromkeys(texts) if (self, text) not in known]:
            vectors = in_threads(partial(encode, self.session, self.tokenizer), new, threads)
            known.update(((self, text), vector) for text, vector in zip(new, vectors, strict=True))
        return np.array([known[self, text] for text in texts], np.float32).reshape(len(texts), len(self.probe))

    def check(self) -> None:
        for array, what in ((self.graph, "the encoder"), (self.vocabulary, "the tokenizer")):
            expect_array(array, what, np.uint8, None)
        expect_array(self.probe, "the encoder's probe", np.float32, None)


def encode(session: "InferenceSession", tokenizer: "Tokenizer", text: str) -> Array:
    """A text that is too long is read in windows, so that nothing can hide behind a run of nonsense."""
    first = tokenizer.encode(text)
    windows = [np.array([window.ids], np.int64) for window in (first, *first.overflowing)]
    vectors = [session.run(None, {"ids": ids})[0][0] * np.float32(ids.size) for ids in windows]
    return np.asarray(sum(vectors) / np.float32(sum(ids.size for ids in windows)))
