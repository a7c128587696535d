"""Counts in English messages."""

from __future__ import annotations

# The nouns whose plural is more than an added s.
_PLURALS = {"alias": "aliases", "entry": "entries"}


def counted(number: int, noun: str) -> str:
    """Return a number with its noun: "1 term", or "2 terms"."""
    if number == 1:
        return f"1 {noun}"
    plural = _PLURALS.get(noun, f"{noun}s")
    return f"{number} {plural}"
