"""Runs a matcher of release 0.1, which reads characters and needs no encoder.

Operators may have promoted one. Nothing trains this kind any more.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rasa_medqa.models.features import Alphabet, pad
from rasa_medqa.models.stored import Runner, StoredNetwork, read_description
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.sentence import Sentence, Token

from .matcher import member_folder

KIND = "matcher"
_MEMBER_KIND = "matcher-member"
# It reads this many characters of each text.
_LONGEST_QUESTION = 48
LONGEST_ANSWER = 96


def _by_standard_name(token: Token) -> Token:
    if not token.term:
        return token
    return Token(normalise(token.term), 0, 0, token.pos, token.term, token.term_type)


def canonical(sentence: Sentence) -> Sentence:
    """Write each term by its standard name, and drop the closing punctuation."""
    tokens = [_by_standard_name(token) for token in sentence.tokens]
    while len(tokens) > 1 and not any(map(str.isalnum, tokens[-1].text)):
        tokens.pop()
    return sentence.rebuilt(tokens)


class CharacterMatcher:
    """Averages the logits of its member networks."""

    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.description = read_description(folder, KIND)
        self._alphabet = Alphabet(self.description["characters"])
        self._members = [
            Runner(StoredNetwork(member_folder(folder, number), _MEMBER_KIND), device)
            for number in range(self.description["members"])
        ]

    def logits(
        self, question: Sentence, candidates: Sequence[Sentence], *, is_answer: bool = False
    ) -> np.ndarray:
        """Return the log odds that each canonical candidate means, or answers, the question."""
        longest = LONGEST_ANSWER if is_answer else _LONGEST_QUESTION
        asked = pad([self._alphabet.encode(question, _LONGEST_QUESTION)] * len(candidates))
        stored = pad([self._alphabet.encode(candidate, longest) for candidate in candidates])
        answer_flags = np.full(len(candidates), is_answer, np.float32)
        logits = np.mean([run(asked, stored, answer_flags)[0] for run in self._members], axis=0)
        return np.asarray(logits if is_answer else logits / self.description["temperature"])
