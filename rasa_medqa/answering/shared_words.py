"""How far two texts use the same words. The encoder, which reads meaning, blurs that."""

from __future__ import annotations

from rasa_medqa.models.matcher.character_matcher import canonical
from rasa_medqa.text.sentence import Sentence

# Jieba's parts of speech for nouns, verbs, adjectives and other words that carry content.
_CONTENT_TAGS = (*"nvaiblsjzx", "eng")
_FUNCTION_WORD_WEIGHT = 0.3
# How much of a missing word is made up for when the other text has all of its characters.
_SHARED_UNITS_CREDIT = 0.8


class Words:
    """A sentence with its terms by their standard names, and each word weighted by its IDF."""

    def __init__(self, sentence: Sentence) -> None:
        standard = canonical(sentence)
        self.text = standard.text
        language = sentence.language
        self._language = language
        self._units = set(language.units(self.text))
        self._weights = {}
        for token in standard.tokens:
            if token.term:
                self._weights[token.text] = 1.0
            elif token.text.isalnum():
                factor = 1.0 if token.pos.startswith(_CONTENT_TAGS) else _FUNCTION_WORD_WEIGHT
                self._weights[token.text] = factor * language.idf(token.text)

    def overlap(self, other: Words) -> float:
        """Return the Dice coefficient of the two texts' characters, or of their English stems."""
        return 2 * len(self._units & other._units) / (len(self._units) + len(other._units) or 1)

    def missing_from(self, text: str) -> tuple[float, float]:
        """Return the share of the words' weight that a text lacks, and the largest loss."""
        theirs = set(self._language.units(text))
        losses = [0.0]
        for word, weight in self._weights.items():
            if word not in text:
                units = self._language.units(word)
                shared = sum(unit in theirs for unit in units) / (len(units) or 1)
                losses.append(weight * (1 - _SHARED_UNITS_CREDIT * shared))
        return sum(losses) / (sum(self._weights.values()) or 1), max(losses)
