"""Queues the patient for an agent, or gives the operator's contact. It also alerts the staff."""

from __future__ import annotations

import asyncio
import logging

from rasa_sdk import Action, Tracker
from rasa_sdk.executor import CollectingDispatcher
from rasa_sdk.types import DomainDict

from rasa_medqa.errors import UnavailableError
from rasa_medqa.project.folder import Project
from rasa_medqa.project.live_chat import CAN_PUSH, LiveChat

from ._base import fill_missing_responses
from ._memory import Events

logger = logging.getLogger(__name__)


class ActionRequestHuman(Action):
    """Hands the chat to staff, whom it alerts by the same webhook as triage does."""

    def __init__(self) -> None:
        project = Project()
        self._language = project.language_code()
        self._live_chat = LiveChat(project)
        self._outbox = project.outbox()
        # Under plain `rasa run`, nothing else takes up the alerts from before a restart.
        self._outbox.start()

    def name(self) -> str:
        """Return the name that stories use."""
        return "action_request_human"

    async def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict
    ) -> Events:
        """Say what will happen. A clinic without agents replies with `utter_contact`."""
        sender = tracker.sender_id
        channel = tracker.get_latest_input_channel() or ""
        text = tracker.latest_message.get("text") or ""
        self._outbox.send("human_requested", sender, channel, text)
        metadata = tracker.latest_message.get("metadata") or {}
        response = "utter_contact"
        values: dict[str, str] = {}
        # `medqa serve` sets this key only if the clinic has agents.
        if CAN_PUSH in metadata:
            typed = "" if text.startswith("/") else text
            try:
                request = self._live_chat.request
                response, values = await asyncio.to_thread(request, sender, channel, typed)
            except UnavailableError as error:
                logger.error("%s", error)
        dispatcher.utter_message(response=response, **values)
        if response == "utter_handover_queued" and not metadata[CAN_PUSH]:
            dispatcher.utter_message(response="utter_handover_no_push")
        fill_missing_responses(dispatcher, domain, self._language)
        return []
