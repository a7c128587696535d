"""Reads what, who and how long from a complaint, and makes a question of them."""

from __future__ import annotations

from collections.abc import Sequence

from rasa_medqa.text.languages import Language
from rasa_medqa.text.normalise import normalise

from .followups import patient_in


def known_details(text: str, conditions: Sequence[str], language: Language) -> tuple[str, str, str]:
    """Return what is wrong, with whom and since when, as far as a first message says."""
    text = normalise(text)
    what = language.LIST_SEPARATOR.join(
        name for name in conditions if not language.VAGUE.fullmatch(normalise(name))
    )
    who = patient_in(text, language) or (
        myself.group() if (myself := language.MYSELF.match(text)) else ""
    )
    # The age of a baby and the weeks of a pregnancy come before the complaint, not after it.
    start = text.find(normalise(conditions[0])) if conditions and patient_in(text, language) else 0
    since = language.DURATION.search(text, max(start, 0))
    return what, who, since.group() if since else ""


def complaint_question(what: str, who: str, language: Language) -> str:
    """Return the question that a complaint amounts to."""
    what = normalise(what).strip(" 。!,")
    patient = "" if patient_in(what, language) else patient_in(normalise(who), language)
    if language.PATIENT_GROUPS["child"].fullmatch(patient):
        patient = language.CHILD
    return f"{patient}{language.SPACE}{what}".strip() + (
        "" if language.QUESTION.search(what) else language.WHAT_TO_DO
    )


def has_lasted(duration: str, language: Language) -> bool:
    """Tell whether a complaint has gone on for about two weeks or more."""
    return bool(language.LONG_LASTING.search(normalise(duration)))
