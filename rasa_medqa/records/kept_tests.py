"""The test cases that staff keep, each with its latest result and its latest pass."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from .database import TEST_CASES, Records

# To give the entry; to give or offer it; to give no entry; to send the patient to help.
Expectation = Literal["answer", "offer", "decline", "alarm"]
Outcome = dict[str, Any]
_KEY_DIGITS = 16


@dataclass(frozen=True)
class KeptTest:
    """`turns` are what is sent, and `titles` how each is shown, which differs for a button."""

    turns: list[str]
    titles: list[str]
    expect: Expectation
    entry_id: str
    author: str
    latest: Outcome | None = None
    last_pass: Outcome | None = None

    @property
    def key(self) -> str:
        """The same for the same messages, so that no two cases contradict each other."""
        return hashlib.sha256(json.dumps(self.turns).encode()).hexdigest()[:_KEY_DIGITS]


def _kept_test(row: Any) -> KeptTest:
    return KeptTest(
        turns=json.loads(row.turns),
        titles=json.loads(row.titles),
        expect=row.expect,
        entry_id=row.entry_id,
        author=row.author,
        latest=json.loads(row.latest or "null"),
        last_pass=json.loads(row.last_pass or "null"),
    )


class KeptTests:
    """The table of test cases."""

    def __init__(self, records: Records) -> None:
        self._records = records

    def cases(self, keys: Sequence[str] | None = None) -> list[KeptTest]:
        """Return the cases with these keys, or all of them, the newest first."""
        query = TEST_CASES.select().order_by(TEST_CASES.c.time.desc())
        if keys is not None:
            query = query.where(TEST_CASES.c.key.in_(keys))
        return list(map(_kept_test, self._records.rows(query)))

    def keep(self, case: KeptTest) -> None:
        """Store a case, in place of any with the same messages."""
        row = {
            "key": case.key,
            "turns": json.dumps(case.turns),
            "titles": json.dumps(case.titles),
            "expect": case.expect,
            "entry_id": case.entry_id,
            "author": case.author,
        }
        with self._records.begin() as connection:
            connection.execute(TEST_CASES.delete().filter_by(key=case.key))
            connection.execute(TEST_CASES.insert(), row)

    def note_outcome(self, case: KeptTest, outcome: Outcome) -> None:
        """Store what a run gave, unless the case has been changed or removed meanwhile."""
        values = {"latest": json.dumps(outcome)}
        if outcome["has_passed"]:
            values["last_pass"] = values["latest"]
        same = {"key": case.key, "expect": case.expect, "entry_id": case.entry_id}
        with self._records.begin() as connection:
            connection.execute(TEST_CASES.update().filter_by(**same).values(values))

    def remove(self, key: str) -> None:
        """Remove a case."""
        with self._records.begin() as connection:
            connection.execute(TEST_CASES.delete().filter_by(key=key))
