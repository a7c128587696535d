"""Rasa's REST webhook, made to reply to any message."""

from __future__ import annotations

import asyncio
import logging
from typing import Any

from rasa.core.channels.channel import UserMessage
from rasa.core.channels.rest import RestInput
from sanic import Blueprint
from sanic.exceptions import InvalidUsage
from sanic.request import Request

from rasa_medqa.private_logs import described
from rasa_medqa.records.database import storable
from rasa_medqa.triage.detector import both_ends

from .photos import IMAGE, Handler, storing_photos

# In characters. Both are stored with every turn.
_LONGEST_SENDER = 200
_LONGEST_METADATA = 10_000
# The senders of the channels that prove who a user is.
_RESERVED = ("web:", "wechat:", "wecom:", "feishu:", "telegram:")
logger = logging.getLogger(__name__)


def _body(request: Request) -> dict[str, Any]:
    if not isinstance(request.json, dict):
        raise InvalidUsage(
            'The body should be a JSON object, such as {"sender": "a", "message": "你好"}.'
        )
    return request.json


def checked_sender(sender: object) -> str:
    """Refuse a sender that is too long, or that could pass for a user of another channel."""
    name = storable(str(sender))
    if len(name) > _LONGEST_SENDER or name.startswith(_RESERVED):
        raise InvalidUsage(
            f"A sender has at most {_LONGEST_SENDER} characters, and starts with none of "
            f"{' '.join(_RESERVED)}"
        )
    return name


def readable(message: object) -> str:
    """Return as much of a message as the bot reads; what is not text reads as empty."""
    return storable(both_ends(message)) if isinstance(message, str) else ""


def _catching_errors(handle: Handler) -> Handler:
    """Keep the patient's words out of the log.

    Rasa's route logs the message when its caller hangs up, and all its variables on an error.
    """

    async def handler(message: UserMessage) -> None:
        try:
            await handle(message)
        except asyncio.CancelledError:
            logger.debug("A REST caller hung up.")
        except Exception as error:
            logger.error("A REST message failed.\n%s", described(error))

    return handler


class RestChannel(RestInput):
    """Rasa's own channel fails silently on a message that is not text, and keeps any length."""

    def blueprint(self, on_new_message: Handler) -> Blueprint:
        """Return Rasa's routes; `metadata.image` may hold a photo."""
        routes = super().blueprint(_catching_errors(storing_photos(on_new_message)))

        @routes.middleware("request")
        async def clean(request: Request) -> None:
            # Sanic parses a body once, so Rasa's route reads these values.
            if request.method == "POST":
                body = _body(request)
                if body.get("sender") is not None:
                    body["sender"] = checked_sender(body["sender"])
                body["message"] = readable(body.get("message"))
                channel = str(body.get("input_channel") or self.name())
                body["input_channel"] = storable(channel)[:_LONGEST_SENDER]

        return routes

    def get_metadata(self, request: Request) -> dict[str, Any] | None:
        """Return the metadata, if it is an object."""
        metadata = _body(request).get("metadata")
        if not isinstance(metadata, dict):
            return None
        without_image = {name: value for name, value in metadata.items() if name != IMAGE}
        if len(str(without_image)) > _LONGEST_METADATA:
            raise InvalidUsage(
                f"Apart from its image, metadata has at most {_LONGEST_METADATA} characters."
            )
        return metadata
