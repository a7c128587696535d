"""The matcher's first layer: the encoder's token vectors, with the features of hard attention."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rasa_medqa.models.encoder.vectors import TOKEN_WIDTH, Encoded, unit
from rasa_medqa.terms.lexicon import Lexicon
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.sentence import Sentence

# The columns that follow a piece's vector.
IMPORTANCE = TOKEN_WIDTH
PART = TOKEN_WIDTH + 1
PIECE_ID = TOKEN_WIDTH + 2
SHARED_CHARACTERS = TOKEN_WIDTH + 3
SYNONYM = TOKEN_WIDTH + 4
COLUMNS = TOKEN_WIDTH + 5
# The values of PART. Padding is 0.
IN_QUESTION = 1
IN_ANSWER = 2


@dataclass(frozen=True)
class Stored:
    """A candidate: its normalised text, with the answer if it has one, and its vectors."""

    text: str
    encoded: Encoded


@dataclass(frozen=True)
class Asked:
    """A message, its vectors, and the lexicon that gives its terms' synonyms."""

    sentence: Sentence
    encoded: Encoded
    lexicon: Lexicon

    @cached_property
    def pieces(self) -> list[str]:
        """The text of each piece."""
        return [self.sentence.text[start:end].strip() for start, end in self.encoded.offsets]

    @cached_property
    def terms(self) -> list[tuple[np.ndarray, list[str]]]:
        """For each term, a mask of its pieces, and every way to write it."""
        starts, ends = self.encoded.offsets.T
        return [
            ((starts < token.end) & (token.start < ends), self.lexicon.spellings_of(token.term))
            for token in self.sentence.tokens
            if token.term
        ]


def stored_text(question: str, answer: str, encoded: Encoded) -> Stored:
    """Return a candidate, with as much of its answer as the encoder read."""
    has_answer = encoded.question_length < len(encoded.ids)
    end_of_last_piece = int(encoded.offsets[-1, 1]) if has_answer else 0
    return Stored(normalise(f"{question}\n{answer[:end_of_last_piece]}"), encoded)


def _rows(texts: Sequence[Encoded]) -> np.ndarray:
    """Return a padded batch with a row for each piece. Hard attention is filled in later."""
    longest = max(len(text.ids) for text in texts)
    rows = np.zeros((len(texts), longest, COLUMNS), np.float32)
    for padded, text in zip(rows, texts, strict=True):
        own = padded[: len(text.ids)]
        own[:, :TOKEN_WIDTH] = text.tokens
        own[:, IMPORTANCE] = text.importance
        own[:, PIECE_ID] = text.ids
        own[:, PART] = IN_ANSWER
        own[: text.question_length, PART] = IN_QUESTION
    return rows


def _shared_characters(piece: str, text: str) -> float:
    """Return the share of a piece's characters that a text has. A Latin piece counts whole."""
    if not piece:
        return 0.0
    if piece.isascii():
        return 1.0 if piece in text else 0.0
    return sum(character in text for character in piece) / len(piece)


def network_inputs(pairs: Sequence[tuple[Asked, Stored]]) -> tuple[np.ndarray, ...]:
    """Return the messages' rows, the candidates' rows, and each pair's cosine."""
    messages = _rows([asked.encoded for asked, _ in pairs])
    for rows, (asked, stored) in zip(messages, pairs, strict=True):
        own = rows[: len(asked.pieces)]
        shares = [_shared_characters(piece, stored.text) for piece in asked.pieces]
        own[:, SHARED_CHARACTERS] = shares
        for term_mask, spellings in asked.terms:
            if any(spelling in stored.text for spelling in spellings):
                own[term_mask, SYNONYM] = 1
    ours = unit(np.stack([asked.encoded.sentence for asked, _ in pairs]))
    theirs = unit(np.stack([stored.encoded.sentence for _, stored in pairs]))
    candidates = _rows([stored.encoded for _, stored in pairs])
    cosines = (ours * theirs).sum(axis=1)
    return messages, candidates, cosines
