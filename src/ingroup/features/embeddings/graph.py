"""A BERT model as an ONNX graph. It is written out, not traced, so it has fused operators and needs no PyTorch."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ingroup.native.jit import Array

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

LEVELS = 63  # seven bits: with eight, sums overflow on processors without VNNI
WORDS, POSITIONS, TYPES = (f"embeddings.{name}_embeddings.weight" for name in ("word", "position", "token_type"))
SCALE = ".scale"


def open_session(graph: bytes, weights: Mapping[str, Array] | None = None) -> "InferenceSession":
    """`weights` are those that the graph only names. The session takes its own copy of them."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # the caller shares out the cores
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # it is written fused
    options.log_severity_level = 4
    if weights:
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in weights.values()]
        options.add_external_initializers(list(weights), values)
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"], enable_fallback=0)


class GraphWriter:
    """Each method adds nodes or tensors, and gives the name of its result. `weights` have the names of transformers."""

    def __init__(self, weights: Mapping[str, Array], config: Mapping[str, Any]) -> None:
        import onnx

        self.onnx, self.weights, self.config = onnx, weights, config
        self.nodes: list[Any] = []
        self.tensors: dict[str, Array] = {}

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        domain, _, kind = operator.rpartition(".")
        output = f"{kind}{len(self.nodes)}"
        self.nodes.append(self.onnx.helper.make_node(kind, inputs, [output], domain=domain, **attributes))
        return output

    def tensor(self, name: str, array: Any = None) -> str:
        self.tensors[name] = np.asarray(self.weights[name] if array is None else array, order="C")
        return name

    def quantised(self, name: str, matrix: Array, levels: int = LEVELS, by_row: bool = False) -> tuple[str, str]:
        scales = np.abs(matrix).max(axis=int(by_row), keepdims=by_row).clip(1e-9) / np.float32(levels)
        return self.tensor(name, np.rint(matrix / scales).astype(np.int8)), self.tensor(name + SCALE, scales)

    def dense(self, states: str, name: str) -> str:
        product = self.node("com.microsoft.FusedMatMul", states, self.tensor(f"{name}.weight"), transB=1)
        return self.node("Add", product, self.tensor(f"{name}.bias"))

    def normalise(self, states: str, residual: str, name: str) -> str:
        scale, bias = (self.tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        total = self.node("Add", states, residual)
        return self.node("LayerNormalization", total, scale, bias, epsilon=self.config["layer_norm_eps"])

    def layer(self, states: str, name: str, attention_bias: str) -> str:
        inputs = [self.dense(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        inputs += ["", "", attention_bias] if attention_bias else []
        attended = self.node("com.microsoft.MultiHeadAttention", *inputs, num_heads=self.config["num_attention_heads"])
        mixed = self.dense(attended, f"{name}.attention.output.dense")
        states = self.normalise(mixed, states, f"{name}.attention.output")
        widened = self.node("com.microsoft.Gelu", self.dense(states, f"{name}.intermediate.dense"))
        return self.normalise(self.dense(widened, f"{name}.output.dense"), states, f"{name}.output")

    def transform(self, words: str, positions: str, attention_bias: str = "") -> str:
        """From the vectors of a text's pieces and of their positions to the last layer's states."""
        states = self.normalise(words, positions, "embeddings")
        for number in range(self.config["num_hidden_layers"]):
            states = self.layer(states, f"encoder.layer.{number}", attention_bias)
        return states

    def finish(self, inputs: Mapping[str, type], output: str, outside: Sequence[str] = (), note: str = "") -> bytes:
        """`inputs` are names and their NumPy types. The tensors `outside` are left for `open_session` to supply."""
        helper = self.onnx.helper
        *sources, result = (
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), None)
            for name, kind in (*inputs.items(), (output, np.float32))
        )
        tensors = [self.stored(name, name in outside) for name in self.tensors]
        graph = helper.make_graph(self.nodes, "encoder", sources, [result], tensors)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=8, doc_string=note)
        return bytes(model.SerializeToString())

    def stored(self, name: str, outside: bool) -> Any:
        array, proto = self.tensors[name], self.onnx.TensorProto
        if not outside:
            return self.onnx.numpy_helper.from_array(array, name)
        kind, place = self.onnx.helper.np_dtype_to_tensor_dtype(array.dtype), [{"key": "location", "value": name}]
        return proto(name=name, dims=array.shape, data_type=kind, data_location=proto.EXTERNAL, external_data=place)


class QuantisingWriter(GraphWriter):
    """Multiplies in 8 bits. Each piece of a text has its own scale, so that the rest of its batch cannot change it."""

    def __init__(self, weights: Mapping[str, Array], config: Mapping[str, Any]) -> None:
        super().__init__(weights, config)
        self.one, self.zero_point = self.tensor("one", np.float32(1)), self.tensor("zero_point", np.uint8(128))
        self.rounded: dict[str, tuple[str, str]] = {}  # query, key and value have one input

    def dense(self, states: str, name: str) -> str:
        if states not in self.rounded:
            largest = self.node("ReduceMax", self.node("Abs", states), axes=[-1])
            step = self.node("Div", largest, self.tensor("levels", np.float32(127)))
            levels = self.node("QuantizeLinear", self.node("Div", states, step), self.one, self.zero_point)
            self.rounded[states] = levels, step
        levels, step = self.rounded[states]
        matrix, scales = self.quantised(f"{name}.weight", self.weights[f"{name}.weight"].T)
        product = self.node("com.microsoft.MatMulIntegerToFloat", levels, matrix, self.one, scales, self.zero_point)
        return self.node("Add", self.node("Mul", product, step), self.tensor(f"{name}.bias"))
