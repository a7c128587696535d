"""Sends emergencies to help, whatever else the bot was doing."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar

from pydantic import StrictInt
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.shared.core.domain import Domain
from rasa.shared.core.events import BotUttered, Event, SlotSet
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_medqa.project.folder import Project
from rasa_medqa.triage.assessed import noted_assessment
from rasa_medqa.triage.exchanges import EXCHANGES, last_exchange, stored_exchanges
from rasa_medqa.triage.levels import ALARMS, CRISIS, POSSIBLE, SELF_HARM, TRIAGE_TEXT, Assessment
from rasa_medqa.triage.replies import (
    NEEDED_RESPONSES,
    alarm_responses,
    replaces_warning,
    warning_response,
)

from ._reflex_policy import LISTEN, PolicyOptions, ReflexPolicy, Turn, leaving_form


def _remembering(text: str, alarm: Assessment, tracker: DialogueStateTracker) -> list[Event]:
    """Keep the message, so that it can be answered if the patient says it is no emergency."""
    if EXCHANGES not in tracker.slots:
        return []
    earlier = stored_exchanges(tracker)
    last = last_exchange(tracker)
    had_self_harm = any(exchange.get("self_harm") for exchange in earlier)
    first_alarm = (last.get("first_alarm") or last["question"]) if last.get("alarm") else ""
    # As the new last exchange, it must carry the patient and any earlier self-harm forward.
    exchange = {
        "question": text,
        "patient": last.get("patient", {}),
        "alarm": True,
        "first_alarm": first_alarm,
        "is_only_crisis": alarm.level == CRISIS,
        "self_harm": had_self_harm or alarm.kind == SELF_HARM,
        "follows_self_harm": had_self_harm,
    }
    return [SlotSet(EXCHANGES, [*earlier[-1:], exchange])]


class _Options(PolicyOptions):
    # Above every other policy.
    priority: StrictInt = 100


@DefaultV1Recipe.register(
    DefaultV1Recipe.ComponentType.POLICY_WITHOUT_END_TO_END_SUPPORT, is_trainable=True
)
class TriagePolicy(ReflexPolicy):
    """Acts on `RedFlagDetector`'s verdict with plain responses, so it needs no action server."""

    NEEDS: ClassVar[tuple[str, ...]] = NEEDED_RESPONSES
    OPTIONS = _Options

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._outbox = Project().outbox()

    def _react(
        self, turn: Turn, tracker: DialogueStateTracker, domain: Domain
    ) -> tuple[str, Iterable[Event]] | None:
        level = turn.message.parse_data.get("triage")
        kind = turn.message.parse_data.get("triage_kind", "")
        if level in ALARMS:
            return self._alarm(Assessment(level, kind), turn, tracker)
        if level != POSSIBLE:
            return None
        warning = warning_response(kind, domain.action_names_or_texts)
        if warning in turn.actions:
            return LISTEN, []
        said = [e.metadata.get("utter_action") for e in turn.events if isinstance(e, BotUttered)]
        is_replaced = any(replaces_warning(response or "", kind) for response in said)
        return (warning, []) if said and not is_replaced else None

    def _alarm(
        self, alarm: Assessment, turn: Turn, tracker: DialogueStateTracker
    ) -> tuple[str, Iterable[Event]]:
        replies = alarm_responses(alarm)
        if turn.actions:
            unsaid = [reply for reply in replies if reply not in turn.actions]
            next_action = unsaid[0] if unsaid else LISTEN
            return next_action, []
        text = turn.message.parse_data.get(TRIAGE_TEXT) or turn.message.text or ""
        # The gate of `medqa serve` has sent the alert for an alarm that it noted.
        is_alerted = noted_assessment(text) == alarm
        # A turn of a test story has no channel.
        if (channel := turn.message.input_channel) and not is_alerted:
            self._outbox.send(alarm.level, tracker.sender_id, channel, text)
        return replies[0], leaving_form(tracker) + _remembering(text, alarm, tracker)
