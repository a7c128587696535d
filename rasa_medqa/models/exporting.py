"""Writes a Keras network in the form that `stored` reads, and reads its weights back."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import safetensors.numpy
import tensorflow as tf
import tf2onnx

from rasa_medqa.files.atomic import replacing, write_versioned

from .stored import DESCRIPTION, FORMAT, GRAPH, WEIGHTS, StoredNetwork

_ONNX_OPSET = 17
# A smaller table is left in the graph as it is: shrinking it would save next to nothing.
_SMALLEST_SHRUNK = 10_000


def stored_weights(stored: StoredNetwork) -> list[np.ndarray]:
    """Return the weights in the order of Keras's `get_weights`."""
    return [stored.weights[name].astype(np.float32) for name in sorted(stored.weights)]


def export(
    network: tf.keras.Model,
    signature: Sequence[tf.TensorSpec],
    folder: Path,
    description: Mapping[str, Any],
    other_files: Mapping[str, bytes] | None = None,
) -> None:
    """Save a network, and round its weights to the half precision that is saved."""
    halved = {f"{n:03}": w.astype(np.float16) for n, w in enumerate(network.get_weights())}
    network.set_weights(list(halved.values()))
    logging.getLogger("tf2onnx").setLevel(logging.ERROR)
    serve = tf.function(lambda *inputs: network(*inputs), autograph=False)
    graph, _ = tf2onnx.convert.from_function(serve, signature, opset=_ONNX_OPSET)
    borrowed = _borrow(graph, halved)
    _halve(graph)
    files = {WEIGHTS: safetensors.numpy.save(halved), GRAPH: graph.SerializeToString()}
    files.update(other_files or {})
    for name, content in files.items():
        with replacing(folder / name) as draft:
            draft.write_bytes(content)
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    write_versioned(
        folder / DESCRIPTION, FORMAT, {"sha256": digests, "borrowed": borrowed, **description}
    )


def _borrow(graph: onnx.ModelProto, weights: Mapping[str, np.ndarray]) -> dict[str, str]:
    """Empty the graph's tables that the weights file also holds, and say which is which."""
    borrowed = {}
    for table in graph.graph.initializer:
        values = onnx.numpy_helper.to_array(table)
        if values.size < _SMALLEST_SHRUNK:
            continue
        for name, weight in weights.items():
            if np.array_equal(values, weight):
                borrowed[table.name] = name
                table.ClearField("raw_data")
                table.data_location = onnx.TensorProto.EXTERNAL
                table.external_data.add(key="location", value=WEIGHTS)
                break
    return borrowed


def _halve(graph: onnx.ModelProto) -> None:
    """Store the graph's other weights at half precision; ONNX Runtime widens them as it loads."""
    for table in graph.graph.initializer:
        if table.data_type != onnx.TensorProto.FLOAT or len(table.raw_data) < _SMALLEST_SHRUNK:
            continue
        name = table.name
        values = onnx.numpy_helper.to_array(table)
        table.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}/half"))
        widen = onnx.helper.make_node("Cast", [table.name], [name], to=onnx.TensorProto.FLOAT)
        graph.graph.node.insert(0, widen)
