"""The call of the Charts page: how the bot has done, day by day. The database does the counting."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise
from typing import Any

import sqlalchemy as sa

from rasa_medqa.errors import MedqaError
from rasa_medqa.records.database import FEEDBACK, OUTCOMES, STAFF_MESSAGES
from rasa_medqa.records.staff_messages import AGENT

from .calls import WRITERS, Context, Json, call

_MOST_DAYS = 366
_DECISIONS = ("answer", "suggest", "abstain")
_COUNTED = (*_DECISIONS, "emergency", "crisis", "helpful", "unhelpful")


def _between(table: sa.Table) -> Any:
    return (table.c.time >= sa.bindparam("start")) & (table.c.time < sa.bindparam("end"))


def _tally(table: sa.Table, *columns: str) -> Any:
    grouped = [table.c[column] for column in columns]
    return sa.select(*grouped, sa.func.count()).where(_between(table)).group_by(*grouped)


def _senders(table: sa.Table) -> Any:
    return sa.select(sa.func.count(table.c.sender.distinct())).where(_between(table))


_OUTCOMES = _tally(OUTCOMES, "decision", "triage")
_VERDICTS = _tally(FEEDBACK, "verdict")
_PATIENTS = _senders(OUTCOMES)
_SERVED = _senders(STAFF_MESSAGES).where(STAFF_MESSAGES.c.author == AGENT)
_NTH_FASTEST = (
    sa.select(OUTCOMES.c.seconds)
    .where(_between(OUTCOMES), OUTCOMES.c.decision != "")
    .order_by(OUTCOMES.c.seconds)
    .limit(1)
    .offset(sa.bindparam("skipped"))
)


def _counts(connection: Any, span: dict[str, int]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for decision, triage, count in connection.execute(_OUTCOMES, span):
        counts[decision] += count
        counts[triage] += count
    for verdict, count in connection.execute(_VERDICTS, span):
        counts[verdict] += count
    return counts


def _figures(connection: Any, span: dict[str, int], counts: Counter[str]) -> Json:
    questions = sum(counts[decision] for decision in _DECISIONS)
    median = None
    if questions:
        median = connection.scalar(_NTH_FASTEST, span | {"skipped": questions // 2})
    return {
        **{name: counts[name] for name in _COUNTED},
        "start": span["start"],
        "questions": questions,
        "patients": connection.scalar(_PATIENTS, span),
        "served": connection.scalar(_SERVED, span),
        "milliseconds": None if median is None else round(1000 * median),
    }


@call(*WRITERS)
def figures(context: Context, midnights: list[int]) -> Json:
    """Return the figures of each day and of them all. The page's own `midnights` part the days."""
    day_count = len(midnights) - 1
    is_ascending = midnights == sorted(set(midnights))
    if not 1 <= day_count <= _MOST_DAYS or not is_ascending:
        raise MedqaError(
            f"Choose from 1 to {_MOST_DAYS} days.", zh=f"请选择 1 到 {_MOST_DAYS} 天的范围。"
        )
    days = []
    summed: Counter[str] = Counter()
    with context.records.begin() as connection:
        for start, end in pairwise(midnights):
            span = {"start": start, "end": end}
            counts = _counts(connection, span)
            days.append(_figures(connection, span, counts))
            summed += counts
        totals = _figures(connection, {"start": midnights[0], "end": midnights[-1]}, summed)
    retention_days = context.project.settings().retention_days
    return {"days": days, "totals": totals, "retention_days": retention_days}
