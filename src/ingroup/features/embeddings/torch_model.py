"""Any sentence-transformers model, run by that library on PyTorch, and on a GPU where there is one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ingroup.errors import require
from ingroup.native.jit import Array

GPU_BATCH_PIECES = 2048  # a CPU reads each text alone, since a batch changes how it rounds
OPTIONS = {"trust_remote_code": False, "model_kwargs": {"use_safetensors": True, "dtype": "float32"}}


class TorchModel:
    """It has the interface of `OnnxModel`."""

    def __init__(self, place: str, folder: Path) -> None:
        """Opened by its name, even an encoder that is on disk would make the Hub's client go to the network."""
        library = require("sentence_transformers", "tune")
        require("transformers", "tune").logging.disable_progress_bar()
        try:
            self.model: Any = library.SentenceTransformer(str(folder), local_files_only=True, **OPTIONS)
        except Exception:  # it raises a dozen kinds where a file is not yet on disk
            if Path(place).is_dir():
                raise
            self.model = library.SentenceTransformer(place, **OPTIONS)
        self.most_pieces = self.model.max_seq_length
        self.batch_pieces = 0 if self.model.device.type == "cpu" else GPU_BATCH_PIECES

    def pieces(self, texts: list[str]) -> list[list[int]]:
        return list(self.model.tokenizer(texts, verbose=False)["input_ids"])

    def encode(self, batches: Sequence[Sequence[tuple[str, list[int]]]]) -> list[Array]:
        options = {"batch_size": GPU_BATCH_PIECES, "show_progress_bar": False}
        return [self.model.encode([text for text, _ in batch], **options) for batch in batches]
