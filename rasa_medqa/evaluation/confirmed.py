"""Inbox clicks and users' choices, each as a training pair or as a test question, never both."""

from __future__ import annotations

import zlib

from rasa_medqa.knowledge.stores.protocol import Store
from rasa_medqa.models.matcher.pairs import Pair
from rasa_medqa.records.database import FEEDBACK, LESSONS, Records
from rasa_medqa.text.normalise import squeeze

from .faq import Case

# One question in this many is kept for testing.
_TEST_ONE_IN = 4


def _is_for_testing(question: str) -> bool:
    """The words alone decide, so a question stays on its side whoever asks it, and whenever."""
    return zlib.crc32(squeeze(question).encode()) % _TEST_ONE_IN == 0


def _confirmed(records: Records, store: Store, *, testing: bool) -> list[tuple[Case, str]]:
    """Return the test or the training questions, each with its entry's stored question."""
    votes = records.rows(
        FEEDBACK.select()
        .where(FEEDBACK.c.verdict.in_(["chosen", "unhelpful"]))
        .order_by(FEEDBACK.c.id)
    )
    # A choice that was then voted down teaches nothing.
    regretted = {(v.sender, v.question, v.entry_id) for v in votes if v.verdict == "unhelpful"}
    chosen = [v for v in votes if (v.sender, v.question, v.entry_id) not in regretted]
    lessons = records.rows(LESSONS.select().order_by(LESSONS.c.id))
    # A reviewer's click comes last, and so outranks a choice.
    latest = {row.question: row.entry_id for row in chosen + lessons}
    confirmed = []
    for question, entry_id in latest.items():
        if not question or _is_for_testing(question) != testing:
            continue
        if entry := store.get(entry_id):
            confirmed.append((Case(question, entry_id, same=True), entry.question))
    return confirmed


def confirmed_cases(records: Records, store: Store) -> list[Case]:
    """Return the quarter of the confirmed questions that is kept for testing."""
    return [case for case, _ in _confirmed(records, store, testing=True)]


def with_confirmed_pairs(pairs: list[Pair], records: Records, store: Store) -> list[Pair]:
    """Add the confirmed training questions, and drop any pair that holds a test question."""
    tested = {squeeze(case.query) for case in confirmed_cases(records, store)}
    learnt = [
        Pair(stored, case.query) for case, stored in _confirmed(records, store, testing=False)
    ]
    return [pair for pair in pairs + learnt if not tested & {squeeze(pair.a), squeeze(pair.b)}]
