"""Classifies sentences with a trained CNN."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import softmax

from rasa_medqa.models.features import Alphabet, length_batches, pad
from rasa_medqa.models.stored import Runner, StoredNetwork
from rasa_medqa.text.sentence import Sentence

KIND = "intent"
# In characters, or in English words.
LONGEST = 128
_BATCH = 64


class Classifier:
    """Gives calibrated probabilities, one for each of `labels`."""

    def __init__(self, folder: Path) -> None:
        stored = StoredNetwork(folder, KIND)
        self.labels: list[str] = stored.description["labels"]
        self._temperature: float = stored.description["temperature"]
        self._alphabet = Alphabet(stored.description["characters"])
        self._run = Runner(stored)

    def probabilities(self, sentences: Sequence[Sentence]) -> np.ndarray:
        """Return one row of probabilities a sentence."""
        rows = [encode(self._alphabet, sentence) for sentence in sentences]
        logits = np.zeros((len(rows), len(self.labels)))
        for batch in length_batches(list(map(len, rows)), _BATCH):
            logits[batch] = self._run(pad([rows[i] for i in batch]))[0]
        return np.asarray(softmax(logits / self._temperature, axis=1))

    def rank(self, sentence: Sentence) -> list[tuple[str, float]]:
        """Return every label with its probability, likeliest first."""
        probabilities = self.probabilities([sentence])[0].tolist()
        return sorted(zip(self.labels, probabilities, strict=True), key=lambda pair: -pair[1])


def encode(alphabet: Alphabet, sentence: Sentence) -> np.ndarray:
    """Keep both ends of a long message: the question is seldom in its middle."""
    rows = alphabet.encode(sentence)
    half = LONGEST // 2
    return rows if len(rows) <= LONGEST else np.concatenate([rows[:half], rows[-half:]])
