"""Triage reads one message. This applies its limits for babies when the age came in another."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from rasa_medqa.answering.dialogue.conversation import Reply
from rasa_medqa.answering.dialogue.wording import is_detail
from rasa_medqa.errors import UnavailableError
from rasa_medqa.project.folder import Project
from rasa_medqa.project.live_chat import CAN_PUSH, LiveChat
from rasa_medqa.project.triage import limits_of
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.patients import Patient
from rasa_medqa.triage.levels import EMERGENCY, NONE
from rasa_medqa.triage.limits import Limit, findings

from ._memory import Events, Exchange
from ._turn import Turn

logger = logging.getLogger(__name__)


@cache
def _limits_by_age(root: Path) -> list[Limit]:
    return [limit for limit in limits_of(Project(root)) if limit.under_months is not None]


def _complaint(turn: Turn) -> str:
    """Return what the patient has typed, with the question before if this only adds to it."""
    last = turn.memory.last
    if last.vague or is_detail(turn.message):
        return f"{last.question}\n{turn.text}".strip()
    return turn.text


def _alert_staff(turn: Turn, text: str) -> None:
    project = Project()
    sender = turn.tracker.sender_id
    channel = turn.tracker.get_latest_input_channel() or ""
    project.outbox().send(EMERGENCY, sender, channel, text)
    if CAN_PUSH in (turn.tracker.latest_message.get("metadata") or {}):
        try:
            LiveChat(project).raise_alarm(sender, channel, EMERGENCY, text)
        except UnavailableError as error:
            logger.error("An alarm could not be queued for the agents. %s", error)


def _raise_alarm(turn: Turn, complaint: str, patient: Patient) -> Events:
    is_age_stated = patient.words in normalise(complaint)
    _alert_staff(turn, complaint if is_age_stated else f"{patient.words}\n{complaint}")
    turn.say("utter_emergency")
    alarm = Exchange(complaint, alarm=True, follows_self_harm=turn.memory.is_at_risk)
    return turn.memory.keep([alarm], topic="", patient=patient)


def say_replies_or_alarm(turn: Turn, replies: Sequence[Reply]) -> Events:
    """Say the replies, unless the complaint is an emergency at the patient's age."""
    patient = replies[-1].result.question.patient
    # A pipeline without `RedFlagDetector` gives no level, and wants no triage.
    level = turn.tracker.latest_message.get("triage")
    if not level or not patient.is_child:
        return turn.say_replies(replies)
    complaint = _complaint(turn)
    limits = _limits_by_age(Path.cwd())
    found = list(findings(limits, normalise(complaint), turn.language, earlier=patient))
    if any(finding.level == EMERGENCY and finding.certain for finding in found):
        return _raise_alarm(turn, complaint, patient)
    events = turn.say_replies(replies)
    if found and level == NONE:
        turn.say("utter_possible_same_day")
    return events
