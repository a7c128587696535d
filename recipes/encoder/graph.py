"""Writes a BERT network and a linear head as an ONNX graph with 8-bit weights.

The graph is built by hand so that each linear layer is one node. That is ONNX Runtime's
quickest form, and `rasa_medqa.models.encoder.float_graph` can turn it back for a GPU.
"""

from __future__ import annotations

import hashlib
import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from rasa_medqa.models.encoder.pieces import PADDING, TOKENIZER

_OPSET = 17
_MICROSOFT = "com.microsoft"
# Seven bits: with eight, sums overflow on x86 processors that lack the VNNI instructions.
_LARGEST_WEIGHT = 63
_LARGEST_EMBEDDING = 127
_MASKED = -1e4


def _array(weight: torch.Tensor) -> np.ndarray:
    return np.asarray(weight.detach().float().numpy())


class _Builder:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.tables: list[onnx.TensorProto] = []

    def table(self, values: Any, dtype: Any = np.float32) -> str:
        name = f"table{len(self.tables)}"
        self.tables.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def add(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def linear(self, value: str, *layers: torch.nn.Linear) -> str:
        weight = np.concatenate([_array(layer.weight) for layer in layers]).T
        bias = np.concatenate([_array(layer.bias) for layer in layers])
        scale = np.abs(weight).max(0) / _LARGEST_WEIGHT
        quantised = self.table(np.round(weight / scale), np.int8)
        no_zero_point = ""
        inputs = value, quantised, self.table(scale), no_zero_point, self.table(bias)
        return self.add("DynamicQuantizeMatMul", *inputs, domain=_MICROSOFT)

    def normalise(self, value: str, residual: str, layer: torch.nn.LayerNorm) -> str:
        gain = self.table(_array(layer.weight))
        bias = self.table(_array(layer.bias))
        total = self.add("Add", value, residual)
        return self.add("LayerNormalization", total, gain, bias, epsilon=layer.eps)

    def embed(self, embeddings: Any) -> str:
        words = _array(embeddings.word_embeddings.weight)
        scale = np.abs(words).max(1, keepdims=True) / _LARGEST_EMBEDDING
        rows = self.add("Gather", self.table(np.round(words / scale), np.int8), "ids")
        widened = self.add("Cast", rows, to=TensorProto.FLOAT)
        vectors = self.add("Mul", widened, self.add("Gather", self.table(scale), "ids"))
        positions = _array(embeddings.position_embeddings.weight)
        positions = positions + _array(embeddings.token_type_embeddings.weight)[0]
        length = self.add("Shape", "ids", start=1)
        used = self.add("Slice", self.table(positions), self.table([0], np.int64), length)
        return self.normalise(vectors, used, embeddings.LayerNorm)

    def attend(self, value: str, mask: str, attention: Any, heads: int) -> str:
        size = attention.query.out_features // heads
        joined = self.linear(value, attention.query, attention.key, attention.value)
        split = self.add("Reshape", joined, self.table([0, 0, 3, heads, size], np.int64))
        by_head = self.add("Transpose", split, perm=[2, 0, 3, 1, 4])
        query, key, content = (
            self.add("Gather", by_head, self.table(part, np.int64)) for part in range(3)
        )
        scores = self.add("FusedMatMul", query, key, transB=1, alpha=size**-0.5, domain=_MICROSOFT)
        weights = self.add("Softmax", self.add("Add", scores, mask))
        mixed = self.add("Transpose", self.add("MatMul", weights, content), perm=[0, 2, 1, 3])
        return self.add("Reshape", mixed, self.table([0, 0, -1], np.int64))


def build_graph(transformer: Any, head: torch.nn.Linear) -> onnx.ModelProto:
    """Return a graph from `ids` to the last layer's `hidden` vectors and the `head` of each."""
    graph = _Builder()
    is_padding = graph.add("Equal", "ids", graph.table(PADDING, np.int64))
    mask = graph.add("Where", is_padding, graph.table(_MASKED), graph.table(0))
    mask = graph.add("Unsqueeze", mask, graph.table([1, 2], np.int64))
    value = graph.embed(transformer.embeddings)
    for layer in transformer.encoder.layer:
        heads = transformer.config.num_attention_heads
        mixed = graph.attend(value, mask, layer.attention.self, heads)
        output = layer.attention.output
        value = graph.normalise(graph.linear(mixed, output.dense), value, output.LayerNorm)
        inner = graph.add("Gelu", graph.linear(value, layer.intermediate.dense), domain=_MICROSOFT)
        output = layer.output
        value = graph.normalise(graph.linear(inner, output.dense), value, output.LayerNorm)
    graph.add("Identity", value, output="hidden")
    projected = graph.add("MatMul", value, graph.table(_array(head.weight).T))
    graph.add("Add", projected, graph.table(_array(head.bias)), output="head")

    inputs = [helper.make_tensor_value_info("ids", TensorProto.INT64, ["texts", "pieces"])]
    outputs = [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["texts", "pieces", width])
        for name, width in (("hidden", head.in_features), ("head", head.out_features))
    ]
    return helper.make_model(
        helper.make_graph(graph.nodes, "transformer", inputs, outputs, graph.tables),
        opset_imports=[helper.make_opsetid("", _OPSET), helper.make_opsetid(_MICROSOFT, 1)],
        ir_version=8,
    )


def write_model(
    graph: onnx.ModelProto, base: Path, out: Path, description: Mapping[str, Any]
) -> None:
    """Write a folder that `StoredNetwork` reads, with the tokenizer of `base`."""
    out.mkdir(parents=True, exist_ok=True)
    (out / "network.onnx").write_bytes(graph.SerializeToString())
    shutil.copyfile(base / TOKENIZER, out / TOKENIZER)
    digests = {
        name: hashlib.sha256((out / name).read_bytes()).hexdigest()
        for name in ("network.onnx", TOKENIZER)
    }
    (out / "model.json").write_text(json.dumps({"format": 1, "sha256": digests, **description}))
