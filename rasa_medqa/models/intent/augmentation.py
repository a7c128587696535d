"""Makes more training sentences with the same intent."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rasa_medqa.text.questions import split_questions
from rasa_medqa.text.sentence import Sentence, Token

_SWAPPABLE = ("disease", "symptom", "drug", "body", "crowd", "food")
# How often each change is made. Most variants stay close to their example.
_SINGLE_QUESTION_CHANCE = 0.3
_SWAP_CHANCE = 0.3
_NO_PUNCTUATION_CHANCE = 0.3
_OPENER_CHANCE = 0.15


def single_questions(sentence: Sentence) -> list[Sentence]:
    """Turn a description with several questions into the description with each of them."""
    _, questions = split_questions(sentence.text, sentence.language)
    if len(questions) < 2:
        return []
    stretches: list[range] = []
    for question in questions:
        start = sentence.text.find(question, stretches[-1].stop if stretches else 0)
        stretches.append(range(start, start + len(question)))
    asked: set[int] = set().union(*stretches)
    singles = []
    for stretch in stretches:
        kept = [t for t in sentence.tokens if t.start in stretch or t.start not in asked]
        singles.append(sentence.rebuilt(kept))
    return singles


class Augmenter:
    """Draws variants: another term of the same type, an opener, no punctuation, one question."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._terms: dict[str, list[Token]] = defaultdict(list)
        distinct: dict[str, Token] = {}
        for sentence in sentences:
            distinct.update({token.text: token for token in sentence.tokens})
        for token in distinct.values():
            if token.term_type in _SWAPPABLE:
                self._terms[token.term_type].append(token)

    def vary(self, sentence: Sentence, generator: np.random.Generator) -> Sentence:
        """Return one variant, which may be the sentence itself."""
        if generator.random() < _SINGLE_QUESTION_CHANCE and (singles := single_questions(sentence)):
            sentence = singles[generator.integers(len(singles))]
        tokens = list(sentence.tokens)
        for index, token in enumerate(tokens):
            if (others := self._terms.get(token.term_type)) and generator.random() < _SWAP_CHANCE:
                tokens[index] = others[generator.integers(len(others))]
        if generator.random() < _NO_PUNCTUATION_CHANCE:
            tokens = [token for token in tokens if any(map(str.isalnum, token.text))] or tokens
        questions = sentence.language.questions
        if generator.random() < _OPENER_CHANCE and questions.question.search(sentence.text):
            opener = questions.openers[generator.integers(len(questions.openers))]
            tokens.insert(0, Token(opener, start=0, end=0, pos="v"))  # `rebuilt` places it.
        return sentence if tokens == list(sentence.tokens) else sentence.rebuilt(tokens)
