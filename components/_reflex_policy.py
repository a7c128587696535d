"""A policy that follows a few fixed conditions, and now and then overrules all that learn."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, ClassVar, TypeVar

from pydantic import StrictInt
from rasa.core.policies.policy import Policy, PolicyPrediction, SupportedData
from rasa.engine.graph import ExecutionContext
from rasa.engine.storage.resource import Resource
from rasa.engine.storage.storage import ModelStorage
from rasa.shared.core.domain import Domain
from rasa.shared.core.events import ActionExecuted, ActiveLoop, Event, SlotSet, UserUttered
from rasa.shared.core.generator import TrackerWithCachedStates
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.exceptions import InvalidConfigException

from rasa_medqa.files.atomic import read_versioned, write_versioned

from ._options import Options

LISTEN = "action_listen"
Self = TypeVar("Self", bound="ReflexPolicy")
_LEARNT = "learnt.json"
_FORMAT = 1


@dataclass(frozen=True)
class Turn:
    """The user's last message, and the events and actions since."""

    message: UserUttered
    events: list[Event]
    actions: list[str]


def _open_turn(tracker: DialogueStateTracker) -> Turn | None:
    """Return the turn in progress, unless no message has come or the bot is listening again."""
    latest_first = takewhile(
        lambda event: not isinstance(event, UserUttered), reversed(tracker.events)
    )
    events = list(latest_first)[::-1]
    actions = [event.action_name or "" for event in events if isinstance(event, ActionExecuted)]
    has_message = len(events) < len(tracker.events)
    if not has_message or LISTEN in actions:
        return None
    message = tracker.events[-len(events) - 1]
    return Turn(message, events, actions)


def leaving_form(tracker: DialogueStateTracker) -> list[Event]:
    """Return the events that end the active form, if there is one."""
    return [ActiveLoop(None), SlotSet("requested_slot", None)] if tracker.active_loop_name else []


class PolicyOptions(Options):
    """Of two policies that both want to act, the one with the higher priority does."""

    priority: StrictInt = 1


class ReflexPolicy(Policy):
    """Subclasses name the responses and actions that they need, and implement `_react`."""

    NEEDS: ClassVar[tuple[str, ...]] = ()
    OPTIONS: ClassVar[type[PolicyOptions]] = PolicyOptions

    def __init__(
        self,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
        **kwargs: Any,
    ) -> None:
        self._options = self.OPTIONS.read(type(self).__name__, config)
        super().__init__(self._options.dict(), model_storage, resource, execution_context, **kwargs)
        self._context = execution_context
        self._learnt: dict[str, Any] = {}

    @classmethod
    def get_default_config(cls) -> dict[str, Any]:
        """Return the options' defaults."""
        return cls.OPTIONS().dict()

    @classmethod
    def load(
        cls: type[Self],
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
        **kwargs: Any,
    ) -> Self:
        """Load what `train` stored. A model of the first release holds nothing."""
        policy = cls(config, model_storage, resource, execution_context)
        with model_storage.read_from(resource) as folder:
            if (folder / _LEARNT).exists():
                policy._learnt = read_versioned(folder / _LEARNT, _FORMAT)
        return policy

    @staticmethod
    def supported_data() -> SupportedData:
        """Stories and rules are alike to it."""
        return SupportedData.ML_AND_RULE_DATA

    def train(
        self, training_trackers: list[TrackerWithCachedStates], domain: Domain, **kwargs: Any
    ) -> Resource:
        """Check that the domain has what the policy needs."""
        if missing := [name for name in self.NEEDS if name not in domain.action_names_or_texts]:
            raise InvalidConfigException(
                f"{type(self).__name__} needs these in the domain: {', '.join(missing)}."
            )
        with self._model_storage.write_to(self._resource) as folder:
            write_versioned(folder / _LEARNT, _FORMAT, self._learn(training_trackers))
        return self._resource

    def _learn(self, trackers: list[TrackerWithCachedStates]) -> dict[str, Any]:
        """Return what the model should keep, which `_react` then finds in `_learnt`."""
        return {}

    def predict_action_probabilities(
        self,
        tracker: DialogueStateTracker,
        domain: Domain,
        rule_only_data: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> PolicyPrediction:
        """Overrule the other policies, or leave the turn to them."""
        probabilities = self._default_predictions(domain)
        turn = _open_turn(tracker)
        reaction = self._react(turn, tracker, domain) if turn else None
        if not reaction:
            return self._prediction(probabilities)
        action, changes = reaction
        probabilities[domain.index_for_action(action)] = 1.0
        # An active form outranks every prediction but one that needs no user.
        return PolicyPrediction(
            probabilities,
            type(self).__name__,
            self.priority,
            optional_events=list(changes),
            is_no_user_prediction=True,
            hide_rule_turn=True,
        )

    def _react(
        self, turn: Turn, tracker: DialogueStateTracker, domain: Domain
    ) -> tuple[str, Iterable[Event]] | None:
        """Return the next action with the events to add, or None to leave it to other policies.

        Rasa asks again after each action, until one is `LISTEN`.
        """
        raise NotImplementedError
