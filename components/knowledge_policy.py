"""Asks the knowledge base before the rules for small talk, a person or a complaint apply."""

from __future__ import annotations

from collections.abc import Iterable
from typing import ClassVar

from pydantic import Field, StrictInt, StrictStr
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.shared.core.constants import ACTION_SESSION_START_NAME, ACTION_UNLIKELY_INTENT_NAME
from rasa.shared.core.domain import Domain
from rasa.shared.core.events import ActionExecuted, ActionReverted, Event
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_medqa.project.template import OWN_ACTIONS, TRY_KNOWLEDGE, starter_responses
from rasa_medqa.triage.exchanges import last_exchange

from ._reflex_policy import LISTEN, PolicyOptions, ReflexPolicy, Turn

_STARTER_INTENTS = (
    *("request_human", "ask_bot", "chitchat", "report_complaint", "stop", "choose_entry"),
    *("greet", "goodbye", "thanks", "affirm", "deny", "feedback_helpful", "feedback_unhelpful"),
    "read_more",
)
_YES_OR_NO = ("affirm", "deny", "stop")


def _answers_other_flow(turn: Turn, tracker: DialogueStateTracker) -> bool:
    """Tell whether this is a yes or a no to something that the designer's own flow has said."""
    if turn.message.intent_name not in _YES_OR_NO:
        return False
    for event in reversed(tracker.events):
        if isinstance(event, ActionExecuted) and event.action_name != LISTEN:
            ours = (*OWN_ACTIONS, *starter_responses("en"), ACTION_SESSION_START_NAME)
            return event.action_name not in ours
    return False


def _follows_crisis(tracker: DialogueStateTracker) -> bool:
    """Tell whether the bot's last reply was the crisis line."""
    last = last_exchange(tracker)
    return bool(last.get("is_only_crisis")) and not last.get("follow_ups")


class _Options(PolicyOptions):
    # Below this package's other policies, and above Rasa's.
    priority: StrictInt = 80
    intents: list[StrictStr] = Field(list(_STARTER_INTENTS))


@DefaultV1Recipe.register(
    DefaultV1Recipe.ComponentType.POLICY_WITHOUT_END_TO_END_SUPPORT, is_trainable=True
)
class KnowledgePolicy(ReflexPolicy):
    """Runs `action_try_knowledge` before the rule for one of `intents`.

    The intent classifier has never seen the clinic's entries, so a good entry outranks it.
    Intents that are not listed, buttons, forms and confirmations are left alone.
    """

    NEEDS: ClassVar[tuple[str, ...]] = (TRY_KNOWLEDGE,)
    OPTIONS = _Options
    _options: _Options

    def _should_try(self, turn: Turn, tracker: DialogueStateTracker) -> bool:
        message = turn.message
        # A turn of a test story has no channel, and its actions do not run.
        is_typed = bool(message.input_channel) and not (message.text or "").startswith("/")
        # After words of self-harm, a bot's own cheerful goodbye would be wrong.
        is_listed = message.intent_name in self._options.intents or _follows_crisis(tracker)
        is_free = not tracker.active_loop_name and not _answers_other_flow(turn, tracker)
        return is_typed and is_listed and is_free

    def _react(
        self, turn: Turn, tracker: DialogueStateTracker, domain: Domain
    ) -> tuple[str, Iterable[Event]] | None:
        if not turn.actions:
            return (TRY_KNOWLEDGE, []) if self._should_try(turn, tracker) else None
        # The action takes itself back when it has found no good entry.
        if turn.actions != [TRY_KNOWLEDGE] or isinstance(turn.events[-1], ActionReverted):
            return None
        if isinstance(turn.events[-1], ActionExecuted):
            # The action server is down. Rules overlook this one action, so theirs comes next.
            return ACTION_UNLIKELY_INTENT_NAME, [ActionReverted()]
        return LISTEN, []
