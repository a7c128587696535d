"""The learned half of triage: the intent CNN, blended with a linear model over character runs.

The CNN generalises to new words; the linear model remembers rare ones.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.numpy

from rasa_medqa.intent.classifier import KIND, Classifier
from rasa_medqa.networks.stored import DESCRIPTION, GRAPH, WEIGHTS, StoredNetwork
from rasa_medqa.terms.lexicon import Lexicon
from rasa_medqa.terms.tokenizer import Tokenizer

LINEAR = "linear.safetensors"
FILES = (DESCRIPTION, GRAPH, WEIGHTS, LINEAR)
BUCKETS = 1 << 19
_DENIED = re.compile(r"[没不无]([^,。?! ]{1,5})")


def buckets(text: str) -> list[int]:
    """Hash the runs of up to three characters, pairs across a gap, and what follows a denial."""
    ends = f"^{text}$"
    runs = [ends[i : i + n] for n in (1, 2, 3) for i in range(len(ends) - n + 1)]
    gapped = [f"{char}*{other}" for i, char in enumerate(text) for other in text[i + 2 : i + 5]]
    denied = [f"!!!{char}" for found in _DENIED.finditer(text) for char in found[1]]
    return sorted(
        {zlib.crc32(gram.encode("utf-8", "replace")) % BUCKETS for gram in runs + gapped + denied}
    )


class TriageModel:
    """Gives the probabilities of `labels`: none, emergency and crisis."""

    def __init__(self, folder: Path) -> None:
        self._cnn = Classifier(folder)
        self.labels = self._cnn.labels
        self._linear = safetensors.numpy.load(StoredNetwork(folder, KIND).read(LINEAR))
        # No lexicon, so that editing one cannot change who is sent to help.
        self._tokenizer = Tokenizer(Lexicon())

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """Return one row for each normalised text."""
        logits = self._linear["cnn_weight"] * np.log(
            self._cnn.probabilities(list(map(self._tokenizer, texts)))
        )
        for row, text in zip(logits, texts, strict=True):
            found = buckets(text)
            rarity = self._linear["rarity"][found].astype(float)
            row += (
                rarity @ self._linear["weights"][found] / (np.linalg.norm(rarity) or 1)
                + self._linear["bias"]
            )
        odds = np.exp(logits - logits.max(1, keepdims=True))
        return np.asarray(odds / odds.sum(1, keepdims=True))
