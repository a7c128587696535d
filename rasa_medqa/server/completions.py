"""The bot behind OpenAI's chat API, so that any client of a language model can talk to it."""

from __future__ import annotations

import asyncio
import logging
import time
import uuid
from collections.abc import Callable, Sequence
from typing import Any

from pydantic import ValidationError
from rasa.core.channels.channel import CollectingOutputChannel, UserMessage
from sanic import Sanic, response
from sanic.exceptions import InvalidUsage
from sanic.request import Request
from sanic.response import HTTPResponse

from rasa_medqa.channels.menus import typed_number
from rasa_medqa.channels.photos import IMAGE
from rasa_medqa.channels.rest import readable
from rasa_medqa.project.folder import Project
from rasa_medqa.project.photos import IMAGE_FAULT

from .bot import Bot
from .completion_format import MODEL, CompletionRequest, completion_response, error_response
from .gate import Gate
from .transcripts import Said, Transcripts

CHANNEL = "openai"
_ANSWER = "action_answer_question"
# Of a transcript that matches no known conversation, so many of the patient's messages are read.
_MOST_REPLAYED = 8
# An emergency's reply waits this long for each use of a store that may be frozen.
_ALARM_STORE_SECONDS = 0.3

logger = logging.getLogger(__name__)


async def _within(seconds: float | None, use: Callable[..., Any], *arguments: object) -> Any:
    """Make a call in a thread, and return None if it takes too long."""
    try:
        return await asyncio.wait_for(asyncio.to_thread(use, *arguments), seconds)
    except asyncio.TimeoutError:
        return None


def _photo(url: str) -> dict[str, str]:
    """Return a photo's metadata. Only a data URL counts: the bot fetches no caller's address."""
    if not url:
        return {}
    return {IMAGE: url} if url.startswith("data:") else {IMAGE_FAULT: "missing"}


def _as_text(replies: Sequence[dict[str, Any]], site: str) -> tuple[str, list[str]]:
    """Return the replies as Markdown with numbered buttons, and those buttons' payloads."""
    paragraphs = []
    payloads: list[str] = []
    for reply in replies:
        paragraphs.append(reply.get("text"))
        if reply.get("image"):
            paragraphs.append(f"![]({reply['image']})")
        lines = []
        for button in reply.get("buttons") or []:
            payloads.append(button.get("payload") or button["title"])
            lines.append(f"{len(payloads)}. {button['title']}")
        paragraphs.append("\n".join(lines))
    text = "\n\n".join(filter(None, paragraphs))
    return text.replace("](pictures/", f"]({site.rstrip('/')}/pictures/"), payloads


class Completions:
    """Gives each request's last message its turn, in the conversation that it belongs to."""

    def __init__(self, project: Project, bot: Bot, gate: Gate) -> None:
        self._agent = bot.agent
        self._gate = gate
        self._transcripts = Transcripts(project.short_lived_values())
        self._settings = project.settings()
        self._longest_message = project.language().longest_message if self._has_answers else 0

    @property
    def _has_answers(self) -> bool:
        return _ANSWER in self._agent.domain.action_names_or_texts

    async def complete(self, request: CompletionRequest) -> HTTPResponse:
        """Reply to the last message."""
        transcript = request.transcript()
        if not transcript or transcript[-1].role != "user":
            return error_response(400, "The last of `messages` should have the role `user`.")
        *earlier, last = transcript
        user = request.user or ""
        text = readable(last.text)
        is_alarm = await self._gate.is_alarm(text)
        timeout = _ALARM_STORE_SECONDS if is_alarm else None
        if request.chat_id:
            sender = f"{CHANNEL}:{request.chat_id}"
        elif known := await _within(timeout, self._transcripts.take, user, earlier):
            sender = known
        else:
            sender = f"{CHANNEL}:{uuid.uuid4().hex}"
            if not is_alarm:
                await self._catch_up(sender, earlier)
        if number := typed_number(text):
            payload = await _within(timeout, self._transcripts.pressed, sender, int(number))
            text = payload or text

        output = CollectingOutputChannel()
        message = UserMessage(text, output, sender, None, CHANNEL, metadata=_photo(last.image))
        await self._gate.handle_message(message)
        reply, payloads = _as_text(output.messages, self._settings.public_url)

        await _within(timeout, self._transcripts.keep_buttons, sender, payloads)
        if not request.chat_id:
            transcript.append(Said("assistant", reply))
            await _within(timeout, self._transcripts.keep, sender, user, transcript)
        return completion_response(request, sender.removeprefix(f"{CHANNEL}:"), reply)

    async def _catch_up(self, sender: str, earlier: Sequence[Said]) -> None:
        """Bring a new conversation to where its transcript stands, if that can be done in time."""
        asked = [readable(said.text) for said in earlier if said.role == "user"][-_MOST_REPLAYED:]
        if asked and self._has_answers:
            try:
                await asyncio.wait_for(self._replay(sender, asked), self._settings.turn_seconds)
            except Exception as error:
                logger.error("Earlier messages could not be read (%s).", type(error).__name__)

    async def _replay(self, sender: str, asked: Sequence[str]) -> None:
        """Learn the topic and the patient again. No policy runs, so nothing is booked twice."""
        unheard = CollectingOutputChannel()
        for text in asked:
            is_words = text.strip() and not text.lstrip().startswith("/")
            if is_words and len(text) <= self._longest_message:
                await self._agent.log_message(UserMessage(text, unheard, sender, None, CHANNEL))
                for action in (_ANSWER, "action_listen"):
                    await self._agent.execute_action(sender, action, unheard, None, None)


def add_completions(app: Sanic, project: Project, bot: Bot) -> None:
    """Add `/v1/chat/completions` and `/v1/models`."""
    completions = Completions(project, bot, app.ctx.agent)
    model = {"id": MODEL, "object": "model", "created": int(time.time()), "owned_by": "operator"}

    @app.get("/v1/models")
    async def list_models(_: Request) -> HTTPResponse:
        return response.json({"object": "list", "data": [model]})

    @app.get(f"/v1/models/{MODEL}")
    async def one_model(_: Request) -> HTTPResponse:
        return response.json(model)

    @app.post("/v1/chat/completions")
    async def complete(request: Request) -> HTTPResponse:
        try:
            body = CompletionRequest.parse_obj(request.json)
        except InvalidUsage:
            return error_response(400, "The body is not JSON.")
        except ValidationError as error:
            fault = error.errors()[-1]
            return error_response(400, f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}.")
        return await completions.complete(body)
