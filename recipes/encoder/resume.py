"""Reads a shipped network back into PyTorch, so that training can go on from it.

python -m recipes.encoder.resume rasa_medqa/pretrained/encoder build/base build/shipped.safetensors
"""

from __future__ import annotations

import shutil
import sys
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from safetensors.torch import save_file
from transformers import AutoConfig, AutoModel

from rasa_medqa.models.encoder.pieces import TOKENIZER
from rasa_medqa.models.encoder.vectors import TOKEN_WIDTH

from .network import EncoderNetwork

# All our transformers have its shape, apart from their depth and their vocabulary.
_SHAPE = "sentence-transformers/all-MiniLM-L6-v2"
_LINEAR_NODES_A_LAYER = 4


@torch.no_grad()
def read_graph(folder: Path, out: Path) -> dict[str, torch.Tensor]:
    """Write the transformer that `build_graph` was given into `out`, and return its head."""
    graph = onnx.load(folder / "network.onnx").graph
    tables = {table.name: torch.tensor(numpy_helper.to_array(table)) for table in graph.initializer}

    def tables_of(operator: str) -> list[list[torch.Tensor]]:
        nodes = [node for node in graph.node if node.op_type == operator]
        return [[tables[name] for name in node.input if name in tables] for node in nodes]

    [steps], [scales] = tables_of("Gather")[:2]
    linear_nodes = tables_of("DynamicQuantizeMatMul")
    config = AutoConfig.from_pretrained(
        _SHAPE,
        vocab_size=len(steps),
        num_hidden_layers=len(linear_nodes) // _LINEAR_NODES_A_LAYER,
        pad_token_id=None,
    )
    network = AutoModel.from_config(config, add_pooling_layer=False)
    network.embeddings.word_embeddings.weight.copy_(steps * scales)
    network.embeddings.position_embeddings.weight.copy_(tables_of("Slice")[0][0])
    network.embeddings.token_type_embeddings.weight.zero_()

    norms = [network.embeddings.LayerNorm]
    joined_layers = []
    for layer in network.encoder.layer:
        attention = layer.attention
        norms += [attention.output.LayerNorm, layer.output.LayerNorm]
        joined_layers.append([attention.self.query, attention.self.key, attention.self.value])
        joined_layers += [
            [attention.output.dense],
            [layer.intermediate.dense],
            [layer.output.dense],
        ]
    for norm, (gain, bias) in zip(norms, tables_of("LayerNormalization"), strict=True):
        norm.load_state_dict({"weight": gain, "bias": bias})
    for layers, (steps, scales, bias) in zip(joined_layers, linear_nodes, strict=True):
        weights = (steps * scales).T.chunk(len(layers))
        for layer, weight, part in zip(layers, weights, bias.chunk(len(layers)), strict=True):
            layer.load_state_dict({"weight": weight, "bias": part})

    network.save_pretrained(out)
    shutil.copyfile(folder / TOKENIZER, out / TOKENIZER)
    return {"weight": tables_of("MatMul")[-1][0].T.contiguous(), "bias": tables_of("Add")[-1][0]}


def main(shipped: Path, base: Path, out: Path) -> None:
    """Write the encoder as a base folder, and as the weights that a stage starts from."""
    head = read_graph(shipped, base)
    network = EncoderNetwork(base)
    network.projection.load_state_dict({name: rows[:TOKEN_WIDTH] for name, rows in head.items()})
    network.importance.load_state_dict({name: rows[TOKEN_WIDTH:] for name, rows in head.items()})
    save_file(network.state_dict(), out)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
