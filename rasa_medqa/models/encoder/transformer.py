"""Runs a fine-tuned transformer with ONNX Runtime."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rasa_medqa.models.devices import open_session
from rasa_medqa.models.stored import GRAPH, StoredNetwork

from .pieces import PADDING, TOKENIZER, PieceTokenizer

# The network has a vector for this many positions.
LONGEST_TEXT = 512
# A GPU plans its work anew for each shape, so texts are padded to one of a few lengths.
_GPU_LENGTHS = (32, 64, 128, 256, LONGEST_TEXT)
_GPU_BATCH = 64

# The last layer's vector for each piece of one text, and what the head makes of each.
States = tuple[np.ndarray, np.ndarray]


class Transformer:
    """One stored network with its tokenizer. Threads may share it.

    `padded` runs it as on a GPU, in batches and with float weights, whatever the device.
    """

    def __init__(
        self, folder: Path, kind: str, device: str = "cpu", *, padded: bool = False
    ) -> None:
        stored = StoredNetwork(folder, kind)
        stored.read(TOKENIZER)
        self.description = stored.description
        self.pieces = PieceTokenizer(folder)
        self._padded = padded or device == "cuda"
        graph = stored.read(GRAPH)
        if self._padded:
            from .float_graph import with_float_weights

            graph = with_float_weights(graph)
        self._session = open_session(graph, device)

    def __call__(self, texts: Sequence[Sequence[int]]) -> list[States]:
        """Return the states of texts of piece ids."""
        if not self._padded:
            # One at a time: 8-bit arithmetic scales by the whole batch, which would mix texts.
            return [self._run([ids], len(ids))[0] for ids in texts]
        by_length: dict[int, list[int]] = {}
        for number, ids in enumerate(texts):
            length = next(length for length in _GPU_LENGTHS if len(ids) <= length)
            by_length.setdefault(length, []).append(number)
        states: dict[int, States] = {}
        for length, numbers in by_length.items():
            for start in range(0, len(numbers), _GPU_BATCH):
                batch = numbers[start : start + _GPU_BATCH]
                found = self._run([texts[number] for number in batch], length)
                states.update(zip(batch, found, strict=True))
        return [states[number] for number in range(len(texts))]

    def _run(self, texts: Sequence[Sequence[int]], length: int) -> list[States]:
        batch = np.full((len(texts), length), PADDING, np.int64)
        for row, ids in enumerate(texts):
            batch[row, : len(ids)] = ids
        hidden, head = self._session.run(None, {"ids": batch})
        return [(hidden[row, : len(ids)], head[row, : len(ids)]) for row, ids in enumerate(texts)]
