"""Says what a photo shows, and answers about the product or the terms printed in it."""

from __future__ import annotations

import logging

from rasa_sdk import Tracker
from rasa_sdk.events import SlotSet
from rasa_sdk.executor import CollectingDispatcher
from rasa_sdk.types import DomainDict

from rasa_medqa.answering.dialogue.conversation import Conversation
from rasa_medqa.answering.dialogue.followups import Context
from rasa_medqa.answering.dialogue.labels import read_label
from rasa_medqa.answering.dialogue.wording import is_detail
from rasa_medqa.bounded import BoundedQueue, BusyError
from rasa_medqa.errors import UnavailableError
from rasa_medqa.project.folder import Project
from rasa_medqa.project.photos import (
    IMAGE_FAULT,
    IMAGE_ID,
    PLATFORM_HOSTS,
    Photos,
    linked_photo,
    open_viewer,
)
from rasa_medqa.vision.downloads import download
from rasa_medqa.vision.images import BadImageError

from ._base import KnowledgeAction
from ._memory import Events, Exchange
from ._photo import answer_about, offer_questions, photo_questions
from ._turn import Turn

# With more photos than this in the queue, the last would wait until its channel gives up.
_MOST_WAITING = 6
# How long the first photo waits for ResNet-50 to arrive.
_DOWNLOAD_SECONDS = 20
# Each has a response, `utter_photo_FAULT`.
_FAULTS = ("too_large", "unreadable", "busy", "missing")
logger = logging.getLogger(__name__)


class ActionCaptionImage(KnowledgeAction):
    """Reads a photo. Photos have a thread of their own, so text answers never wait for them."""

    def __init__(self) -> None:
        super().__init__()
        project = Project()
        self._photos = Photos(project)
        self._queue = BoundedQueue(_MOST_WAITING)
        self._viewer = open_viewer(project, patience=_DOWNLOAD_SECONDS)

    def name(self) -> str:
        """Return the name that stories use."""
        return "action_caption_image"

    async def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict
    ) -> Events:
        """Refuse at once, or wait for the photo's turn."""
        message = tracker.get_last_event_for("user") or {}
        fault = (message.get("metadata") or {}).get(IMAGE_FAULT)
        if fault not in _FAULTS:
            try:
                if link := linked_photo(message):
                    await self._fetch(link, message["input_channel"], tracker)
                return await self._queue.run(
                    lambda: self._respond_or_apologise(dispatcher, tracker, domain)
                )
            except BadImageError as error:
                fault = error.fault
            except BusyError:
                fault = "busy"
            except UnavailableError as error:
                logger.error("A photo was lost: %s", error)
                fault = "missing"
        dispatcher.utter_message(response=f"utter_photo_{fault}")
        return [SlotSet("topic", None)]

    async def _fetch(self, link: str, channel: str, tracker: Tracker) -> None:
        """Make a linked photo look like an uploaded one."""
        content = await download(link, PLATFORM_HOSTS[channel])
        image_id = await self._queue.run(lambda: self._photos.keep(tracker.sender_id, content))
        text = (tracker.latest_message.get("text") or "").replace(link, "")
        tracker.latest_message.update(text=text, metadata={IMAGE_ID: image_id})

    def respond(self, turn: Turn) -> Events:
        """Reply to a photo. It always replaces the topic, so 这个 never means an earlier one."""
        image_id = (turn.tracker.latest_message.get("metadata") or {}).get(IMAGE_ID)
        image = self._photos.get(turn.tracker.sender_id, str(image_id))
        if not image:
            turn.say("utter_photo_missing")
            return _forget_topic(turn)
        sight = self._viewer.look(image)
        label = read_label(sight.lines, turn.answerer.tokenizer)
        turn.memory.label = label
        if not label:
            turn.say(f"utter_photo_{sight.kind}", caption=sight.caption)
            return _answer_alone(turn) or _forget_topic(turn)

        turn.say("utter_photo_terms", terms=" / ".join(label.names))
        if not turn.message.verbatim or is_detail(turn.message):
            return offer_questions(turn, label, Exchange())
        if photo_questions(turn, label).is_about_photo(turn.message, came_with_it=True):
            return answer_about(turn, label, Context())
        return _answer_alone(turn) or offer_questions(turn, label, Exchange())


def _answer_alone(turn: Turn) -> Events | None:
    """Answer the text that came with a photo, if it makes sense without the photo."""
    message = turn.message
    points_at_photo = turn.language.labels.pointer.search(message.sentence.text)
    if not message.verbatim or (points_at_photo and not message.subjects):
        return None
    replies = Conversation(turn.answerer).replies(message, Context(patient=turn.memory.patient))
    for reply in replies:
        result = reply.result
        if result.decision == "answer" or (result.question.subjects and result.suggestions):
            return turn.say_replies(replies)
    return None


def _forget_topic(turn: Turn) -> Events:
    return turn.memory.keep([], topic="", patient=turn.message.patient.after(turn.memory.patient))
