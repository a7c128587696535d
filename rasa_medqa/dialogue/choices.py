"""Reads which of the offered questions a user means."""

from __future__ import annotations

from rasa_medqa.text import chinese
from rasa_medqa.text.normalise import normalise


def chosen_position(text: str, offered: int) -> int | None:
    """Return the position, from 0, that 2, 第二个 or 最后一个 names, if it was offered."""
    text = normalise(text)
    if offered and chinese.LAST in text:
        return offered - 1
    named = [
        position for position, digits in enumerate(chinese.ORDINALS) if set(digits) & set(text)
    ]
    return named[0] if len(named) == 1 and named[0] < offered else None
