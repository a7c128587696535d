"""The calls that show a patient's conversation. Each reading is logged."""

from __future__ import annotations

import base64
import time

import sqlalchemy as sa

from rasa_medqa.errors import MedqaError
from rasa_medqa.project.photos import Photos
from rasa_medqa.records.database import AUDIT, FEEDBACK, HANDOVERS
from rasa_medqa.records.staff import Role
from rasa_medqa.vision.images import as_jpeg

from .calls import WRITERS, Context, Json, call
from .inbox_questions import UNSATISFIED
from .transcripts import transcript

TURNS_AT_FIRST = 40
_MOST_TURNS = 2000
_OPENED = "conversation.open"
# An open chat is read every few seconds. It is logged again after this long.
_LOG_SECONDS = 10 * 60


def _check_access(context: Context, sender: str) -> None:
    """An agent reads those who came to the queue, and an editor those who came to the inbox."""
    queries = []
    if context.user.has(Role.AGENT):
        was_queued = (HANDOVERS.c.sender == sender) & (HANDOVERS.c.channel != "")
        queries.append(sa.select(HANDOVERS.c.sender).where(was_queued))
    if context.user.has(*WRITERS):
        queries.append(sa.select(FEEDBACK.c.sender).where(UNSATISFIED, FEEDBACK.c.sender == sender))
    if not any(context.records.rows(query.limit(1)) for query in queries):
        raise MedqaError(
            "That conversation is no longer stored, or your role may not read it.",
            zh="这段对话已不存在，或者你的角色无权查看。",
        )


def _log_reading(context: Context, sender: str) -> None:
    logged = (
        sa.select(AUDIT.c.id)
        .filter_by(actor=context.actor.name, address=context.address, action=_OPENED, target=sender)
        .where(AUDIT.c.time > time.time() - _LOG_SECONDS)
    )
    if not context.records.rows(logged.limit(1)):
        context.audit(_OPENED, sender)


@call(Role.AGENT, *WRITERS)
def read(context: Context, sender: str, turns: int = TURNS_AT_FIRST) -> Json:
    """Return the end of a conversation."""
    _check_access(context, sender)
    _log_reading(context, sender)
    return transcript(context.records, sender, min(max(turns, 1), _MOST_TURNS))


@call(Role.AGENT, *WRITERS)
def photo(context: Context, sender: str, image_id: str) -> Json:
    """Return a patient's photo as base64, or nothing once it has expired."""
    _check_access(context, sender)
    _log_reading(context, sender)
    image = Photos(context.project).get(sender, image_id)
    return {"jpeg": base64.b64encode(as_jpeg(image)).decode() if image else ""}
