"""All that reaches into Rasa's private parts. tests/server/test_internals.py shows why."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import cache
from graphlib import TopologicalSorter
from typing import Any

import jsonschema
import rasa
from rasa.core.actions.action import RemoteAction
from rasa.core.processor import MessageProcessor
from rasa.shared.core.trackers import DialogueStateTracker, EventVerbosity

from rasa_medqa.project.template import OWN_ACTIONS, REVIEW_RESPONSE
from rasa_medqa.triage.levels import Assessment

from .metrics import note_turn, timed
from .nlu_queue import NluQueue
from .payloads import restored_if_offered
from .recent_messages import reassess

RASA_VERSION = "3.6.21"
if rasa.__version__ != RASA_VERSION:
    raise ImportError(f"`medqa serve` needs Rasa {RASA_VERSION}. Plain `rasa run` does not.")


@cache
def _validator() -> Any:
    schema = RemoteAction.action_response_format_spec()
    return jsonschema.validators.validator_for(schema)(schema)


def unpublished_by(broker: Any) -> list[asyncio.Task[None]]:
    """Return what RabbitMQ's broker is still sending. Closing it would drop these events."""
    return list(getattr(broker, "_background_tasks", ()))


class QuickRemoteAction(RemoteAction):
    """A faster action call. Rasa's checks its schema anew each time, and sends all it has."""

    def _validate_action_result(self, result: dict[str, Any]) -> bool:
        if self.name() in OWN_ACTIONS or _validator().is_valid(result):
            return True
        return bool(super()._validate_action_result(result))

    def _action_call_format(self, tracker: Any, domain: Any) -> dict[str, Any]:
        if self.name() not in OWN_ACTIONS:
            return dict(super()._action_call_format(tracker, domain))
        # Our actions read no earlier turns.
        last_message = {"events": [tracker.latest_message.as_dict()]}
        state = tracker.current_state(EventVerbosity.NONE) | last_message
        # Our actions only ask whether a response exists, except for the one that they fill in.
        responses = dict.fromkeys(domain.responses, ())
        responses[REVIEW_RESPONSE] = domain.responses.get(REVIEW_RESPONSE, ())
        return {
            "next_action": self.name(),
            "sender_id": tracker.sender_id,
            "tracker": state,
            "domain": {"responses": responses},
            "version": RASA_VERSION,
        }


class QuickGraphRunner:
    """Runs a model's nodes in an order that is found once. Rasa has Dask plan each run anew."""

    def __init__(self, runner: Any) -> None:
        self.nodes = runner._instantiated_nodes
        self._schema = runner._graph_schema
        self._order_for = cache(self._order)

    def _order(self, *targets: str) -> list[str]:
        needed = self._schema.minimal_graph_schema(list(targets)).nodes
        needs = {name: node.needs.values() for name, node in needed.items()}
        return [name for name in TopologicalSorter(needs).static_order() if name in needed]

    def run(self, inputs: dict[str, Any], targets: list[str]) -> dict[str, Any]:
        """Return the outputs of the target nodes."""
        outputs = dict(inputs)
        for name in self._order_for(*targets):
            needs = self._schema.nodes[name].needs.values()
            # A node takes and returns pairs of a name and an output.
            arguments = [(need, outputs[need]) for need in needs]
            _, outputs[name] = self.nodes[name](*arguments)
        return {name: outputs[name] for name in targets}


class Processor(MessageProcessor):
    """Runs NLU off the event loop, uses the quick action calls, and measures each stage."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.graph_runner: QuickGraphRunner = QuickGraphRunner(self.graph_runner)
        self._nlu = NluQueue()
        self._assess = self.triage()

    async def get_tracker(self, conversation_id: str) -> Any:
        with timed("store"):
            return await super().get_tracker(conversation_id)

    async def parse_message(
        self, message: Any, tracker: Any = None, only_output_properties: bool = True
    ) -> Any:
        if tracker is None:
            tracker = DialogueStateTracker.from_events(message.sender_id, [])
        # Only here is the conversation at hand, with the buttons that actions have made.
        message.text = restored_if_offered(message.text, tracker)

        def parse() -> Any:
            with timed("nlu"):
                parsed = self._parse_message_with_graph(message, tracker, only_output_properties)
                if self._assess:
                    reassess(parsed, tracker, self._assess)
                return parsed

        parsed = await self._nlu.run(message.text or "", parse)
        self._update_full_retrieval_intent(parsed)
        self._check_for_unseen_features(parsed)
        return parsed

    def _predict_next_with_tracker(self, tracker: Any) -> Any:
        with timed("policy"):
            return super()._predict_next_with_tracker(tracker)

    async def _run_action(self, action: Any, *arguments: Any, **options: Any) -> Any:
        if type(action) is not RemoteAction:
            return await super()._run_action(action, *arguments, **options)
        with timed("action"):
            quick = QuickRemoteAction(action.name(), action.action_endpoint)
            return await super()._run_action(quick, *arguments, **options)

    async def save_tracker(self, tracker: Any) -> None:
        note_turn(tracker)
        with timed("store"):
            await super().save_tracker(tracker)

    def triage(self) -> Callable[[str], Assessment] | None:
        """Return the model's triage, if it has `RedFlagDetector` and `TriagePolicy`."""
        # By name, since the package imports no component.
        components = {}
        for node in self.graph_runner.nodes.values():
            for own_or_base_class in type(node._component).__mro__:
                components[own_or_base_class.__name__] = node._component
        if "RedFlagDetector" not in components or "TriagePolicy" not in components:
            return None
        assess: Callable[[str], Assessment] = components["RedFlagDetector"].assess
        return assess
