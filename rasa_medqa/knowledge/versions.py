"""The versions of an entry, their reviews, and the rule for which of them patients get."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .entry import Entry

_COMPACT_JSON = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


@dataclass(frozen=True)
class Author:
    """Who makes a change. `batch` names the import that it is part of."""

    name: str = ""
    batch: str = ""
    # What they write waits for a reviewer, even where reviews are not required.
    must_wait: bool = False
    time: float = field(default_factory=time.time)


@dataclass(frozen=True)
class Review:
    """A reviewer's decision. `signature` and `date` are what an approved entry shows."""

    reviewer: str
    signature: str
    time: float
    date: str
    is_approval: bool = True
    note: str = ""


@dataclass(frozen=True)
class Version:
    """An entry as one change left it. Without an entry, the change was a removal."""

    entry: Entry | None
    # 0 for an entry that was stored before versions were kept.
    time: float = 0
    author: str = ""
    origin: str = ""
    batch: str = ""
    # It waits for a reviewer, even where reviews are not required.
    is_held: bool = False
    review: Review | None = None

    @property
    def approval(self) -> Review | None:
        """Its review, if that was an approval."""
        return self.review if self.review and self.review.is_approval else None

    @property
    def signed(self) -> Entry | None:
        """The entry, with the name and date of its approval."""
        if not self.entry or not (approval := self.approval):
            return self.entry
        return replace(self.entry, reviewer=approval.signature, review_date=approval.date)


def served_version(versions: Sequence[Version], *, requires_review: bool) -> Version | None:
    """Return the newest version that patients may get. A removal never waits."""
    for version in reversed(versions):
        if not version.entry:
            return None
        if version.approval or not (requires_review or version.is_held):
            return version
    return None


def _differing(fields: dict[str, Any], known: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value != known.get(name, "")}


def versions_to_json(versions: Sequence[Version], served: Entry | None) -> str:
    """Keep only how each version differs from the served entry, so that no text is stored twice."""
    known = served.to_json() if served else {}
    rows = []
    for version in versions:
        row = {name: value for name, value in vars(version).items() if value}
        if not version.entry:
            row["entry"] = None
        elif version.entry is served:
            row["entry"] = {}
        else:
            row["entry"] = _differing(version.entry.to_json(), known)
        if version.review:
            row["review"] = vars(version.review)
        rows.append(row)
    return _COMPACT_JSON.encode(rows)


def versions_from_json(text: str | None, served: Entry | None) -> tuple[Version, ...]:
    """Rebuild what `versions_to_json` returned. An earlier format has no text."""
    if not text:
        return ()
    known = served.to_json() if served else {"question": "", "answer": ""}
    versions = []
    for row in json.loads(text):
        if row["entry"] is not None:
            row["entry"] = Entry.from_json(known | row["entry"])
        if "review" in row:
            row["review"] = Review(**row["review"])
        versions.append(Version(**row))
    return tuple(versions)
