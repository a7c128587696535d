"""The web chat's own channel."""

from __future__ import annotations

import hashlib

from sanic.exceptions import InvalidUsage
from sanic.request import Request

from .upload import UploadChannel

# Whoever guesses a key can open its conversation.
_SHORTEST_KEY = 32
_SENDER_DIGITS = 24


class WebChannel(UploadChannel):
    """The sender is a digest of the page's secret `key`, so knowing it opens no conversation."""

    @classmethod
    def name(cls) -> str:
        """Return the name in the route."""
        return "web"

    def sender_of(self, request: Request) -> str:
        key = str(request.form.get("key") or "")
        if len(key) < _SHORTEST_KEY:
            raise InvalidUsage(
                f"Send a form with a random 'key' of {_SHORTEST_KEY} characters or more."
            )
        digest = hashlib.sha256(key.encode("utf-8", "replace")).hexdigest()
        return f"web:{digest[:_SENDER_DIGITS]}"
