"""What the actions that use the knowledge base share."""

from __future__ import annotations

import asyncio
import logging
from abc import ABC, abstractmethod
from pathlib import Path

from rasa_sdk import Action, Tracker
from rasa_sdk.executor import CollectingDispatcher
from rasa_sdk.types import DomainDict

from rasa_medqa.errors import MedqaError
from rasa_medqa.project.live import shared_answerer
from rasa_medqa.project.template import REVIEW_RESPONSE, starter_responses
from rasa_medqa.triage.replies import REMINDERS

from ._memory import Events
from ._turn import Turn

logger = logging.getLogger(__name__)


class KnowledgeAction(Action, ABC):
    """Loads the matcher when the server starts, and works off the event loop."""

    def __init__(self) -> None:
        self._live = shared_answerer(Path.cwd())

    async def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict
    ) -> Events:
        """Run `respond` in a thread."""
        return await asyncio.to_thread(self._respond_or_apologise, dispatcher, tracker, domain)

    def _respond_or_apologise(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict
    ) -> Events:
        try:
            turn = Turn(self._live.current(), self._live.feedback, dispatcher, tracker)
            events = self.respond(turn)
        except MedqaError as error:
            logger.error("%s", error)
            return self.fail(dispatcher)
        _add_review_dates(dispatcher, domain, turn.language.code)
        fill_missing_responses(dispatcher, domain, turn.language.code)
        return events

    def fail(self, dispatcher: CollectingDispatcher) -> Events:
        """Reply when the knowledge base cannot be used."""
        dispatcher.utter_message(response="utter_unavailable")
        return []

    @abstractmethod
    def respond(self, turn: Turn) -> Events:
        """Reply, and return the events."""


def _add_review_dates(dispatcher: CollectingDispatcher, domain: DomainDict, language: str) -> None:
    """Add the reviewer's line to the answer itself, so that any wording of the reply shows it."""
    for message in dispatcher.messages:
        if message.get("review_date"):
            own = domain.get("responses", {}).get(REVIEW_RESPONSE)
            variants = own or starter_responses(language)[REVIEW_RESPONSE]
            wording = variants[0].get("text", "")
            for name in ("reviewer", "review_date"):
                wording = wording.replace(f"{{{name}}}", message[name])
            message["answer"] = f"{message['answer']}\n{wording}".rstrip()


def fill_missing_responses(
    dispatcher: CollectingDispatcher, domain: DomainDict, language: str
) -> None:
    """Use the starter's wording for each response that the project's older domain lacks."""
    if "responses" not in domain:
        return
    for message in dispatcher.messages:
        name = message["response"]
        # The starter's reminder may name the wrong telephone number for this project.
        if name not in domain["responses"] and REMINDERS.get(name) in domain["responses"]:
            name = REMINDERS[name]
            message.update(response=name, template=name)
        if name not in domain["responses"] and name in starter_responses(language):
            default = starter_responses(language)[name][0]
            message.update(response=None, template=None, text=default["text"].format_map(message))
            message["utter_action"] = name
            message["buttons"] = message["buttons"] or default.get("buttons", [])
