"""jieba, with an instance of our own so that other components' user dictionaries stay theirs."""

from __future__ import annotations

import math
import operator
import re
import warnings
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "pkg_resources is deprecated")
    import jieba

_CHINESE_RUN = re.compile("[\u3400-\u9fff]{2,}")
_LATIN_WORD = re.compile("[a-z]+|[0-9]+")
# The commonest word makes up about one in this many, and so has an IDF near 0.
_COMMONEST_ONE_IN = 50


@cache
def _dictionary() -> tuple[jieba.Tokenizer, dict[str, str]]:
    """Return the segmenter, and each word's part of speech."""
    segmenter = jieba.Tokenizer()
    # Building it is as quick as jieba's cache, which lives in a folder open to all users.
    segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    with segmenter.get_dict_file() as file:
        fields = file.read().decode().split()
    # Each line holds a word, its frequency and its tag.
    words = fields[::3]
    tags = fields[2::3]
    return segmenter, dict(zip(words, tags, strict=True))


def word_edges(text: str) -> list[int]:
    """Return the offsets between the words of normalised text, both ends included."""
    segmenter, _ = _dictionary()
    words = segmenter.cut(text, HMM=False)
    return [0, *accumulate(map(len, words))]


def part_of_speech(word: str) -> str:
    """Return jieba's tag for a normalised word."""
    if word.isascii() and word.isalnum():
        return "m" if word.isdigit() else "eng"
    _, tags = _dictionary()
    return tags.get(word, "x")


def idf(word: str) -> float:
    """Return how rare a word is in general Chinese, from near 0 to 1."""
    segmenter, _ = _dictionary()
    frequency = segmenter.FREQ.get(word, 0)
    highest_frequency = segmenter.total / _COMMONEST_ONE_IN
    return 1 - math.log1p(frequency) / math.log(highest_frequency)


def is_written_in(text: str) -> bool:
    """Tell whether any of a text is in this language."""
    return bool(re.search("[\u3400-\u9fff]", text))


def units(text: str) -> list[str]:
    """Return the parts by which two texts are compared."""
    return list(text)


def search_word(word: str) -> str:
    """Return a word as it is indexed."""
    return word


def _bigrams(text: str) -> Iterator[str]:
    return map(operator.add, text, text[1:])


def search_grams(words: list[str]) -> list[str]:
    """Return the characters and their bigrams."""
    characters = "".join(words)
    return [*characters, *_bigrams(characters)]


def is_common(word: str) -> bool:
    """Tell whether a word is in the general dictionary."""
    segmenter, _ = _dictionary()
    return bool(segmenter.FREQ.get(word))


def passage_terms(text: str) -> list[str]:
    """Return the pairs of neighbouring characters, and the Latin words and numbers."""
    terms: list[str] = []
    for run in _CHINESE_RUN.findall(text):
        terms += _bigrams(run)
    return terms + _LATIN_WORD.findall(text)
