"""Rasa's REST webhook, made to reply to any message."""

from __future__ import annotations

from typing import Any

from rasa.core.channels.rest import RestInput
from sanic import Blueprint
from sanic.exceptions import InvalidUsage
from sanic.request import Request

from rasa_medqa.records.database import storable
from rasa_medqa.triage.detector import both_ends

from .photos import IMAGE, Handler, storing_photos

_LONGEST_SENDER, _LONGEST_METADATA = 200, 10_000
_RESERVED = ("web:", "wechat:", "wecom:", "feishu:", "telegram:")


def _body(request: Request) -> dict[str, Any]:
    if not isinstance(request.json, dict):
        raise InvalidUsage(
            'The body should be a JSON object, such as {"sender": "a", "message": "你好"}.'
        )
    return request.json


def checked_sender(sender: object) -> str:
    """Refuse a sender that is too long, or that belongs to a channel with its own proof of who it
    is.
    """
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


class RestChannel(RestInput):
    """Rasa's own channel fails silently on a message that is not text, and keeps any length."""

    async def _extract_sender(self, req: Request) -> str | None:
        sender = _body(req).get("sender")
        return None if sender is None else checked_sender(sender)

    def _extract_message(self, req: Request) -> str:
        return readable(_body(req).get("message"))

    def blueprint(self, on_new_message: Handler) -> Blueprint:
        """Return Rasa's routes; `metadata.image` may hold a photo."""
        return super().blueprint(storing_photos(on_new_message))

    def _extract_input_channel(self, req: Request) -> str:
        return storable(str(_body(req).get("input_channel") or self.name()))[:_LONGEST_SENDER]

    def get_metadata(self, request: Request) -> dict[str, Any] | None:
        """Return the metadata, if it is an object."""
        metadata = _body(request).get("metadata")
        if not isinstance(metadata, dict):
            return None
        if len(str({k: v for k, v in metadata.items() if k != IMAGE})) > _LONGEST_METADATA:
            raise InvalidUsage(
                f"Apart from its image, metadata has at most {_LONGEST_METADATA} characters."
            )
        return metadata
