"""Between a BERT model of transformers and the 8-bit graph that a cascade runs. Both ways need the `tune` extra.

The graph is written out here, and not traced, so that it has ONNX Runtime's fused operators and keeps the weights'
names. The bundled encoder can then be turned back into a model and tuned further, with no download.
"""

import json
from typing import Any

import numpy as np

from ingroup.errors import IngroupError, require
from ingroup.features.embeddings.encoder import locate
from ingroup.methods.cascade.encoder import MOST_PIECES, Encoder
from ingroup.native.jit import Array

ARCHITECTURES = ("bert", "roberta", "xlm-roberta")
LEVELS = 63  # seven bits: with eight, sums overflow on processors without VNNI
WORDS, POSITIONS, TYPES = (f"embeddings.{name}_embeddings.weight" for name in ("word", "position", "token_type"))
SCALE = ".scale"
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
    graph = GraphWriter(weights, config.layer_norm_eps)
    states = graph.embed()
    for layer in range(config.num_hidden_layers):
        states = graph.transform(states, f"encoder.layer.{layer}", config.num_attention_heads)
    sizes = ("vocab_size", "hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size")
    described = {name: getattr(config, name) for name in (*sizes, "layer_norm_eps", "pad_token_id")}
    described |= {"max_position_embeddings": len(weights[POSITIONS]), "type_vocab_size": 1}
    return Encoder.of(graph.finish(graph.node("ReduceMean", states, axes=[1], keepdims=0), described), tokenizer)


class GraphWriter:
    """Each method adds nodes or weights, and gives the name of its result."""

    def __init__(self, weights: dict[str, Array], epsilon: float) -> None:
        self.onnx, self.weights, self.epsilon = require("onnx", "tune"), weights, epsilon
        self.nodes: list[Any] = []
        self.tensors: list[Any] = []

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        domain, _, kind = operator.rpartition(".")
        output = f"{kind}{len(self.nodes)}"
        self.nodes.append(self.onnx.helper.make_node(kind, inputs, [output], domain=domain, **attributes))
        return output

    def tensor(self, name: str, array: Array | None = None) -> str:
        self.tensors.append(self.onnx.numpy_helper.from_array(self.weights[name] if array is None else array, name))
        return name

    def quantised(self, name: str, matrix: Array, levels: int, by_row: bool) -> tuple[str, str]:
        scales = np.abs(matrix).max(axis=int(by_row), keepdims=by_row).clip(1e-9) / np.float32(levels)
        return self.tensor(name, np.rint(matrix / scales).astype(np.int8)), self.tensor(name + SCALE, scales)

    def embed(self) -> str:
        table, scales = self.quantised(WORDS, self.weights[WORDS], 127, by_row=True)
        rows = self.node("Cast", self.node("Gather", table, "ids"), to=self.onnx.TensorProto.FLOAT)
        words = self.node("Mul", rows, self.node("Gather", scales, "ids"))
        zero, length = self.tensor("zero", np.zeros(1, np.int64)), self.node("Shape", "ids", start=1)
        positions = self.node("Slice", self.tensor(POSITIONS), zero, length)
        return self.normalise(words, self.node("Unsqueeze", positions, zero), "embeddings")

    def dense(self, states: str, name: str) -> str:
        matrix = self.quantised(f"{name}.weight", self.weights[f"{name}.weight"].T, LEVELS, by_row=False)
        return self.node("com.microsoft.DynamicQuantizeMatMul", states, *matrix, "", self.tensor(f"{name}.bias"))

    def normalise(self, states: str, residual: str, name: str) -> str:
        scale, bias = (self.tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.node("LayerNormalization", self.node("Add", states, residual), scale, bias, epsilon=self.epsilon)

    def transform(self, states: str, name: str, heads: int) -> str:
        projected = (self.dense(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        attended = self.node("com.microsoft.MultiHeadAttention", *projected, num_heads=heads)
        mixed = self.dense(attended, f"{name}.attention.output.dense")
        states = self.normalise(mixed, states, f"{name}.attention.output")
        widened = self.node("com.microsoft.Gelu", self.dense(states, f"{name}.intermediate.dense"))
        return self.normalise(self.dense(widened, f"{name}.output.dense"), states, f"{name}.output")

    def finish(self, output: str, config: dict[str, Any]) -> bytes:
        helper, types = self.onnx.helper, self.onnx.TensorProto
        ids = helper.make_tensor_value_info("ids", types.INT64, [1, "pieces"])
        vector = helper.make_tensor_value_info(output, types.FLOAT, [1, config["hidden_size"]])
        graph = helper.make_graph(self.nodes, "encoder", [ids], [vector], self.tensors)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=8, doc_string=json.dumps(config))
        return bytes(model.SerializeToString())
