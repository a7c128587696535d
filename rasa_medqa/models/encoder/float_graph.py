"""Turns a graph's 8-bit linear layers into float ones, because only the CPU can run the former."""

from __future__ import annotations

import numpy as np
import onnx
from onnx import helper, numpy_helper

_QUANTISED = "DynamicQuantizeMatMul"


def with_float_weights(serialised: bytes) -> bytes:
    """Return the same network, with a MatMul and an Add for each quantised layer."""
    model = onnx.load_from_string(serialised)
    tables = {table.name: table for table in model.graph.initializer}
    nodes = []
    for node in model.graph.node:
        if node.op_type != _QUANTISED:
            nodes.append(node)
            continue
        value, weight, scale, _, bias = node.input
        steps = numpy_helper.to_array(tables[weight]).astype(np.float32)
        widened = steps * numpy_helper.to_array(tables.pop(scale))
        tables[weight] = numpy_helper.from_array(widened, weight)
        product = f"{node.output[0]}/product"
        nodes.append(helper.make_node("MatMul", [value, weight], [product]))
        nodes.append(helper.make_node("Add", [product, bias], node.output))
    graph = model.graph
    rebuilt = helper.make_graph(nodes, graph.name, graph.input, graph.output, list(tables.values()))
    model.graph.CopyFrom(rebuilt)
    return bytes(model.SerializeToString())
