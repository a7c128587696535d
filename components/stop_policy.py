"""Lets the user leave any form by saying so."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar

from pydantic import Field, StrictInt, StrictStr
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.shared.core.constants import ACTION_DEACTIVATE_LOOP_NAME
from rasa.shared.core.domain import Domain
from rasa.shared.core.events import ActionExecuted, ActiveLoop, Event, SlotSet, UserUttered
from rasa.shared.core.generator import TrackerWithCachedStates
from rasa.shared.core.trackers import DialogueStateTracker

from ._options import Share
from ._reflex_policy import LISTEN, PolicyOptions, ReflexPolicy, Turn

_STOPPED = "utter_stopped"
_OWN_EXITS = "forms_with_own_exit"


def _is_offered_answer(text: str | None, tracker: DialogueStateTracker) -> bool:
    """Tell whether a text is one of the form's own buttons, which may well include 取消."""
    buttons = tracker.latest_bot_utterance.data.get("buttons") or []
    payloads = [button.get("payload") for button in buttons]
    return text in payloads and not str(text).startswith("/")


class _Options(PolicyOptions):
    priority: StrictInt = 85
    intents: list[StrictStr] = Field(["stop"])
    # High, since the classifier also sees names and other free text.
    threshold: Share = 0.8


@DefaultV1Recipe.register(
    DefaultV1Recipe.ComponentType.POLICY_WITHOUT_END_TO_END_SUPPORT, is_trainable=True
)
class StopPolicy(ReflexPolicy):
    """Ends the active form, empties its slots and says `utter_stopped`.

    A rule cannot do this: it names one form, and never applies while a slot takes any text.
    A form for which a rule or a story says what follows one of `intents` is left to that.
    """

    NEEDS: ClassVar[tuple[str, ...]] = (_STOPPED,)
    OPTIONS = _Options
    _options: _Options

    def _learn(self, trackers: list[TrackerWithCachedStates]) -> dict[str, Any]:
        """Note the forms during which some rule or story has one of `intents`."""
        forms = set()
        for tracker in trackers:
            form = None
            for event in tracker.events:
                if isinstance(event, ActiveLoop):
                    form = event.name
                elif isinstance(event, UserUttered) and event.intent_name in self._options.intents:
                    forms.add(form)
        return {_OWN_EXITS: sorted(filter(None, forms))}

    def _react(
        self, turn: Turn, tracker: DialogueStateTracker, domain: Domain
    ) -> tuple[str, Iterable[Event]] | None:
        if turn.actions:
            first = next(event for event in turn.events if isinstance(event, ActionExecuted))
            if first.policy != type(self).__name__:
                return None
            next_action = LISTEN if _STOPPED in turn.actions else _STOPPED
            return next_action, []
        form = tracker.active_loop_name
        if not form or form in self._learnt[_OWN_EXITS]:
            return None
        message = turn.message
        is_sure = message.intent.get("confidence", 1) >= self._options.threshold
        if message.intent_name not in self._options.intents or not is_sure:
            return None
        if _is_offered_answer(message.text, tracker):
            return None
        # By now a slot may hold these very words, and the next form would start half full.
        emptied = [SlotSet(slot, None) for slot in domain.required_slots_for_form(form)]
        return ACTION_DEACTIVATE_LOOP_NAME, emptied
