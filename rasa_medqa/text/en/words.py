"""English words: spaCy's tokens, stems, and how common a word is."""

from __future__ import annotations

import json
import math
import re
from functools import cache, lru_cache
from typing import Any

from Stemmer import Stemmer

from rasa_medqa import pretrained

UNIT = re.compile(r"[^\W_]+(?:['’][a-z]+)?|[?,.]")
_ENDING = re.compile(r"(?<=\w{3})(?:ments?|ations?|ing|ed|es|(?<![su])s|e)$")
_PRONOUNS = (
    "i me my we our you your he him his she her it its they them their this that these "
    "those a an the some any what which who how why when where there"
)
_PREPOSITIONS = "of in on at to for from with by about as into"
_CONJUNCTIONS = "and or but if so than because"
_AUXILIARIES = (
    "is are was were be been am do does did have has had can could will would should may 's"
)
# Their tags are jieba's, which the networks read.
_FUNCTION_WORDS = {
    **dict.fromkeys(_PRONOUNS.split(), "r"),
    **dict.fromkeys(_PREPOSITIONS.split(), "p"),
    **dict.fromkeys(_CONJUNCTIONS.split(), "c"),
    **dict.fromkeys(_AUXILIARIES.split(), "u"),
}
_GRAM_LENGTH = 5
# Every other run is enough to match on, and halves the index.
_GRAM_STRIDE = 2
_CACHED_STEMS = 65_536


@cache
def _spacy(model: str) -> Any:
    import spacy

    if not model:
        return spacy.blank("en")
    return spacy.load(model, enable=["tok2vec", "tagger", "attribute_ruler"])


@cache
def _ranks() -> dict[str, int]:
    path = pretrained.of("characters", "en") / "model.json"
    return {word: rank for rank, word in enumerate(json.loads(path.read_text("utf-8"))["common"])}


def word_edges(text: str) -> list[int]:
    """Return the offsets around the words of normalised text, both ends included."""
    edges = {0, len(text)}
    for token in _spacy("").tokenizer(text):
        edges.update((token.idx, token.idx + len(token)))
    return sorted(edges)


def tags_from_model(text: str, model: str) -> dict[int, str]:
    """Return an installed spaCy model's parts of speech, by each token's offset."""
    return {token.idx: token.pos_ for token in _spacy(model)(text)}


def part_of_speech(word: str) -> str:
    """Guess a tag without a model."""
    if not any(map(str.isalpha, word)):
        return "m" if word.isdigit() else "x"
    if word in _FUNCTION_WORDS:
        return _FUNCTION_WORDS[word]
    if word.endswith(("ing", "ed")):
        return "v"
    return "d" if word.endswith("ly") else "n"


@lru_cache(_CACHED_STEMS)
def stem(word: str) -> str:
    """Return what treats, treated and treatment have in common.

    Trained matchers and triage models have learnt these very stems, so they must not change.
    """
    word = re.sub("['’]s$", "", word)
    word = re.sub(r"(?<=\w\w)ies$", "y", word)
    return _ENDING.sub("", word)


@lru_cache(_CACHED_STEMS)
def _search_stem(word: str) -> str:
    # Threads may not share a Snowball stemmer, and a new one costs little.
    return str(Stemmer("english").stemWord(word.replace("’", "'")))


def units(text: str) -> list[str]:
    """Return the stems of a text's words."""
    return [stem(word) for word in UNIT.findall(text) if word[0].isalnum()]


def search_grams(words: list[str]) -> list[str]:
    """Return the runs of five letters, which survive a misspelling."""
    grams = []
    for word in words:
        if word not in _FUNCTION_WORDS:
            padded = f"_{stem(word)}_"
            last_start = max(0, len(padded) - _GRAM_LENGTH)
            for start in range(0, last_start + 1, _GRAM_STRIDE):
                grams.append(padded[start : start + _GRAM_LENGTH])
    return grams


def search_word(word: str) -> str:
    """Return a word as it is indexed; nothing for one that says little."""
    return "" if word in _FUNCTION_WORDS else _search_stem(word)


def is_common(word: str) -> bool:
    """Tell whether a word is everyday English, and so no misspelling."""
    return word in _ranks() or word.removesuffix("s") in _ranks()


def idf(word: str) -> float:
    """Return how rare a word is, from near 0 to 1."""
    unknown_rank = len(_ranks())
    rank = _ranks().get(word, unknown_rank)
    # Ranks start at 0, and the offset keeps the commonest word above an IDF of 0.
    return math.log(2 + rank) / math.log(2 + unknown_rank)


def is_written_in(text: str) -> bool:
    """A few Latin words in Chinese text, such as CT or MRI, do not make it English."""
    if re.search("[\u3400-\u9fff]", text):
        return bool(re.search(r"[a-z']+ [a-z']+ [a-z']+", text))
    return bool(re.search("[a-z]", text))


def whole_words(pattern: str) -> re.Pattern[str]:
    """Compile a pattern that matches only from the start of a word to the end of one."""
    return re.compile(rf"\b(?:{pattern})\b")


def passage_terms(text: str) -> list[str]:
    """Return the stems of the words that say something."""
    words = [word for word in UNIT.findall(text) if word[0].isalnum()]
    return [_search_stem(word) for word in words if word not in _FUNCTION_WORDS]
