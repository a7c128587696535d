"""Prometheus metrics. No label holds anything that a user wrote."""

from __future__ import annotations

from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from prometheus_client import Counter, Gauge, Histogram

from rasa_medqa.records.alerts import TEST_CHANNEL
from rasa_medqa.triage.levels import TRIAGE_TEXT

_STAGES = Histogram(
    "medqa_stage_seconds",
    "Time in each stage of a turn.",
    ["stage"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
)
DECISIONS = Counter("medqa_decisions", "Questions by what the bot did.", ["decision"])
TRIAGE = Counter("medqa_triage", "Messages that triage flagged.", ["level"])
ERRORS = Counter("medqa_errors", "Refusals and failures.", ["kind"])
ALERTS_WAITING = Gauge("medqa_alerts_waiting", "Alerts on this host that are not yet delivered.")
# By response. A turn with several of these counts as the first that is listed.
_DECISION_OF = {
    "utter_answer": "answer",
    "utter_answer_without_source": "answer",
    "utter_answer_start": "answer",
    "utter_answer_start_without_source": "answer",
    "utter_suggest": "suggest",
    "utter_ask_who": "suggest",
    "utter_no_answer": "abstain",
    "utter_out_of_scope": "abstain",
}


@dataclass
class Outcome:
    """What came of a turn; one without a question has no decision."""

    decision: str = ""
    triage: str = "none"
    # The messages that were an emergency only when they were read together.
    joined_alarm: str = ""
    # The bot said nothing, though the conversation is not paused.
    is_silent: bool = False


# The gate sets an empty one before a turn, and `note_turn` fills it in.
OUTCOME: ContextVar[Outcome | None] = ContextVar("outcome", default=None)


def timed(stage: str) -> AbstractContextManager[object]:
    """Measure a block."""
    timer: AbstractContextManager[object] = _STAGES.labels(stage).time()
    return timer


def note_turn(tracker: Any) -> None:
    """Count the tracker's last turn, and tell whoever has set `OUTCOME`."""
    turn = takewhile(lambda event: event.type_name != "user", reversed(tracker.events))
    said = [event.metadata.get("utter_action") for event in turn if event.type_name == "bot"]
    outcome = OUTCOME.get() or Outcome()
    # A pressed suggestion or "more" goes on with a question that is counted already.
    if tracker.latest_message.intent.get("name") not in ("choose_entry", "read_more"):
        decisions = [decision for response, decision in _DECISION_OF.items() if response in said]
        outcome.decision = decisions[0] if decisions else ""
    outcome.triage = tracker.latest_message.parse_data.get("triage") or "none"
    outcome.joined_alarm = tracker.latest_message.parse_data.get(TRIAGE_TEXT, "")
    outcome.is_silent = not said and not tracker.is_paused()
    if outcome.decision and tracker.latest_message.input_channel != TEST_CHANNEL:
        DECISIONS.labels(outcome.decision).inc()
    if "utter_unavailable" in said:
        ERRORS.labels("action").inc()
