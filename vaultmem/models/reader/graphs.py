"""A transformer's weights as an ONNX graph, made on the user's machine, so that neither torch nor a graph is shipped.

Its input is the tokens' embeddings, which are looked up outside it, and its output is their last hidden states.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from vaultmem.arrays import Array
from vaultmem.models.reader.inputs import MOST_TOKENS

_BLOCK = 128  # weights that share one scale
_MICROSOFT = "com.microsoft"

Weights = Mapping[str, Array]


class _Graph:
    def __init__(self, weights: Weights, heads: int, epsilon: float) -> None:
        self.weights = weights
        self.heads = heads
        self.width = len(weights["embeddings.LayerNorm.bias"])
        self._epsilon = epsilon
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    @property
    def layers(self) -> list[str]:
        count = len({name.split(".")[2] for name in self.weights if name.startswith("encoder.layer.")})
        return [f"encoder.layer.{number}" for number in range(count)]

    def node(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def linear(self, hidden: str, name: str, factor: float = 1) -> str:
        """With weights of one byte each."""
        weight = self.weights[f"{name}.weight"] * factor
        outputs, inputs = weight.shape
        blocks = weight.reshape(outputs, inputs // _BLOCK, _BLOCK)
        scales = np.maximum(abs(blocks).max(axis=2), 1e-12) / 127
        packed = (np.rint(blocks / scales[:, :, None]) + 128).astype(np.uint8)
        bias = self.weights[f"{name}.bias"] * factor
        shape = {"K": inputs, "N": outputs, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        return self.node("MatMulNBits", hidden, packed, scales, "", "", bias, domain=_MICROSOFT, **shape)

    def norm(self, hidden: str, name: str) -> str:
        scale, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.node("LayerNormalization", hidden, scale, bias, epsilon=self._epsilon)

    def by_head(self, hidden: str, order: tuple[int, ...] = (0, 2, 1, 3)) -> str:
        split = self.node("Reshape", hidden, np.array([0, 0, self.heads, -1]))
        return self.node("Transpose", split, perm=order)

    def rest_of_layer(self, hidden: str, scores: str, values: str, layer: str) -> str:
        """All that follows the attention scores, which is the same in both models."""
        attention = self.node("Softmax", self.node("Add", scores, "padding"), axis=-1)
        attended = self.node("Transpose", self.node("MatMul", attention, values), perm=(0, 2, 1, 3))
        attended = self.node("Reshape", attended, np.array([0, 0, -1]))
        attended = self.linear(attended, f"{layer}.attention.output.dense")
        hidden = self.norm(self.node("Add", hidden, attended), f"{layer}.attention.output.LayerNorm")
        wide = self.node("Gelu", self.linear(hidden, f"{layer}.intermediate.dense"), domain=_MICROSOFT)
        narrow = self.linear(wide, f"{layer}.output.dense")
        return self.norm(self.node("Add", hidden, narrow), f"{layer}.output.LayerNorm")

    def save(self, output: str, index_inputs: list[str], file: Path) -> None:
        inputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("embeddings", "padding")]
        inputs += [helper.make_tensor_value_info(name, TensorProto.INT64, None) for name in index_inputs]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, file.stem, inputs, outputs, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_MICROSOFT, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=8)
        onnx.save(model, file, save_as_external_data=True, location=f"{file.stem}.weights")

    def _constant(self, value: Array) -> str:
        name = f"c{len(self._constants)}"
        value = value.astype(np.float32) if value.dtype.kind == "f" else value
        self._constants.append(numpy_helper.from_array(value, name))
        return name


def save_bert(weights: Weights, heads: int, epsilon: float, file: Path) -> None:
    """Its embeddings already hold the tokens' places."""
    graph = _Graph(weights, heads, epsilon)
    hidden = graph.norm("embeddings", "embeddings.LayerNorm")
    for layer in graph.layers:
        attention = f"{layer}.attention.self"
        queries = graph.by_head(graph.linear(hidden, f"{attention}.query", (graph.width / heads) ** -0.5))
        keys = graph.by_head(graph.linear(hidden, f"{attention}.key"), (0, 2, 3, 1))
        values = graph.by_head(graph.linear(hidden, f"{attention}.value"))
        hidden = graph.rest_of_layer(hidden, graph.node("MatMul", queries, keys), values, layer)
    graph.save(hidden, [], file)


def save_deberta(weights: Weights, heads: int, epsilon: float, file: Path) -> None:
    """Its attention also scores each token against its distance from the other.

    The input `distances` lists those that occur, from the least. `from_query` and `from_key` say, for each pair of
    tokens, which of them applies.
    """
    graph = _Graph(weights, heads, epsilon)
    factor = (3 * graph.width / heads) ** -0.5
    distances = _distance_embeddings(weights, epsilon)

    def by_distance(tokens: str, name: str, factor: float, which: str) -> str:
        projected = (distances @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]) * factor
        table = graph.node("Gather", projected.reshape(len(distances), heads, -1), "distances")
        scores = graph.node("MatMul", tokens, graph.node("Transpose", table, perm=(1, 2, 0)))
        return graph.node("GatherElements", scores, which, axis=-1)

    hidden = graph.norm("embeddings", "embeddings.LayerNorm")
    for layer in graph.layers:
        attention = f"{layer}.attention.self"
        queries = graph.by_head(graph.linear(hidden, f"{attention}.query_proj", factor))
        keys = graph.by_head(graph.linear(hidden, f"{attention}.key_proj"))
        values = graph.by_head(graph.linear(hidden, f"{attention}.value_proj"))
        scores = graph.node("FusedMatMul", queries, keys, transB=1, domain=_MICROSOFT)
        of_queries = by_distance(queries, f"{attention}.key_proj", 1, "from_query")
        of_keys = by_distance(keys, f"{attention}.query_proj", factor, "from_key")
        scores = graph.node("Sum", scores, of_queries, graph.node("Transpose", of_keys, perm=(0, 1, 3, 2)))
        hidden = graph.rest_of_layer(hidden, scores, values, layer)
    graph.save(hidden, ["distances", "from_query", "from_key"], file)


def _distance_embeddings(weights: Weights, epsilon: float) -> Array:
    """One row for each distance from 1 - MOST_TOKENS to MOST_TOKENS - 1."""
    table = weights["encoder.rel_embeddings.weight"]
    middle = len(table) // 2
    rows = table[middle - MOST_TOKENS + 1 : middle + MOST_TOKENS]
    normal = (rows - rows.mean(axis=1, keepdims=True)) / np.sqrt(rows.var(axis=1, keepdims=True) + epsilon)
    embeddings: Array = normal * weights["encoder.LayerNorm.weight"] + weights["encoder.LayerNorm.bias"]
    return embeddings
