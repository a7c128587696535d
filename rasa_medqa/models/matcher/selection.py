"""Scores labelled pairs, and picks answers from a pool with the matcher and BM25."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise

import bm25s
import numpy as np

from rasa_medqa.progress import track
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.language import Language
from rasa_medqa.text.normalise import normalise

from .character_matcher import CharacterMatcher, canonical
from .examples import Reader
from .matcher import Matcher
from .pairs import Pair

# Gives a question's logits for some texts, which are answers or else other questions.
Scorer = Callable[[str, Sequence[str], bool], np.ndarray]


def scorer_for(matcher: Matcher | CharacterMatcher, tokenizer: Tokenizer) -> Scorer:
    """Return one way to call either kind of matcher on plain texts."""
    if isinstance(matcher, Matcher):
        reader = Reader(matcher.encoder, tokenizer)

        def by_attention(question: str, texts: Sequence[str], is_answer: bool) -> np.ndarray:
            asked = reader.asked(question)
            return matcher.logits([(asked, reader.stored((text, ""))) for text in texts])

        return by_attention

    def by_characters(question: str, texts: Sequence[str], is_answer: bool) -> np.ndarray:
        sentences = [canonical(tokenizer(text)) for text in texts]
        return matcher.logits(canonical(tokenizer(question)), sentences, is_answer=is_answer)

    return by_characters


def pair_logits(score: Scorer, pairs: Sequence[Pair]) -> np.ndarray:
    """Return the log odds that the two questions of each pair mean the same."""
    tracked = track(pairs, "Scoring", len(pairs))
    return np.concatenate([score(pair.b, [pair.a], False) for pair in tracked])


class Bm25:
    """BM25 over texts in memory, by their characters or stems and the bigrams of those."""

    def __init__(self, texts: Sequence[str], language: Language) -> None:
        self._language = language
        self._index = bm25s.BM25()
        self._index.index([self._terms(text) for text in texts], show_progress=False)

    def _terms(self, text: str) -> list[str]:
        units = self._language.units(normalise(text))
        if not units:
            return [""]
        bigrams = [first + second for first, second in pairwise(units)]
        return units + bigrams

    def scores(self, query: str) -> np.ndarray:
        """Return the query's score for each text."""
        return np.asarray(self._index.get_scores(self._terms(query)))


def own_and_rivals(pairs: Sequence[Pair], rivals: int) -> list[list[int]]:
    """Give each pair its own index, and then those of some pairs with another answer."""
    generator = np.random.default_rng(0)
    lists = []
    for own, pair in enumerate(pairs):
        # Twice as many are drawn, since some may have this same answer.
        drawn = generator.permutation(len(pairs))[: 2 * rivals]
        others = [int(number) for number in drawn if pairs[number].b != pair.b]
        lists.append([own, *others[:rivals]])
    return lists
