"""A sentence-transformers model of the BERT family, read from its folder and run by ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ingroup.errors import require
from ingroup.features.embeddings import folders
from ingroup.features.embeddings.folders import read_json
from ingroup.features.embeddings.graph import POSITIONS, TYPES, WORDS, GraphWriter, QuantisingWriter, open_session
from ingroup.native.jit import Array
from ingroup.threads import in_threads

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

ARCHITECTURES = ("bert", "roberta", "xlm-roberta", "mpnet")
PIPELINES: tuple[list[str], ...] = ([], ["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
POOLINGS = {"mean": "mean", "cls": "cls", "pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}
DISTANCES = "encoder.relative_attention_bias.weight"  # MPNet's, for each range of distances and each head
MPNET_NAMES = {
    ".attn.q.": ".self.query.",
    ".attn.k.": ".self.key.",
    ".attn.v.": ".self.value.",
    ".attn.o.": ".output.dense.",
    ".attention.LayerNorm.": ".attention.output.LayerNorm.",
}


def pooling_of(folder: Path) -> str | None:
    """How the pieces' states become one vector, if it is a way that is known here. It has been stored in two forms."""
    config = read_json(folder / folders.POOLING)
    modes = [key for key, value in config.items() if key.startswith("pooling_mode_") and value]
    return POOLINGS.get(str(config.get("pooling_mode") or "+".join(modes) or "mean"))


def steps_of(folder: Path) -> list[str]:
    """A module from outside the library keeps its full name."""
    kinds = [module["type"] for module in read_json(folder / folders.MODULES)]
    return [kind.rpartition(".")[2] if kind.startswith("sentence_transformers.") else kind for kind in kinds]


def runs_in_onnx(folder: Path) -> bool:
    """Whether `OnnxModel` computes all that sentence-transformers would."""
    if not all((folder / name).is_file() for name in (folders.TOKENIZER, folders.WEIGHTS)):
        return False
    config, options = read_json(folder / folders.CONFIG), read_json(folder / folders.OPTIONS)
    paths = [module["path"] for module in read_json(folder / folders.MODULES)]
    with require("safetensors", "semantic").safe_open(folder / folders.WEIGHTS, "numpy") as file:
        usual_names = {WORDS, "embeddings.LayerNorm.weight"} <= set(file.keys())
    return (
        usual_names
        and config.get("model_type") in ARCHITECTURES
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not any(config.get(key) for key in ("auto_map", "is_decoder"))
        and steps_of(folder) in PIPELINES
        and paths[:2] in ([], ["", "1_Pooling"])
        and pooling_of(folder) is not None
        and not any(options.get(key) for key in ("processing_kwargs", "tokenizer_args", "config_args"))
        and not read_json(folder / folders.PROMPTS).get("default_prompt_name")
    )


class OnnxModel:
    """Runs an encoder. Its word vectors, which are most of it, stay in their file, where all processes share them."""

    batch_pieces = 256

    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        require("onnx", "semantic")  # which also teaches NumPy bfloat16
        self.file = require("safetensors", "semantic").safe_open(folder / folders.WEIGHTS, "numpy")
        self.config = {"layer_norm_eps": 1e-12} | read_json(folder / folders.CONFIG)
        self.pooling, self.normalises = pooling_of(folder), "Normalize" in steps_of(folder)
        self.tokenizer = Tokenizer.from_file(str(folder / folders.TOKENIZER))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        weights = self.read_weights()
        first = 0 if self.config["model_type"] == "bert" else self.config["pad_token_id"] + 1
        self.positions = weights[POSITIONS][first:] + (weights[TYPES][0] if TYPES in weights else 0)
        self.distances = weights.get(DISTANCES)
        stated = read_json(folder / folders.OPTIONS).get("max_seq_length")
        stated = stated or read_json(folder / folders.TOKENIZER_CONFIG).get("model_max_length")
        self.most_pieces = int(min(stated or np.inf, len(self.positions)))
        self.session = self.open_session(GraphWriter(weights, self.config))

    def quantise(self) -> None:
        del self.session
        self.session = self.open_session(QuantisingWriter(self.read_weights(), self.config))

    def read_weights(self) -> dict[str, Array]:
        weights = {}
        for stored in set(self.file.keys()) - {WORDS}:
            name = stored
            for own, usual in MPNET_NAMES.items():
                name = name.replace(own, usual)
            weights[name] = self.file.get_tensor(stored).astype(np.float32, copy=False)
        return weights

    def open_session(self, writer: GraphWriter) -> "InferenceSession":
        inputs = ["words", "positions"] if self.distances is None else ["words", "positions", "attention_bias"]
        states = writer.transform(*inputs)
        matrices = {name: array for name, array in writer.tensors.items() if array.ndim == 2}
        return open_session(writer.finish(dict.fromkeys(inputs, np.float32), states, list(matrices)), matrices)

    def pieces(self, texts: list[str]) -> list[list[int]]:
        return [self.tokenizer.encode(text).ids for text in texts]

    def encode(self, batches: Sequence[Sequence[tuple[str, list[int]]]]) -> list[Array]:
        """For each batch of texts and their pieces, which are equal in number: texts by dimensions."""
        return in_threads(self.run, [np.array([ids for _, ids in batch]) for batch in batches])

    def run(self, ids: Array) -> Array:
        table, (used, rows) = self.file.get_slice(WORDS), np.unique(ids, return_inverse=True)
        words = np.array([table[piece] for piece in used.tolist()], np.float32)[rows]
        inputs = {"words": words, "positions": self.positions[: ids.shape[1]]}
        if self.distances is not None:
            inputs["attention_bias"] = attention_bias(self.distances, ids.shape[1])
        states = self.session.run(None, inputs)[0]
        vectors: Array = states.mean(axis=1) if self.pooling == "mean" else states[:, 0]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12) if self.normalises else vectors


def attention_bias(distances: Array, length: int) -> Any:
    """(1, heads, length, length). Each way there are 16 ranges: one for each distance under 8, then ever wider."""
    ahead = np.arange(length) - np.arange(length)[:, None]
    ranges = np.digitize(np.abs(ahead), [1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 23, 32, 46, 64, 91]) + 16 * (ahead > 0)
    return np.ascontiguousarray(distances[ranges].transpose(2, 0, 1)[None])
