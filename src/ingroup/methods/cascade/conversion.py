"""Between a BERT model of transformers and the 8-bit graph that a cascade runs. Both ways need the `tune` extra.

The graph keeps the weights' names, so the bundled encoder can be tuned further with no download.
"""

import json
from typing import Any

import numpy as np

from ingroup.errors import IngroupError, require
from ingroup.features.embeddings.folders import locate
from ingroup.features.embeddings.graph import POSITIONS, SCALE, TYPES, WORDS, GraphWriter
from ingroup.methods.cascade.encoder import MOST_PIECES, Encoder

ARCHITECTURES = ("bert", "roberta", "xlm-roberta")
OPTIONS = {"add_pooling_layer": False, "attn_implementation": "eager"}  # which trains twice as fast on a CPU


def open_pretrained(name: str) -> tuple[Any, Any]:
    """The model and the tokenizer in a folder or on the Hugging Face Hub. No code of their own is run."""
    transformers, place = require("transformers", "tune"), locate(name)
    require("torch", "tune")
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    try:
        config = transformers.AutoConfig.from_pretrained(place, trust_remote_code=False)
        if config.model_type not in ARCHITECTURES or config.hidden_act != "gelu":
            raise ValueError(f"It is a {config.model_type} model.")
        model = transformers.AutoModel.from_pretrained(place, use_safetensors=True, dtype="float32", **OPTIONS)
        tokenizer = transformers.AutoTokenizer.from_pretrained(place, trust_remote_code=False).backend_tokenizer
        tokenizer.no_padding()
        return model, tokenizer
    except (OSError, ValueError) as error:
        raise IngroupError(
            f"Could not load the encoder {place}: {str(error).strip().splitlines()[0]} It must be a BERT, RoBERTa or "
            "XLM-RoBERTa model with safetensors weights. A name needs the network."
        ) from error


def to_transformers(encoder: Encoder) -> Any:
    torch, transformers, onnx = (require(name, "tune") for name in ("torch", "transformers", "onnx"))
    stored = onnx.load_from_string(encoder.graph.tobytes())
    arrays = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in stored.graph.initializer}
    for name in [name for name in arrays if name + SCALE in arrays]:
        arrays[name] = arrays[name] * arrays.pop(name + SCALE)
        arrays[name] = arrays[name] if name == WORDS else arrays[name].T
    arrays[TYPES] = np.zeros_like(arrays[POSITIONS][:1])
    model = transformers.AutoModel.from_config(transformers.BertConfig(**json.loads(stored.doc_string)), **OPTIONS)
    model.load_state_dict({name: torch.tensor(arrays[name]) for name in model.state_dict()})
    return model


def to_encoder(model: Any, tokenizer: Any) -> Encoder:
    config, weights = model.config, {name: tensor.numpy() for name, tensor in model.state_dict().items()}
    first = 0 if config.model_type == "bert" else config.pad_token_id + 1
    weights[POSITIONS] = weights[POSITIONS][first : first + MOST_PIECES] + weights[TYPES][0]
    sizes = ("vocab_size", "hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size")
    described = {name: getattr(config, name) for name in (*sizes, "layer_norm_eps", "pad_token_id")}
    described |= {"max_position_embeddings": len(weights[POSITIONS]), "type_vocab_size": 1}
    require("onnx", "tune")
    return Encoder.of(WholeModelWriter(weights, described).write(), tokenizer)


class WholeModelWriter(GraphWriter):
    """From one text's token ids to their mean vector, with every weight inside the graph."""

    def write(self) -> bytes:
        table, scales = self.quantised(WORDS, self.weights[WORDS], 127, by_row=True)
        rows = self.node("Cast", self.node("Gather", table, "ids"), to=self.onnx.TensorProto.FLOAT)
        words = self.node("Mul", rows, self.node("Gather", scales, "ids"))
        zero, length = self.tensor("zero", np.zeros(1, np.int64)), self.node("Shape", "ids", start=1)
        states = self.transform(words, self.node("Slice", self.tensor(POSITIONS), zero, length))
        mean = self.node("ReduceMean", states, axes=[1], keepdims=0)
        return self.finish({"ids": np.int64}, mean, note=json.dumps(self.config))

    def dense(self, states: str, name: str) -> str:
        """One scale for the whole text, which is quickest where texts are read one by one."""
        matrix = self.quantised(f"{name}.weight", self.weights[f"{name}.weight"].T)
        return self.node("com.microsoft.DynamicQuantizeMatMul", states, *matrix, "", self.tensor(f"{name}.bias"))
