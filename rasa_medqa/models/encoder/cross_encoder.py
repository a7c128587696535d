"""Reads a message and an entry as one text, which shows differences that their vectors blur."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from rasa_medqa import pretrained
from rasa_medqa.errors import MedqaError
from rasa_medqa.models.stored import StoredNetwork

from . import encoder
from .encoder import Encoder, Text, entry_vector
from .transformer import Transformer
from .vectors import unit

KIND = "cross-encoder"


class CrossEncoder:
    """The shipped encoder with adapters of its own. Threads may share one."""

    def __init__(self, folder: Path = pretrained.CROSS_ENCODER, device: str = "cpu") -> None:
        stored = StoredNetwork(folder, KIND)
        if stored.description["encoder"] != Encoder().fingerprint:
            raise MedqaError(f"{folder} was trained with another encoder. Train it again.")
        self._weights = stored.weights
        self._transformer = Transformer(
            pretrained.ENCODER, encoder.KIND, device, adapters=self._weights
        )

    def logits(self, message: str, entries: Sequence[Text]) -> list[float]:
        """Return the log odds that each entry answers the message."""
        pairs = [self._transformer.pieces.joined(message, *entry) for entry in entries]
        states = self._transformer([pair.ids for pair in pairs])
        scale, head, bias = (self._weights[name] for name in ("scale", "head", "bias"))
        logits = []
        for pair, (hidden, _) in zip(pairs, states, strict=True):
            asked = hidden[: pair.question_start].mean(0)
            question = hidden[pair.question_start : pair.answer_start]
            stored = entry_vector(question, hidden[pair.answer_start :])
            cosine = unit(asked) @ unit(stored)
            logits.append(float(scale * cosine + (asked + question.mean(0)) @ head + bias))
        return logits


@cache
def shipped_cross_encoder(device: str) -> CrossEncoder:
    """Return the one cross-encoder that a process needs on `cpu` or `cuda`."""
    return CrossEncoder(device=device)
