"""Rasa's REST webhook, made to reply to any message."""

from __future__ import annotations

from typing import Any

from rasa.core.channels.rest import RestInput
from sanic import Blueprint
from sanic.exceptions import InvalidUsage
from sanic.request import Request

from rasa_medqa.triage.detector import both_ends

from .photos import Handler, storing_photos


def _body(request: Request) -> dict[str, Any]:
    if not isinstance(request.json, dict):
        raise InvalidUsage(
            'The body should be a JSON object, such as {"sender": "a", "message": "你好"}.'
        )
    return request.json


def _storable(text: str) -> str:
    """JSON may hold half an emoji, which no database takes."""
    return text.encode("utf-8", "replace").decode()


def readable(message: object) -> str:
    """Return as much of a message as the bot reads; what is not text reads as empty."""
    return _storable(both_ends(message)) if isinstance(message, str) else ""


class RestChannel(RestInput):
    """Rasa's own channel fails silently on a message that is not text, and keeps any length."""

    async def _extract_sender(self, req: Request) -> str | None:
        sender = _body(req).get("sender")
        return None if sender is None else _storable(str(sender))

    def _extract_message(self, req: Request) -> str:
        return readable(_body(req).get("message"))

    def blueprint(self, on_new_message: Handler) -> Blueprint:
        """Return Rasa's routes; `metadata.image` may hold a photo."""
        return super().blueprint(storing_photos(on_new_message))

    def get_metadata(self, request: Request) -> dict[str, Any] | None:
        """Return the metadata, if it is an object."""
        metadata = _body(request).get("metadata")
        return metadata if isinstance(metadata, dict) else None
