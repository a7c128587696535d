"""Patients tell one complaint in several messages, and no one of them need look dangerous."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rasa_medqa.text.language import Language
from rasa_medqa.text.languages import LANGUAGES
from rasa_medqa.text.normalise import normalise

from .levels import ALARMS, EMERGENCY, NONE, POSSIBLE, SELF_HARM, Assessment

# How many messages before the present one are looked at, and for how long.
MOST_EARLIER = 3
RECENT_SECONDS = 30 * 60
# A longer message tells its whole story.
_LONGEST_PIECE = 200


@dataclass(frozen=True)
class Assessed:
    """A text as triage read it, and what it made of it."""

    text: str
    assessment: Assessment


def _is_question(text: str, language: Language) -> bool:
    return bool(language.questions.question.search(normalise(text)))


def _is_piece(earlier: str, text: str, language: Language) -> bool:
    """Tell whether an earlier message may be part of the complaint that `text` adds to."""
    words = language.dialogue
    plain = normalise(earlier)
    if len(earlier) > _LONGEST_PIECE or words.no_emergency.fullmatch(plain):
        return False
    if not _is_question(earlier, language):
        return True
    # "What are the signs of a stroke?" reports nothing, but "my chest hurts, what do I do?" does.
    return bool(words.asks_for_help.search(plain)) and not _is_question(text, language)


def _told_so_far(earlier: Sequence[Assessed], text: str, language: Language) -> list[Assessed]:
    """Return the earlier pieces, back to an emergency. That counts again only if it worsens."""
    pieces: list[Assessed] = []
    for message in reversed(earlier[-MOST_EARLIER:]):
        if message.assessment.level == EMERGENCY:
            is_worse = language.dialogue.worsening.search(normalise(text))
            return [message, *pieces] if is_worse else pieces
        if _is_piece(message.text, text, language):
            pieces.insert(0, message)
    return pieces


def with_earlier_pieces(
    message: Assessed, earlier: Sequence[Assessed], assess: Callable[[str], Assessment]
) -> Assessed:
    """Return the message joined to those before it if that is graver, and otherwise as it is."""
    if message.assessment.level in ALARMS or len(message.text) > _LONGEST_PIECE:
        return message
    everything = normalise(" ".join(one.text for one in [*earlier[-MOST_EARLIER:], message]))
    language = next((one for one in LANGUAGES.values() if one.is_written_in(everything)), None)
    pieces = _told_so_far(earlier, message.text, language) if language else []
    if not language or not pieces:
        return message
    text = f",{language.word_separator}".join(one.text for one in [*pieces, message])
    together = assess(text)
    # One warning is enough for one complaint.
    is_first_doubt = all(one.assessment.level == NONE for one in [*pieces, message])
    is_new_warning = together.level == POSSIBLE and together.kind != SELF_HARM and is_first_doubt
    return Assessed(text, together) if together.level == EMERGENCY or is_new_warning else message
