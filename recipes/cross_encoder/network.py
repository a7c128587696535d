"""The cross-encoder in PyTorch: the encoder's frozen weights, low-rank adapters, and a head."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from transformers import AutoModel

from rasa_medqa.models.encoder.pieces import ANSWER_WEIGHT, JoinedPieces
from recipes.encoder.network import hidden_states, masked_mean

# The adapters then take under 2 MB.
_RANK = 12
# Training starts from the cosine of the two parts, spread and shifted to look like a logit.
_FIRST_SCALE = 10.0
_FIRST_BIAS = -7.0


class _Adapter(torch.nn.Module):
    """Adds a low-rank product to linear layers that the graph runs as one."""

    def __init__(self, *layers: torch.nn.Linear) -> None:
        super().__init__()
        width = layers[0].in_features
        self.down = torch.nn.Parameter(torch.randn(width, _RANK) / width**0.5)
        self.up = torch.nn.Parameter(torch.zeros(_RANK, len(layers) * layers[0].out_features))
        for number, layer in enumerate(layers):
            columns = slice(number * layer.out_features, (number + 1) * layer.out_features)
            layer.register_forward_hook(partial(self._adapt, columns))

    def _adapt(
        self, columns: slice, _: object, inputs: tuple[torch.Tensor], output: torch.Tensor
    ) -> torch.Tensor:
        return output + inputs[0] @ self.down @ self.up[:, columns]


class CrossEncoderNetwork(torch.nn.Module):
    """`rasa_medqa.models.encoder.cross_encoder` runs the same sums for serving."""

    def __init__(self, base: Path) -> None:
        super().__init__()
        self.transformer = AutoModel.from_pretrained(
            base,
            add_pooling_layer=False,
            attn_implementation="eager",
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        ).requires_grad_(False)
        self.adapters = torch.nn.ModuleList()
        for layer in self.transformer.encoder.layer:
            attention = layer.attention.self
            self.adapters.append(_Adapter(attention.query, attention.key, attention.value))
            for part in (layer.attention.output, layer.intermediate, layer.output):
                self.adapters.append(_Adapter(part.dense))
        self.head = torch.nn.Parameter(torch.zeros(self.transformer.config.hidden_size))
        self.scale = torch.nn.Parameter(torch.tensor(_FIRST_SCALE))
        self.bias = torch.nn.Parameter(torch.tensor(_FIRST_BIAS))

    def trained(self) -> dict[str, torch.nn.Parameter]:
        """Return the weights that training changes, by the names that they ship under."""
        named = self.named_parameters()
        return {name.removeprefix("adapters."): own for name, own in named if own.requires_grad}

    def forward(self, pairs: Sequence[JoinedPieces]) -> torch.Tensor:
        """Return the log odds that each entry answers its message."""
        hidden = hidden_states(self.transformer, [pair.ids for pair in pairs])
        positions = torch.arange(hidden.shape[1])
        in_message = positions < torch.tensor([[pair.question_start] for pair in pairs])
        before_answer = positions < torch.tensor([[pair.answer_start] for pair in pairs])
        in_text = positions < torch.tensor([[len(pair.ids)] for pair in pairs])
        question = masked_mean(hidden, before_answer & ~in_message)
        answer = masked_mean(hidden, in_text & ~before_answer)
        message = masked_mean(hidden, in_message)
        cosine = torch.cosine_similarity(message, question + ANSWER_WEIGHT * answer)
        return self.scale * cosine + (message + question) @ self.head + self.bias
