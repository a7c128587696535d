"""The tokenised text that every model reads."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Token:
    """A word. `term` and `term_type` are set when the lexicon knows it."""

    text: str
    start: int
    end: int
    pos: str
    term: str = ""
    term_type: str = ""


@dataclass(frozen=True, slots=True)
class Sentence:
    """Normalised text and its tokens; offsets also fit the original text."""

    text: str
    tokens: tuple[Token, ...]


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """A stretch of text with an entity type."""

    start: int
    end: int
    type: str

    def overlaps(self, other: Span) -> bool:
        """Tell whether the two share a character."""
        return self.start < other.end and other.start < self.end
