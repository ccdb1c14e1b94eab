"""A pretrained sentence encoder, by its name on the Hugging Face Hub or its folder. No code of its own is ever run."""

import re
import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import cache
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from ingroup.errors import IngroupError, require
from ingroup.native.jit import Array
from ingroup.text.languages import languages

HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
SHORT_NAME = re.compile(r"(all|paraphrase(-multilingual)?)-(MiniLM-L6|MiniLM-L12|mpnet-base)-v2")
LEAST_ROOM = 50_000  # sentences whose vectors are remembered
BATCH = 64
LEAST_PIECES = 24  # of words in a batch: a smaller matrix is multiplied in another order, and rounds differently


def locate(name: str) -> str:
    """A folder's full path, or a name on the Hub. What looks like a path is never tried as a name."""
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        return str(folder.resolve())
    if SHORT_NAME.fullmatch(name):
        return f"sentence-transformers/{name}"
    if HUB_NAME.fullmatch(name) and not folder.parent.exists():
        return name
    raise IngroupError(
        f"There is no encoder folder {name!r}. Check the path, or give a name on the Hugging Face Hub as OWNER/NAME."
    )


@cache
def open_encoder(place: str) -> "SentenceEncoder":
    """One for each process, from what `locate` gives. The network is used only for a name that is not yet on disk."""
    library = require("sentence_transformers", "semantic")
    require("transformers", "semantic").logging.disable_progress_bar()
    options = {"trust_remote_code": False, "model_kwargs": {"use_safetensors": True, "dtype": "float32"}}
    for offline in (True,) if Path(place).is_dir() else (True, False):
        try:
            return SentenceEncoder(place, library.SentenceTransformer(place, local_files_only=offline, **options))
        except Exception as error:  # these libraries raise a dozen kinds
            cause = error
    raise IngroupError(
        f"Could not load the encoder {place}: {str(cause).strip().partition(chr(10))[0]} It must be a "
        "sentence-transformers model with safetensors weights and no code of its own. A name needs the network once."
    ) from cause


class SentenceEncoder:
    def __init__(self, place: str, model: Any) -> None:
        self.place, self.model = place, model
        self.room, self.lock = LEAST_ROOM, threading.Lock()
        self.remembered: OrderedDict[str, Array] = OrderedDict()
        self.fingerprint = self.encode(["The same sentence tells one encoder from another."])[0]

    def vectors(self, texts: Sequence[str]) -> Array:
        """A row for each text. Folds, settings and overlapping passages ask for the same ones many times."""
        with self.lock:
            new = [text for text in dict.fromkeys(texts) if text not in self.remembered]
            self.remembered.update(zip(new, self.encode(new), strict=True))
            found = np.empty((len(texts), len(self.fingerprint)), np.float32)
            for row, text in enumerate(texts):
                found[row] = self.remembered[text]
                self.remembered.move_to_end(text)
            while len(self.remembered) > self.room:
                self.remembered.popitem(last=False)
            return found

    def encode(self, texts: list[str]) -> list[Array]:
        """Only texts of one length go together, since padding would make a vector depend on its batch."""
        pieces = self.model.tokenizer(texts, verbose=False)["input_ids"] if texts else []
        lengths = np.array([len(ids) for ids in pieces])
        vectors: dict[int, Array] = {}
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for rows in np.array_split(alike, ceil(len(alike) / BATCH)):
                vectors.update(zip(rows.tolist(), self.encode_alike([texts[row] for row in rows], length), strict=True))
        return [vectors[row] for row in range(len(texts))]

    def encode_alike(self, texts: list[str], length: int) -> list[Array]:
        if length > self.model.max_seq_length:
            return [np.mean(self.encode(halves(text)), axis=0) for text in texts]
        batch = texts * ceil(LEAST_PIECES / (length * len(texts)))
        found = self.model.encode(batch, batch_size=len(batch), show_progress_bar=False)
        return [vector.copy() for vector in found[: len(texts)]]

    def languages(self) -> list[str]:
        """Those that its model card lists and that ingroup can recognise."""
        from huggingface_hub import metadata_load, try_to_load_from_cache

        local = Path(self.place, "README.md")
        card = local if local.parent.is_dir() else try_to_load_from_cache(self.place, "README.md")
        metadata = (metadata_load(card) if isinstance(card, str | Path) and Path(card).is_file() else None) or {}
        tags = [np.ravel(metadata.get(key) or []).tolist() for key in ("language", "language_bcp47")]
        listed = {str(tag).partition("-")[0] for tag in tags[0] + tags[1]}
        return [code for code in languages() if code in listed or (code == "no" and "nb" in listed)]


def halves(text: str) -> list[str]:
    """Of a text that the encoder would cut short: at a space, if there is one near the middle."""
    space = text.find(" ", len(text) // 2, len(text) * 3 // 4)
    middle = space if space > 0 else len(text) // 2
    return [text[:middle], text[middle:].lstrip()]
