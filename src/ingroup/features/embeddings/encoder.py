"""A pretrained sentence encoder, which remembers its vectors. No code that comes with it is ever run."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from ingroup.errors import IngroupError
from ingroup.features.embeddings.folders import local_folder
from ingroup.features.embeddings.onnx_model import OnnxModel, runs_in_onnx
from ingroup.features.embeddings.torch_model import TorchModel
from ingroup.native.jit import Array

RUNTIMES = ("8-bit", "32-bit", "pytorch")
LEAST_ROOM = 50_000  # sentences whose vectors are remembered
PROBE = "The same sentence tells one encoder from another."


@cache
def open_encoder(place: str, runtime: str) -> "SentenceEncoder":
    """Load the encoder that `locate` gave, once in each process. PyTorch runs whatever ONNX Runtime cannot."""
    try:
        folder = local_folder(place)
        model = OnnxModel(folder) if runtime != "pytorch" and runs_in_onnx(folder) else TorchModel(place, folder)
        encoder = SentenceEncoder(place, model)
        if runtime == "8-bit" and isinstance(model, OnnxModel):
            model.quantise()  # only now, since rounding would blur the fingerprint
        return encoder
    except IngroupError:
        raise
    except Exception as error:  # these libraries raise a dozen kinds
        raise IngroupError(
            f"Could not load the encoder {place}: {str(error).strip().partition(chr(10))[0]} It must be a "
            "sentence-transformers model with safetensors weights and no code of its own. A name needs the network "
            "once."
        ) from error


class SentenceEncoder:
    def __init__(self, place: str, model: OnnxModel | TorchModel) -> None:
        self.place, self.model = place, model
        self.fingerprint = self.encode([PROBE])[PROBE]
        self.room, self.lock = LEAST_ROOM, threading.Lock()
        self.remembered: OrderedDict[str, Array] = OrderedDict()

    def vectors(self, texts: Sequence[str]) -> Array:
        """A row for each text. Folds, settings and overlapping passages ask for the same ones many times."""
        with self.lock:
            if new := [text for text in dict.fromkeys(texts) if text not in self.remembered]:
                self.remembered.update(self.encode(new))
            found = np.empty((len(texts), len(self.fingerprint)), np.float32)
            for row, text in enumerate(texts):
                found[row] = self.remembered[text]
                self.remembered.move_to_end(text)
            while len(self.remembered) > self.room:
                self.remembered.popitem(last=False)
            return found

    def encode(self, texts: list[str]) -> dict[str, Array]:
        """Only texts of one length go together, since padding would make a vector depend on its batch."""
        vectors, by_length = {}, defaultdict(list)
        for text, ids in zip(texts, self.model.pieces(texts), strict=True):
            if len(ids) > self.model.most_pieces:
                vectors[text] = np.mean(list(self.encode(halves(text)).values()), axis=0)
            else:
                by_length[len(ids)].append((text, ids))
        batches = []
        for length, alike in by_length.items():
            size = 1 + self.model.batch_pieces // length
            batches += [alike[start : start + size] for start in range(0, len(alike), size)]
        for batch, found in zip(batches, self.model.encode(batches), strict=True):
            vectors.update((text, vector.copy()) for (text, _), vector in zip(batch, found, strict=True))
        return vectors


def halves(text: str) -> list[str]:
    """Split a text that is too long for the encoder: at a space, if there is one near the middle."""
    space = text.find(" ", len(text) // 2, len(text) * 3 // 4)
    middle = space if space > 0 else len(text) // 2
    return [text[:middle], text[middle:].lstrip()]
