"""Scores candidates for a message with one or more trained attention networks."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rasa_medqa.errors import MedqaError
from rasa_medqa.models.encoder.encoder import Encoder
from rasa_medqa.models.stored import Runner, StoredNetwork, read_description

from .inputs import Asked, Stored, network_inputs

KIND = "reranker"
MEMBER_KIND = "reranker-member"
_BATCH = 128
# A GPU plans its work anew for each shape, so there texts are padded to a multiple of this.
_GPU_LENGTH_STEP = 64
# The positions of a network's two outputs.
_LOGITS = 0
_ATTENTION = 1


def member_folder(folder: Path, number: int) -> Path:
    """Return where a model keeps one of its networks."""
    return folder / f"member-{number}"


def _padded(rows: np.ndarray) -> np.ndarray:
    up_to_next_step = -rows.shape[1] % _GPU_LENGTH_STEP
    return np.pad(rows, [(0, 0), (0, up_to_next_step), (0, 0)])


class Matcher:
    """Averages the logits of its member networks. It runs on its encoder's device."""

    def __init__(self, folder: Path, encoder: Encoder) -> None:
        self.description = read_description(folder, KIND)
        if self.description["encoder"] != encoder.fingerprint:
            raise MedqaError(f"{folder} was trained with another encoder. Train it again.")
        self.encoder = encoder
        self._members = [
            Runner(StoredNetwork(member_folder(folder, number), MEMBER_KIND), encoder.device)
            for number in range(self.description["members"])
        ]

    def _run(self, pairs: Sequence[tuple[Asked, Stored]], output: int) -> np.ndarray:
        messages, candidates, cosines = network_inputs(pairs)
        if self.encoder.device == "cuda":
            messages, candidates = _padded(messages), _padded(candidates)
        results = [run(messages, candidates, cosines)[output] for run in self._members]
        return np.asarray(sum(results) / len(results))

    def logits(self, pairs: Sequence[tuple[Asked, Stored]]) -> np.ndarray:
        """Return the log odds that each candidate answers its message."""
        batches = [pairs[start : start + _BATCH] for start in range(0, len(pairs), _BATCH)]
        return np.concatenate([self._run(batch, _LOGITS) for batch in batches])

    def attention(self, asked: Asked, stored: Stored) -> np.ndarray:
        """Return, for each piece of the message, its weights over the candidate's pieces."""
        [grid] = self._run([(asked, stored)], _ATTENTION)
        return np.asarray(grid[: len(asked.encoded.ids), : len(stored.encoded.ids)])
