"""Builds ResNet-50's ONNX graph from its published weights. It runs as a process of its own."""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np
import onnx
import safetensors.numpy
from onnx import helper, numpy_helper

from rasa_medqa.files.atomic import replacing

# The bottleneck blocks in each of ResNet-50's stages.
_BLOCKS = (3, 4, 6, 3)
# What its batch normalisation was trained with.
_EPSILON = 1e-5


class _Builder:
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.tables: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str, **attributes: object) -> str:
        """Add a node, and return the name of its output."""
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def convolve(self, source: str, name: str, stride: int = 1) -> str:
        """Add a convolution with its batch normalisation folded in."""
        gain, shift, mean, variance = (
            self.weights[f"{name}.normalization.{part}"]
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        scale = gain / np.sqrt(variance + _EPSILON)
        kernel = self.weights[f"{name}.convolution.weight"] * scale[:, None, None, None]
        self.tables += [
            numpy_helper.from_array(kernel, f"{name}.kernel"),
            numpy_helper.from_array(shift - mean * scale, f"{name}.bias"),
        ]
        inputs = source, f"{name}.kernel", f"{name}.bias"
        padding = kernel.shape[2] // 2
        return self.add("Conv", *inputs, strides=[stride] * 2, pads=[padding] * 4)

    def bottleneck(self, source: str, name: str, stride: int, *, projects: bool) -> str:
        path = self.add("Relu", self.convolve(source, f"{name}.layer.0"))
        path = self.add("Relu", self.convolve(path, f"{name}.layer.1", stride))
        shortcut = self.convolve(source, f"{name}.shortcut", stride) if projects else source
        return self.add("Relu", self.add("Add", self.convolve(path, f"{name}.layer.2"), shortcut))


def convert(weights: Path, target: Path) -> None:
    """Write the network up to its last convolution."""
    builder = _Builder(safetensors.numpy.load_file(weights))
    grid = builder.add("Relu", builder.convolve("image", "resnet.embedder.embedder", stride=2))
    grid = builder.add("MaxPool", grid, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, blocks in enumerate(_BLOCKS):
        for block in range(blocks):
            name = f"resnet.encoder.stages.{stage}.layers.{block}"
            # Every stage but the first begins by halving the grid.
            stride = 2 if stage > 0 and block == 0 else 1
            grid = builder.bottleneck(grid, name, stride, projects=block == 0)
    graph = helper.make_graph(
        builder.nodes,
        "resnet-50",
        [helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, [1, 3, 224, 224])],
        [helper.make_tensor_value_info(grid, onnx.TensorProto.FLOAT, [1, 2048, 7, 7])],
        builder.tables,
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    with replacing(target) as draft:
        draft.write_bytes(model.SerializeToString())


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
