"""Turns a sentence into the integers that the networks read, one row a character or word.

Stored models depend on every number here: a change needs a new model format.
"""

from __future__ import annotations

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from rasa_medqa.text.en.words import UNIT
from rasa_medqa.text.sentence import Sentence, Span, Token

# The columns of a row.
CHARACTER = 0
BIGRAM = 1
# These four describe the word that the row lies in: its hash, the row's place in it, its part
# of speech, and its type in the lexicon.
WORD = 2
BOUNDARY = 3
POS = 4
TERM = 5
# This column alone is packed: its nth row holds the part of speech of the nth word.
WORD_POS = 6
COLUMNS = 7

HASH_BUCKETS = 16_384
# Characters outside the alphabet share the first ids.
UNKNOWN_BUCKETS = 64
# A word's first letters stand where a character has its bigram: both match loosely.
_PREFIX_LETTERS = 5
# Lengths are stretched at random by up to this factor, so that batches differ between epochs.
_LENGTH_JITTER = 1.3

# Where a row lies in its word. 0 is outside any.
_INSIDE = 1
_BEGIN = 2
_END = 3
_SINGLE = 4
_PLACES = 4
BOUNDARY_COUNT = _PLACES + 1

# jieba's tags. The first is for what is unknown.
_POS_NAMES = "x n v a d m q r p c u y t f s b z i l j e o k h nr ns nt nz vn eng uj ul"
_POS_IDS = {name: index for index, name in enumerate(_POS_NAMES.split(), 1)}
POS_COUNT = len(_POS_IDS) + 1
# For each of jieba's tags: spaCy's universal tags, and the first letters of its treebanks' tags.
_SPACY_TAGS = {
    "n": ("NOUN", "N"),
    "nz": ("PROPN",),
    "v": ("VERB", "AUX", "V"),
    "a": ("ADJ", "J"),
    "d": ("ADV", "R", "A"),
    "m": ("NUM", "C"),
    "q": ("M",),
    "r": ("PRON", "DET", "P", "D", "W"),
    "p": ("ADP", "I"),
    "c": ("CCONJ",),
    "u": ("PART",),
}
for _name, _tags in _SPACY_TAGS.items():
    _POS_IDS.update(dict.fromkeys(_tags, _POS_IDS[_name]))

_TERM_TYPES = "disease symptom drug test treatment body department crowd physiology food"
_TERM_IDS = {name: index for index, name in enumerate(_TERM_TYPES.split(), 1)}
# Each place for each type and for any other type, and 0 for no term.
TERM_COUNT = _PLACES * (len(_TERM_IDS) + 1) + 1


def _hash(text: str, buckets: int = HASH_BUCKETS) -> int:
    return 1 + zlib.crc32(text.encode("utf-8", "replace")) % (buckets - 1)


def _place(row: int, word: slice) -> int:
    is_first = row == word.start
    if row == word.stop - 1:
        return _SINGLE if is_first else _END
    return _BEGIN if is_first else _INSIDE


def _pos_id(tag: str) -> int:
    return _POS_IDS.get(tag) or _POS_IDS.get(tag[:1]) or _POS_IDS["x"]


class Alphabet:
    """What a model has vectors for: a string of characters, or a list of words. Id 0 is padding."""

    def __init__(self, characters: str | list[str]) -> None:
        self.characters = characters
        self._of_words = isinstance(characters, list)
        self._ids = {char: index for index, char in enumerate(characters, UNKNOWN_BUCKETS)}

    def offsets(self, text: str) -> list[tuple[int, int]]:
        """Return the stretch of text that each row stands for."""
        if self._of_words:
            return [found.span() for found in UNIT.finditer(text)]
        return [(i, i + 1) for i in range(len(text))]

    def rows_of(self, text: str, spans: Iterable[Span | Token]) -> list[slice]:
        """Return the rows that each span touches."""
        if not self._of_words:
            return [slice(span.start, span.end) for span in spans]
        starts, ends = zip(*self.offsets(text) or [(0, 0)], strict=True)
        return [
            slice(bisect_right(ends, span.start), bisect_left(starts, span.end)) for span in spans
        ]

    def encode(self, sentence: Sentence, longest: int | None = None) -> np.ndarray:
        """Return one row of features a character or word; empty text reads as one space."""
        text = sentence.text
        units = [text[start:end] for start, end in self.offsets(text)[:longest]] or [" "]
        if self._of_words:
            grams = [word[:_PREFIX_LETTERS] for word in units]
        else:
            grams = [first + second for first, second in pairwise([*units, ""])]
        rows = [[0] * COLUMNS for _ in units]
        for row, unit, gram in zip(rows, units, grams, strict=True):
            row[CHARACTER] = self._ids.get(unit) or _hash(unit, UNKNOWN_BUCKETS)
            row[BIGRAM] = _hash(gram)
        tokens = sentence.tokens[: len(rows)]
        for number, (token, at) in enumerate(zip(tokens, self.rows_of(text, tokens), strict=True)):
            pos = _pos_id(token.pos)
            rows[number][WORD_POS] = pos
            word = _hash(token.term or token.text)
            for index, row in enumerate(rows[at], at.start):
                row[WORD] = word
                row[BOUNDARY] = _place(index, at)
                row[POS] = pos
                term = _PLACES * _TERM_IDS.get(token.term_type, 0) + row[BOUNDARY]
                row[TERM] = term if token.term else 0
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
    keys = np.array(lengths, float)
    if generator:
        keys *= generator.uniform(1, _LENGTH_JITTER, len(lengths))
    order = np.argsort(keys, kind="stable")
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    return [batches[i] for i in generator.permutation(len(batches))] if generator else batches
