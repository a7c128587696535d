"""Reads what, who and how long from a complaint, and makes a question of them."""

from __future__ import annotations

from collections.abc import Sequence

from rasa_medqa.text import chinese
from rasa_medqa.text.normalise import normalise

from .followups import patient_in


def known_details(text: str, conditions: Sequence[str]) -> tuple[str, str, str]:
    """Return what is wrong, with whom and since when, as far as a first message says."""
    text = normalise(text)
    what = "、".join(name for name in conditions if not chinese.VAGUE.fullmatch(normalise(name)))
    who = patient_in(text) or (myself.group() if (myself := chinese.MYSELF.match(text)) else "")
    # The age of a baby and the weeks of a pregnancy come before the complaint, not after it.
    start = text.find(normalise(conditions[0])) if conditions and patient_in(text) else 0
    since = chinese.DURATION.search(text, max(start, 0))
    return what, who, since.group() if since else ""


def complaint_question(what: str, who: str) -> str:
    """Return the question that a complaint amounts to."""
    what = normalise(what).strip(" 。!,")
    patient = "" if patient_in(what) else patient_in(normalise(who))
    if chinese.PATIENT_GROUPS["child"].fullmatch(patient):
        patient = chinese.CHILD
    return patient + what + ("" if chinese.QUESTION.search(what) else chinese.WHAT_TO_DO)


def has_lasted(duration: str) -> bool:
    """Tell whether a complaint has gone on for about two weeks or more."""
    return bool(chinese.LONG_LASTING.search(normalise(duration)))
