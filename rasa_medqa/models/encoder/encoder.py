"""Encodes messages and entries."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from rasa_medqa import pretrained
from rasa_medqa.models.devices import serving_device
from rasa_medqa.models.stored import GRAPH, read_description

from .pieces import ANSWER_WEIGHT
from .transformer import LONGEST_TEXT, Transformer
from .vectors import TOKEN_WIDTH, Encoded, quantise

KIND = "encoder"
# In pieces, of a question and its answer together: about 280 Chinese characters, or 140 words.
LONGEST_ENTRY = 192

# A question, and its answer or an empty string.
Text = tuple[str, str]


class Encoder:
    """The shipped sentence encoder, which loads on first use. Threads may share one."""

    def __init__(
        self, folder: Path = pretrained.ENCODER, device: str = "cpu", *, padded: bool = False
    ) -> None:
        self._wanted_device = device
        self._folder = folder
        self._padded = padded
        # Vectors from two encoders cannot be compared, so whatever keeps some notes this.
        self.fingerprint: str = read_description(folder, KIND)["sha256"][GRAPH][:16]

    @cached_property
    def device(self) -> str:
        """`cpu` or `cuda`."""
        return serving_device(self._wanted_device)

    @cached_property
    def _transformer(self) -> Transformer:
        return Transformer(self._folder, KIND, self.device, padded=self._padded)

    def message(self, text: str) -> Encoded:
        """Encode the whole of a message."""
        return self.encode([(text, "")], LONGEST_TEXT)[0]

    def encode(self, texts: Sequence[Text], limit: int = LONGEST_ENTRY) -> list[Encoded]:
        """Encode the first `limit` pieces of each text."""
        cut = [self._transformer.pieces(*text, limit=limit) for text in texts]
        states = self._transformer([pieces.ids for pieces in cut])
        encoded = []
        for pieces, (hidden, head) in zip(cut, states, strict=True):
            sentence = hidden[: pieces.question_length].mean(0)
            if pieces.question_length < len(hidden):
                sentence += ANSWER_WEIGHT * hidden[pieces.question_length :].mean(0)
            encoded.append(
                Encoded(
                    sentence=quantise(sentence),
                    ids=np.array(pieces.ids, np.int32),
                    offsets=np.array(pieces.offsets, np.int16),
                    tokens=quantise(head[:, :TOKEN_WIDTH]),
                    importance=head[:, TOKEN_WIDTH].astype(np.float16),
                    question_length=pieces.question_length,
                )
            )
        return encoded


@cache
def shipped_encoder(device: str = "cpu") -> Encoder:
    """Return the one encoder that a process needs for a setting of `device`."""
    return Encoder(device=device)
