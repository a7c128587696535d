"""The questions that the bot did not answer or answered unhelpfully, and how they were asked."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from rasa_medqa.records.database import FEEDBACK, TURNS, Records
from rasa_medqa.terms.tokenizer import Tokenizer

from .paraphrases import group_paraphrases

Reason = Literal["", "declined", "unhelpful"]
Order = Literal["commonest", "latest"]
UNSATISFIED = FEEDBACK.c.verdict.in_(["declined", "unhelpful"]) & (FEEDBACK.c.question != "")
# Grouping compares every pair, so only this many questions are grouped. The rest stand alone.
_MOST_GROUPED = 3000
# A question is looked for among this many turns before its verdict.
_TURNS_BACK = 8
_MOST_TURNS_READ = 40
# A turn is stored after its verdict, at most this much later.
_LONGEST_TURN_SECONDS = 120
# An earlier message is shown beside a question if it came this shortly before.
_CONTEXT_SECONDS = 10 * 60


class Asked(NamedTuple):
    """One wording: how often it came, and was voted down, and the ids of the latest of each."""

    question: str
    times: int
    unhelpful: int
    latest: int
    latest_unhelpful: int | None


@dataclass(frozen=True)
class Occurrence:
    """One time that a question was asked. `answer` is what was voted down, as it read then."""

    time: float
    sender: str
    words: list[str]
    before: str
    entry_id: str
    answer: str


def matching(*, handled: bool, reason: Reason = "", query: str = "") -> Any:
    """Return the condition for the feedback that a list shows."""
    condition = UNSATISFIED & (FEEDBACK.c.handled == handled)
    if reason:
        condition &= FEEDBACK.c.verdict == reason
    if query:
        folded = sa.func.lower(FEEDBACK.c.question, type_=sa.Text)
        condition &= folded.contains(query.lower(), autoescape=True)
    return condition


def topics(
    records: Records, tokenizer: Tokenizer, condition: Any, order: Order = "commonest"
) -> list[list[Asked]]:
    """Return the questions in groups that ask the same."""
    times = sa.func.count()
    latest = sa.func.max(FEEDBACK.c.id)
    # It is NULL for any other verdict, and COUNT and MAX skip those.
    unhelpful_id = sa.case((FEEDBACK.c.verdict == "unhelpful", FEEDBACK.c.id))
    unhelpful = sa.func.count(unhelpful_id)
    latest_unhelpful = sa.func.max(unhelpful_id)
    query = (
        sa.select(FEEDBACK.c.question, times, unhelpful, latest, latest_unhelpful)
        .where(condition)
        .group_by(FEEDBACK.c.question)
    )
    if order == "commonest":
        query = query.order_by(times.desc())
    wordings = [Asked(*row) for row in records.rows(query.order_by(latest.desc()))]
    to_group = {asked.question: asked for asked in wordings[:_MOST_GROUPED]}
    groups = []
    for questions in group_paraphrases(tuple(to_group), tokenizer):
        groups.append([to_group[question] for question in questions])
    if order == "commonest":
        groups.sort(key=lambda group: -sum(asked.times for asked in group))
    return groups + [[asked] for asked in wordings[_MOST_GROUPED:]]


def _events_before(records: Records, row: Any) -> list[dict[str, Any]]:
    """Return the last messages before a row of feedback, oldest first."""
    query = (
        sa.select(TURNS.c.events)
        .where(TURNS.c.sender == row.sender, TURNS.c.time < row.time + _LONGEST_TURN_SECONDS)
        .order_by(TURNS.c.id.desc())
    )
    events: list[dict[str, Any]] = []
    for (turn,) in records.rows(query.limit(_MOST_TURNS_READ)):
        said = [event for event in json.loads(turn) if event["event"] in ("user", "bot")]
        events = [event for event in said if event.get("timestamp", 0) <= row.time] + events
        # A turn has a message and a reply.
        if len(events) > 2 * _TURNS_BACK:
            break
    return events


def _own_words(question: str, typed: Sequence[dict[str, Any]]) -> tuple[list[str], str]:
    """Return the messages in which a question was asked, and the one before them.

    The stored question may be a part of a message, or be put together from several.
    """
    holding = [i for i, event in enumerate(typed) if question in event["text"]]
    parts = [i for i, event in enumerate(typed) if event["text"] in question]
    positions = holding[-1:] or parts
    if not positions:
        return [question], ""
    words = [typed[i]["text"] for i in positions]
    first = positions[0]
    if first > 0 and typed[first]["timestamp"] - typed[first - 1]["timestamp"] < _CONTEXT_SECONDS:
        return words, typed[first - 1]["text"]
    return words, ""


def occurrence(records: Records, row: Any) -> Occurrence:
    """Look up a row of feedback in its conversation."""
    typed = []
    answer = ""
    for event in _events_before(records, row):
        text = event.get("text") or ""
        if event["event"] == "user" and text and not text.startswith("/"):
            typed.append(event)
        elif row.entry_id and (event.get("metadata") or {}).get("entry_id") == row.entry_id:
            answer = event["metadata"].get("answer") or text
    words, before = _own_words(row.question, typed)
    return Occurrence(row.time, row.sender, words, before, row.entry_id, answer)
