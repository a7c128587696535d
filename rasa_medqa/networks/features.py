"""Turns a sentence into the integers that the networks read, one row a character.

Stored models depend on every number here: a change needs a new model format.
"""

from __future__ import annotations

import zlib
from collections.abc import Sequence

import numpy as np

from rasa_medqa.text.sentence import Sentence

CHARACTER, BIGRAM, WORD, BOUNDARY, POS, TERM, WORD_POS = range(7)
HASH_BUCKETS = 1 << 14
UNKNOWN_BUCKETS = 64

_POS_NAMES = "x n v a d m q r p c u y t f s b z i l j e o k h nr ns nt nz vn eng uj ul"
_POS_IDS = {name: index for index, name in enumerate(_POS_NAMES.split(), 1)}
# spaCy's tags, for pipelines that tokenise with it.
_UNIVERSAL = "NOUN:n PROPN:nz VERB:v AUX:v ADJ:a ADV:d NUM:m PRON:r DET:r ADP:p CCONJ:c PART:u"
_POS_IDS |= {pair.split(":")[0]: _POS_IDS[pair.split(":")[1]] for pair in _UNIVERSAL.split()}
_TERM_TYPES = "disease symptom drug test treatment body department crowd physiology food"
_TERM_IDS = {name: index for index, name in enumerate(_TERM_TYPES.split(), 1)}
POS_COUNT = len(_POS_NAMES.split()) + 1
BOUNDARY_COUNT = 5
TERM_COUNT = 4 * (len(_TERM_IDS) + 1) + 1


def _hash(text: str, buckets: int = HASH_BUCKETS) -> int:
    return 1 + zlib.crc32(text.encode("utf-8", "replace")) % (buckets - 1)


class Alphabet:
    """The characters that a model has vectors for. Id 0 is padding."""

    def __init__(self, characters: str) -> None:
        self.characters = characters
        self._ids = {char: index for index, char in enumerate(characters, UNKNOWN_BUCKETS)}

    def encode(self, sentence: Sentence, longest: int | None = None) -> np.ndarray:
        """Return one row of features a character; empty text reads as one space."""
        text = sentence.text[:longest] or " "
        rows = [
            [
                self._ids.get(char) or _hash(char, UNKNOWN_BUCKETS),
                _hash(text[i : i + 2]),
                0,
                0,
                0,
                0,
                0,
            ]
            for i, char in enumerate(text)
        ]
        for number, token in enumerate(sentence.tokens[: len(text)]):
            pos = _POS_IDS.get(token.pos) or _POS_IDS.get(token.pos[:1], 1)
            rows[number][WORD_POS] = pos
            word = _hash(token.term or token.text)
            for i in range(token.start, min(token.end, len(text))):
                boundary = 1 + (i == token.start) + 2 * (i == token.end - 1)
                term = 4 * _TERM_IDS.get(token.term_type, 0) + boundary if token.term else 0
                rows[i][WORD:WORD_POS] = word, boundary, pos, term
        return np.array(rows, np.int32)


def pad(rows: Sequence[np.ndarray]) -> np.ndarray:
    """Stack arrays of different lengths, with zeros behind the shorter."""
    batch = np.zeros((len(rows), max(map(len, rows)), *rows[0].shape[1:]), rows[0].dtype)
    for index, row in enumerate(rows):
        batch[index, : len(row)] = row
    return batch


def length_batches(
    lengths: Sequence[int], size: int, generator: np.random.Generator | None = None
) -> list[np.ndarray]:
    """Group indexes of similar length, in random order if a generator is given."""
    keys = np.array(lengths) * (generator.uniform(1, 1.3, len(lengths)) if generator else 1)
    order = np.argsort(keys, kind="stable")
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    return [batches[i] for i in generator.permutation(len(batches))] if generator else batches
