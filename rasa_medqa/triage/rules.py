"""The red flags and harmless phrases that an operator edits in a spreadsheet."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from rasa_medqa.files.tables import read_table
from rasa_medqa.text.clauses import sentence_at
from rasa_medqa.text.languages import LANGUAGES
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.sentence import Span

from .levels import CRISIS, EMERGENCY, POSSIBLE, Finding
from .phrases import Phrases, asserted, pattern_of, read_phrases

HARMLESS = "harmless"
# A message that repeats a phrase more often than this tells nothing new, and would be slow.
_MOST_MATCHES = 50
# Each column, with the other headers that it may have.
_COLUMNS = {
    "level": ("级别", "等级"),
    "kind": ("类别", "类型"),
    "phrases": ("phrase", "说法", "关键词"),
    "with": ("同时出现", "伴随"),
    "unless": ("除非", "排除"),
}
LEVEL_NAMES = {
    **dict.fromkeys((EMERGENCY, "急症"), EMERGENCY),
    **dict.fromkeys((CRISIS, "自伤"), CRISIS),
    **dict.fromkeys((POSSIBLE, "可能"), POSSIBLE),
    **dict.fromkeys((HARMLESS, "无害"), HARMLESS),
}
logger = logging.getLogger(__name__)


def _is_plain(sentence: str) -> bool:
    """Tell whether a sentence is free of signs of a past event, a general question or a joke."""
    return not any(
        language.is_written_in(sentence) and language.red_flags.not_now.search(sentence)
        for language in LANGUAGES.values()
    )


@dataclass(frozen=True)
class RedFlag:
    """One row of the table, which fires on one of `phrases`.

    The message must also hold one of `company` (the column `with`) if there are any, and none of
    `exceptions` (the column `unless`).
    """

    level: str
    kind: str
    phrases: Phrases
    company: Phrases = ()
    exceptions: Phrases = ()

    def matches(self, text: str) -> list[Span]:
        """Return where the rule fires in a whole normalised message."""
        spans = list(islice(asserted(self.phrases, text), _MOST_MATCHES))
        if not spans or (self.company and not any(asserted(self.company, text))):
            return []
        if self.exceptions and pattern_of(self.exceptions).search(text):
            return []
        return spans

    def finding(self, text: str) -> Finding | None:
        """Return what the rule says of a message, if it fires."""
        spans = self.matches(text)
        if not spans:
            return None
        # The rule's own words are no sign of doubt: an operator may flag 术后出血.
        own_words = pattern_of(self.phrases + self.company)
        sentences = (own_words.sub(" ", sentence_at(text, span.start)) for span in spans)
        return Finding(self.level, self.kind, certain=any(map(_is_plain, sentences)))


def read_red_flags(path: Path) -> list[RedFlag]:
    """Read the rules; a faulty row is an error, since skipping it could cost a life."""
    flags = []
    for row in read_table(path, _COLUMNS, ["level", "phrases"]):
        level = LEVEL_NAMES.get(normalise(row.text("level", required=True)))
        if not level:
            raise row.error("'level' should be emergency, crisis, possible or harmless")
        phrases = read_phrases(row, "phrases")
        if not phrases:
            raise row.error("'phrases' is empty")
        company = read_phrases(row, "with")
        exceptions = read_phrases(row, "unless")
        flags.append(RedFlag(level, row.text("kind"), phrases, company, exceptions))
    if not flags:
        logger.warning("%s has no rows, so triage has no red flags in that language.", path)
    return flags


def flags_from_json(rows: Iterable[Mapping[str, Any]]) -> list[RedFlag]:
    """Rebuild rules from `dataclasses.asdict` of each."""
    return [
        RedFlag(
            level=row["level"],
            kind=row["kind"],
            phrases=tuple(row["phrases"]),
            company=tuple(row["company"]),
            exceptions=tuple(row["exceptions"]),
        )
        for row in rows
    ]
