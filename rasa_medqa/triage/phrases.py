"""Finds an operator's phrases in normalised text."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from functools import cache

from rasa_medqa.files.tables import Row
from rasa_medqa.text.language import Language
from rasa_medqa.text.languages import LANGUAGES
from rasa_medqa.text.negation import denials
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.sentence import Span

Phrases = tuple[str, ...]
_GAP = "*"
# More gaps would make matching slow.
_MOST_GAPS = 3
# People list phrases with these too. Read as one phrase, such a list would never match.
_LIST_MARK = re.compile("[、；;]")
# A comma that is not part of a number.
_COMMA = re.compile(r"[,，](?!\d)")
logger = logging.getLogger(__name__)


def fold(text: str) -> str:
    """Return the text as triage reads it: normalised, on one line, with plain apostrophes."""
    lines = [" ".join(line.split()) for line in normalise(text).replace("’", "'").split("\n")]
    return "; ".join(filter(None, lines))


def _language_of(phrase: str) -> Language:
    for language in LANGUAGES.values():
        if language.is_written_in(phrase):
            return language
    return LANGUAGES["en"]


@cache
def pattern_of(phrases: Phrases) -> re.Pattern[str]:
    """Match any of the phrases. Each follows its own language, or English if it has none."""
    choices = []
    for phrase in map(fold, phrases):
        syntax = _language_of(phrase).red_flags
        parts = [re.escape(part.strip()) for part in phrase.split(_GAP) if part.strip()]
        choices.append(syntax.flag_edge + syntax.flag_gap.join(parts) + syntax.flag_edge)
    return re.compile("|".join(choices))


@cache
def _longest_parts(phrases: Phrases) -> list[str]:
    """Return each phrase's longest stretch without a gap, which any match must contain."""
    return [max(map(str.strip, fold(phrase).split(_GAP)), key=len) for phrase in phrases]


def asserted(phrases: Phrases, text: str) -> Iterator[Span]:
    """Yield where the text holds one of the phrases without denying it."""
    # Looking for plain text is many times quicker than the pattern, and rules most rows out.
    if not any(part in text for part in _longest_parts(phrases)):
        return
    for found in pattern_of(phrases).finditer(text):
        # As an untyped mention, so that 不想活 and 喘不上气 do not deny themselves.
        span = Span(*found.span(), "")
        if not any(denials(text, [span], language) for language in LANGUAGES.values()):
            yield span


def read_phrases(row: Row, column: str) -> Phrases:
    """Return the phrases of a cell, refusing one that would match anything."""
    items = row.items(column)
    if len(items) == 1:
        items = [part.strip() for part in _LIST_MARK.split(items[0]) if part.strip()]
    phrases = tuple(items)
    if len(phrases) == 1 and _COMMA.search(phrases[0]):
        logger.warning("%s: %r is one phrase. If it is a list, part it with |.", row.place, *items)
    for phrase in phrases:
        if not fold(phrase).strip(f"{_GAP} ") or fold(phrase).count(_GAP) > _MOST_GAPS:
            raise row.error(f"{phrase!r} needs some words, and {_MOST_GAPS} gaps (*) at most")
    return phrases
