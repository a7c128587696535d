"""Reads which of the offered questions a user means."""

from __future__ import annotations

from rasa_medqa.text.language import Language
from rasa_medqa.text.normalise import normalise

# What a language's `ordinals` give for "the last one".
_LAST = -1


def chosen_position(text: str, offered: int, language: Language) -> int | None:
    """Return the position, from 0, that 2, 第二个 or 最后一个 names, if it was offered."""
    found = language.dialogue.choice.fullmatch(normalise(text).strip())
    if not found or not offered:
        return None
    word = next(filter(None, found.groups()))
    number = int(word) if word.isdecimal() else language.dialogue.ordinals.get(word, 0)
    if number == _LAST:
        return offered - 1
    return number - 1 if 1 <= number <= offered else None


def is_choice(text: str, language: Language) -> bool:
    """Tell whether a message picks by number, whether or not so many were offered."""
    return bool(language.dialogue.choice.fullmatch(normalise(text).strip()))


def rejects_all(text: str, language: Language) -> bool:
    """Tell whether the user says that none of the offered questions is theirs."""
    return bool(language.dialogue.none_of_these.fullmatch(normalise(text)))
