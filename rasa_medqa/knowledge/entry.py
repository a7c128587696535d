"""One question with its answer."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

LONGEST_QUESTION, LONGEST_ANSWER, LONGEST_ID, MOST_ALTERNATIVES = 500, 30_000, 200, 200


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
    def digest(self) -> str:
        """A fingerprint of the content. Stores keep it, so it must stay as it is."""
        return hashlib.sha256(json.dumps(list(vars(self).values())).encode()).hexdigest()[:24]
