"""One question with its answer."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rasa_medqa.text.markdown import words_of

LONGEST_QUESTION = 500
LONGEST_ANSWER = 30_000
LONGEST_ID = 200
MOST_ALTERNATIVES = 200
# The `read_by` of an entry whose text was recognised in a picture.
OCR = "ocr"
# Format 1 had the first nine fields. A later one enters the digest only when it is set.
_FORMAT_1_FIELDS = 9


@dataclass(frozen=True, kw_only=True)
class Entry:
    """`alternatives` are other wordings of the question; `topic` is what follow-ups refer to."""

    id: str
    question: str
    alternatives: tuple[str, ...] = ()
    answer: str
    topic: str = ""
    source: str = ""
    link: str = ""
    reviewer: str = ""
    review_date: str = ""
    audience: str = ""
    # The origin of the document of which this is a section.
    from_document: str = ""
    read_by: str = ""

    def to_json(self) -> dict[str, Any]:
        """Return the fields by name."""
        return dict(vars(self))

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Entry:
        """Rebuild what `to_json` returned."""
        return cls(**{**fields, "alternatives": tuple(fields.get("alternatives", ()))})

    @property
    def wordings(self) -> tuple[str, ...]:
        """The question, and then its alternatives."""
        return (self.question, *self.alternatives)

    @property
    def answer_words(self) -> str:
        """The answer as it is searched: without Markdown, and the addresses that it holds."""
        return words_of(self.answer)

    @property
    def awaits_review(self) -> bool:
        """OCR misreads doses, so what it read is served only once a person has signed for it."""
        return self.read_by == OCR and not self.reviewer

    @property
    def digest(self) -> str:
        """A fingerprint of the content. Stores keep it, so it must stay as it is."""
        fields = list(vars(self).items())
        values = [value for _, value in fields[:_FORMAT_1_FIELDS]]
        values += [[name, value] for name, value in fields[_FORMAT_1_FIELDS:] if value]
        return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:24]
