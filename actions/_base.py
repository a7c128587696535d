"""What the actions that use the knowledge base share."""

from __future__ import annotations

import asyncio
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from rasa_sdk import Action, Tracker
from rasa_sdk.executor import CollectingDispatcher
from rasa_sdk.types import DomainDict

from rasa_medqa.project.live import shared_answerer
from rasa_medqa.ranking.answerer import Answerer

Events = list[dict[str, Any]]


def conditions_in(tracker: Tracker) -> list[str]:
    """Return the diseases and symptoms of the last message as written, except denied ones."""
    text = tracker.latest_message.get("text") or ""
    return [
        text[entity["start"] : entity["end"]]
        for entity in tracker.latest_message.get("entities") or []
        if entity["entity"] in ("disease", "symptom")
        and not entity.get("negated")
        and "link_score" in entity
    ]


def intent_of(tracker: Tracker) -> str:
    """Return the last message's intent."""
    return str((tracker.latest_message.get("intent") or {}).get("name") or "")


class KnowledgeAction(Action, ABC):
    """Loads the matcher when the server starts, and works off the event loop."""

    def __init__(self) -> None:
        self._live = shared_answerer(Path.cwd())

    async def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict
    ) -> Events:
        """Run `respond` in a thread."""
        return await asyncio.to_thread(
            lambda: self.respond(self._live.current(), dispatcher, tracker)
        )

    @abstractmethod
    def respond(
        self, answerer: Answerer, dispatcher: CollectingDispatcher, tracker: Tracker
    ) -> Events:
        """Reply, and return the events."""
