"""Cuts text into the word pieces that the encoder reads."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer

from rasa_medqa.text.normalise import normalise

TOKENIZER = "tokenizer.json"
START = 0
PADDING = 1
SEPARATOR = 2
# An entry's vector is the mean of its question's tokens, plus this much of its answer's mean.
ANSWER_WEIGHT = 0.6
# SentencePiece puts this before every run of Chinese. Alone it carries no meaning.
_WORD_START = "▁"
# No piece is longer, so text past this many characters for each wanted piece is never read.
_LONGEST_PIECE = 16


@dataclass(frozen=True)
class Pieces:
    """Piece ids, each with its offsets in the text. The answer's come after `question_length`."""

    ids: list[int]
    offsets: list[tuple[int, int]]
    question_length: int


class PieceTokenizer:
    """Folds width, case and traditional script first, so the vocabulary need not hold them."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._word_start = self._tokenizer.token_to_id(_WORD_START)

    def _cut(self, text: str, first: int, limit: int) -> list[tuple[int, tuple[int, int]]]:
        encoding = self._tokenizer.encode(normalise(text[: limit * _LONGEST_PIECE]))
        pieces = [(first, (0, 0))]
        for piece, offsets in zip(encoding.ids, encoding.offsets, strict=True):
            if piece != self._word_start:
                pieces.append((piece, offsets))
        return pieces[:limit]

    def __call__(self, question: str, answer: str = "", *, limit: int) -> Pieces:
        """Return at most `limit` pieces of a text, or of a question followed by its answer."""
        pieces = self._cut(question, START, limit)
        question_length = len(pieces)
        if answer and question_length < limit:
            pieces += self._cut(answer, SEPARATOR, limit - question_length)
        return Pieces(
            ids=[piece for piece, _ in pieces],
            offsets=[offsets for _, offsets in pieces],
            question_length=question_length,
        )
