"""Maps a mention to its standard name: exactly if it can, else by learned similarity."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz.distance import Hamming

from rasa_medqa import pretrained
from rasa_medqa.models.stored import read_description
from rasa_medqa.text.language import Language
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.zh import CHINESE
from rasa_medqa.text.zh.sounds import by_sound

from .contrasts import contrast
from .lexicon import Lexicon, Term
from .similarity import SimilarityIndex
from .spelling import SpellingMatcher

# The probability from which a mention is linked to its likeliest term.
DEFAULT_THRESHOLD = 0.7
# In characters. Anything longer is a clause, and no name.
_LONGEST_MENTION = 40
# A typo is nearly, but not quite, as sure as an exact match.
_TYPO_SCORE = 0.95
# Too many words of two characters sound like some term.
_SHORTEST_TYPO = 3


@dataclass(frozen=True)
class Link:
    """A term, and the probability that the mention means it."""

    term: Term
    score: float


def log_odds(rows: np.ndarray, weights: Mapping[str, np.ndarray]) -> np.ndarray:
    """Return each candidate's log odds against "no match", from its row of features."""
    hidden = np.maximum(rows @ weights["kernel"] + weights["bias"], 0)
    return np.asarray(hidden @ weights["head"] + weights["shift"])


class Linker:
    """Links mentions to one lexicon."""

    def __init__(self, lexicon: Lexicon, language: Language = CHINESE) -> None:
        self._lexicon = lexicon
        self._spaced = SpellingMatcher(lexicon, language) if language.has_spaces else None
        stored = read_description(pretrained.LINKER, "linker")["weights"]
        self._weights = {name: np.array(values) for name, values in stored.items()}
        # Reversed, so that the first of several homophones wins.
        self._by_sound = {
            by_sound(spelling): spelling for spelling in reversed(lexicon.by_spelling)
        }

    @cached_property
    def _index(self) -> SimilarityIndex:
        return SimilarityIndex(self._lexicon)

    def candidates(self, mention: str) -> list[Link]:
        """Return the terms that a mention may mean, likeliest first."""
        if term := self._lexicon.get(mention):
            return [Link(term, 1.0)]
        mention = normalise(mention).strip()
        if self._spaced:
            return [
                Link(term, _TYPO_SCORE)
                for start, end, term in self._spaced.matches(mention)
                if start == 0 and end == len(mention)
            ]
        if not mention or len(mention) > _LONGEST_MENTION or not self._lexicon.terms:
            return []
        if (spelling := self._by_sound.get(by_sound(mention))) and _is_typo(mention, spelling):
            return [Link(self._lexicon.by_spelling[spelling], _TYPO_SCORE)]
        terms, rows = self._index.describe(mention)
        if not terms:
            return []
        odds = np.exp(log_odds(rows, self._weights))
        probabilities = odds / (1 + odds.sum())
        return [Link(terms[i], float(probabilities[i])) for i in np.argsort(-probabilities)]

    def link(self, mention: str, threshold: float = DEFAULT_THRESHOLD) -> Link | None:
        """Return the likeliest term, or None for no match."""
        links = self.candidates(mention)
        if links and links[0].score >= threshold:
            return links[0]
        return None


def _is_typo(mention: str, spelling: str) -> bool:
    """Of two texts that sound alike, tell whether the first is the second mistyped."""
    wrong = Hamming.distance(mention, spelling)
    is_close = len(mention) >= _SHORTEST_TYPO and wrong <= len(mention) / 2
    return is_close and not contrast(mention, spelling)
