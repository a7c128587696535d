"""The calls of the Inbox page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import sqlalchemy as sa

from rasa_medqa.errors import MedqaError
from rasa_medqa.knowledge.entry import LONGEST_QUESTION, MOST_ALTERNATIVES, Entry
from rasa_medqa.knowledge.stores.cluster import batched
from rasa_medqa.project.folder import CONSOLE_ORIGIN
from rasa_medqa.records.database import FEEDBACK, LESSONS

from . import inbox_questions
from .calls import PAGE_SIZE, WRITERS, Context, Json, call
from .entries import EDITING
from .inbox_questions import UNSATISFIED, Asked, Order, Reason, matching

_MOST_QUESTIONS = 200


def _occurrence(context: Context, row: Any) -> Json:
    entry = context.store.get(row.entry_id) if row.entry_id else None
    found = inbox_questions.occurrence(context.records, row)
    return asdict(found) | {"entry_question": entry.question if entry else ""}


def _shown(context: Context, asked: Asked) -> Json:
    # A vote against an answer says more than a later question that got none.
    query = FEEDBACK.select().filter_by(id=asked.latest_unhelpful or asked.latest)
    examples = [_occurrence(context, row) for row in context.records.rows(query)]
    counts = {"times": asked.times, "unhelpful": asked.unhelpful}
    return {"question": asked.question, "examples": examples, **counts}


@call(*WRITERS)
def topics(
    context: Context,
    handled: bool = False,
    reason: Reason = "",
    query: str = "",
    order: Order = "commonest",
    page: int = 0,
) -> Json:
    """Return a page of topics, each a list of the wordings in which it was asked."""
    condition = matching(handled=handled, reason=reason, query=query)
    groups = inbox_questions.topics(context.records, context.answerer.tokenizer, condition, order)
    shown = []
    for group in groups[page * PAGE_SIZE : (page + 1) * PAGE_SIZE]:
        shown.append([_shown(context, asked) for asked in group])
    return {"topics": shown, "total": len(groups)}


@call(*WRITERS)
def occurrences(context: Context, question: str, handled: bool = False, page: int = 0) -> Json:
    """Return a page of the times that one question was asked, the latest first."""
    query = FEEDBACK.select().where(matching(handled=handled), FEEDBACK.c.question == question)
    rows, total = context.records.page(query.order_by(FEEDBACK.c.id.desc()), page, PAGE_SIZE)
    return {"rows": [_occurrence(context, row) for row in rows], "total": total}


def _rows(context: Context, questions: Sequence[str], *, handled: bool) -> list[Any]:
    if len(questions) > _MOST_QUESTIONS:
        raise MedqaError(
            f"Choose up to {_MOST_QUESTIONS} questions.",
            zh=f"一次最多处理 {_MOST_QUESTIONS} 个问题。",
        )
    query = sa.select(FEEDBACK.c.id, FEEDBACK.c.sender, FEEDBACK.c.question)
    chosen = FEEDBACK.c.question.in_(questions)
    return context.records.rows(query.where(matching(handled=handled), chosen))


def _mark(context: Context, ids: Sequence[int], *, handled: bool) -> None:
    with context.records.begin() as connection:
        for batch in batched(ids):
            change = FEEDBACK.update().where(UNSATISFIED, FEEDBACK.c.id.in_(batch))
            connection.execute(change.values(handled=handled))


@call(*WRITERS)
def dismiss(context: Context, questions: list[str]) -> Json:
    """Take questions out of the inbox, and return the arguments with which `undo` restores them."""
    ids = [row.id for row in _rows(context, questions, handled=False)]
    _mark(context, ids, handled=True)
    context.audit("inbox.dismiss", detail=str(len(ids)))
    return {"ids": ids}


@call(*WRITERS)
def put_back(context: Context, questions: list[str]) -> Json:
    """Return questions that were dealt with to the inbox."""
    ids = [row.id for row in _rows(context, questions, handled=True)]
    _mark(context, ids, handled=False)
    context.audit("inbox.put_back", detail=str(len(ids)))
    return {}


def _entry(context: Context, entry_id: str) -> Entry:
    if not (entry := context.store.get(entry_id)):
        raise MedqaError(f"There is no entry {entry_id}.", zh=f"条目 {entry_id} 已不存在。")
    return entry


def _add_wordings(context: Context, entry_id: str, wordings: Sequence[str]) -> list[str]:
    """Add wordings to an entry, and return those that it did not have."""
    if any(len(wording) > LONGEST_QUESTION for wording in wordings):
        raise MedqaError(
            f"A wording may have {LONGEST_QUESTION} characters.",
            zh=f"一个问法最多 {LONGEST_QUESTION} 个字。",
        )
    with EDITING:
        entry = _entry(context, entry_id)
        new = [w for w in dict.fromkeys(wordings) if w and w not in entry.wordings]
        if len(entry.alternatives) + len(new) > MOST_ALTERNATIVES:
            raise MedqaError(
                f"An entry may have {MOST_ALTERNATIVES} other wordings.",
                zh=f"一个条目最多有 {MOST_ALTERNATIVES} 个其他问法。",
            )
        if new:
            worded = replace(entry, alternatives=(*entry.alternatives, *new))
            context.store.merge([worded], CONSOLE_ORIGIN, overwrite=True)
    return new


@call(*WRITERS)
def attach(
    context: Context,
    entry_id: str,
    questions: list[str],
    wordings: list[str],
    is_tried: bool = False,
) -> Json:
    """Deal with questions by adding wordings to an entry, and return the arguments of `undo`.

    Each question has its wording, as the form shows it. Only that is saved, and an empty one not.
    A question that `is_tried` by staff need not be in the inbox.
    """
    if len(wordings) != len(questions):
        raise MedqaError("Give one wording for each question.", zh="每个问题应对应一个问法。")
    tidied = [" ".join(wording.split()) for wording in wordings]
    wording_of = dict(zip(questions, tidied, strict=True))
    rows = _rows(context, questions, handled=False)
    if not is_tried and {row.question for row in rows} != set(questions):
        raise MedqaError(
            "Somebody has dealt with that question already.", zh="这个问题已经有人处理过了。"
        )
    new = _add_wordings(context, entry_id, list(wording_of.values()))
    # `medqa forget` needs to know whose question a wording came from.
    askers = {(row.sender, wording_of[row.question]) for row in rows}
    lessons = [
        {"sender": sender, "question": wording, "entry_id": entry_id}
        for sender, wording in askers
        if wording in new
    ]
    if lessons:
        with context.records.begin() as connection:
            connection.execute(LESSONS.insert(), lessons)
    ids = [row.id for row in rows]
    _mark(context, ids, handled=True)
    context.audit("inbox.attach", entry_id)
    return {"ids": ids, "entry_id": entry_id, "wordings": new}


@call(*WRITERS)
def undo(
    context: Context, ids: list[int], entry_id: str = "", wordings: list[str] | None = None
) -> Json:
    """Take back a `dismiss` or an `attach`."""
    if wordings:
        with EDITING:
            entry = _entry(context, entry_id)
            kept = tuple(wording for wording in entry.alternatives if wording not in wordings)
            context.store.merge([replace(entry, alternatives=kept)], CONSOLE_ORIGIN, overwrite=True)
        taught = (LESSONS.c.entry_id == entry_id) & LESSONS.c.question.in_(wordings)
        with context.records.begin() as connection:
            connection.execute(LESSONS.delete().where(taught))
    _mark(context, ids, handled=False)
    context.audit("inbox.put_back", entry_id, str(len(ids)))
    return {}
