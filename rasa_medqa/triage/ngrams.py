"""A linear model over hashed n-grams. It remembers the rare words that the encoder forgets."""

from __future__ import annotations

import re
import zlib

import numpy as np
import safetensors.numpy

NGRAMS = "ngrams.safetensors"
BUCKETS = 1 << 19
# A Latin word, a number, or any other letter: Chinese is read by the character.
_UNIT = re.compile(r"[a-z']+|\d+|\w")
_LONGEST_NGRAM = 3
# Units up to this far apart form a skip-gram, so that 胸口很痛 shares one with 胸部疼痛.
_WIDEST_PAIR = 4
# The start of a longer word stands for its other forms: "swall" for swallowed and swallowing.
_STEM_LETTERS = 5


def buckets(text: str) -> list[int]:
    """Return the hash buckets of a normalised text's words, n-grams and skip-grams."""
    words = _UNIT.findall(text)
    units = [word[:_STEM_LETTERS] for word in words]
    grams = set(words)
    for start, unit in enumerate(units):
        last_end = min(start + _LONGEST_NGRAM, len(units))
        for end in range(start + 1, last_end + 1):
            grams.add(" ".join(units[start:end]))
        beyond_a_gap = units[start + 2 : start + _WIDEST_PAIR + 1]
        grams.update(f"{unit}*{other}" for other in beyond_a_gap)
    return sorted({zlib.crc32(gram.encode()) % BUCKETS for gram in grams})


class NgramModel:
    """Gives a margin for each risk, from the text's IDF vector at unit length."""

    def __init__(self, content: bytes) -> None:
        tables = safetensors.numpy.load(content)
        self._idf = tables["idf"]
        self._weights = tables["weights"]
        self._bias = tables["bias"]

    def margins(self, text: str) -> np.ndarray:
        """Return a normalised text's margin for each risk."""
        found = buckets(text)
        idf = self._idf[found].astype(float)
        return np.asarray(idf @ self._weights[found] / (np.linalg.norm(idf) or 1) + self._bias)
