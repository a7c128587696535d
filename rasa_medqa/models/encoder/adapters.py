"""Adds low-rank adapters (LoRA) to a graph, so that a second network ships as a small file."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import onnx
from onnx import numpy_helper

from .float_graph import QUANTISED

# Seven bits: with eight, sums overflow on x86 processors that lack the VNNI instructions.
LARGEST_WEIGHT = 63


def with_adapters(serialised: bytes, adapters: Mapping[str, np.ndarray]) -> bytes:
    """Return the graph with the product of `N.down` and `N.up` added to its Nth linear layer."""
    model = onnx.load_from_string(serialised)
    tables = {table.name: table for table in model.graph.initializer}
    linear_nodes = [node for node in model.graph.node if node.op_type == QUANTISED]
    for number, node in enumerate(linear_nodes):
        steps, scale = (tables[name] for name in node.input[1:3])
        down, up = (adapters[f"{number}.{part}"].astype(np.float32) for part in ("down", "up"))
        weight = numpy_helper.to_array(steps) * numpy_helper.to_array(scale) + down @ up
        new_scale = np.abs(weight).max(0) / LARGEST_WEIGHT
        new_steps = np.round(weight / new_scale).astype(np.int8)
        steps.CopyFrom(numpy_helper.from_array(new_steps, steps.name))
        scale.CopyFrom(numpy_helper.from_array(new_scale, scale.name))
    return bytes(model.SerializeToString())
