"""Groups the questions that ask the same, so that staff deal with each topic once."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache

import ahocorasick
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from rasa_medqa.answering.question import analyse
from rasa_medqa.terms.contrasts import contrast
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.normalise import normalise

# Two questions may share a topic from this cosine of their character n-grams.
_LEAST_COSINE = 0.55
# Staff act on all of a group at once, so it holds no more than they can read.
_LARGEST_GROUP = 8
# This bounds the memory.
_ROWS_AT_ONCE = 500
_CLOSING_SIGNS = " \n?!.,~。、…"


@lru_cache(1)
def _spellings(tokenizer: Tokenizer) -> ahocorasick.Automaton:
    automaton = ahocorasick.Automaton()
    for spelling, term in tokenizer.lexicon.by_spelling.items():
        automaton.add_word(spelling, (len(spelling), normalise(term.name)))
    automaton.make_automaton()
    return automaton


def _with_standard_names(question: str, tokenizer: Tokenizer) -> str:
    """Replace each alias with its term's name.

    This is rougher than the tokenizer, and quick enough for thousands of questions.
    """
    text = normalise(question).rstrip(_CLOSING_SIGNS) or "?"
    if not tokenizer.lexicon.terms:
        return text
    parts = []
    done = 0
    for last, (length, name) in _spellings(tokenizer).iter_long(text):
        parts += [text[done : last + 1 - length], name]
        done = last + 1
    return "".join(parts) + text[done:]


def _later_lookalikes(texts: Sequence[str], tokenizer: Tokenizer) -> list[list[int]]:
    """Return, for each text, the positions of the later ones that are written much like it."""
    sizes = tokenizer.language.spelling_grams
    grams = TfidfVectorizer(analyzer="char", ngram_range=sizes, use_idf=False, dtype=np.float32)
    # A short text is padded, so that it has at least one n-gram.
    vectors = grams.fit_transform([text.ljust(sizes[0], "?") for text in texts])
    lookalikes: list[list[int]] = [[] for _ in texts]
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        cosines = (vectors[start : start + _ROWS_AT_ONCE] @ vectors[start:].T).toarray()
        for row, column in np.argwhere(cosines >= _LEAST_COSINE).tolist():
            if column > row:
                lookalikes[start + row].append(start + column)
    return lookalikes


@lru_cache(4)
def group_paraphrases(questions: tuple[str, ...], tokenizer: Tokenizer) -> list[list[str]]:
    """Group the questions that ask the same. Each joins the first group whose head it matches."""
    if not questions:
        return []
    texts = [_with_standard_names(question, tokenizer) for question in questions]

    # Analysing is the slow part, and only lookalikes need it.
    @cache
    def about(position: int) -> tuple[set[str], str]:
        question = analyse(tokenizer, questions[position])
        return set(question.subjects), question.patient.group

    groups = []
    taken: set[int] = set()
    for first, others in enumerate(_later_lookalikes(texts, tokenizer)):
        if first in taken:
            continue
        group = [questions[first]]
        for other in others:
            if other in taken or len(group) == _LARGEST_GROUP:
                continue
            if about(other) == about(first) and not contrast(texts[other], texts[first]):
                taken.add(other)
                group.append(questions[other])
        groups.append(group)
    return groups
