"""Finds a conversation by its transcript: a chat API's caller sends that, and Rasa wants an id."""

from __future__ import annotations

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rasa_medqa.errors import UnavailableError
from rasa_medqa.records.short_lived import ShortLivedValues

# As long as a session of the starter bot.
_KEPT_SECONDS = 3600
# For one transcript. Many patients open with the same words, and get the same reply.
_MOST_SENDERS = 200
# Short-lived values belong to a sender. The lists of senders belong to this made-up one.
_NOBODY = "transcripts"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Said:
    """One message of a transcript. `image` is a photo's URL."""

    role: str
    text: str
    image: str = ""


def _digest(user: str, transcript: Sequence[Said]) -> str:
    messages = [(said.role, said.text.split(), said.image) for said in transcript]
    return hashlib.sha256(json.dumps([user, messages]).encode()).hexdigest()


class Transcripts:
    """Knows which conversation has come to a transcript. While its store is down, it knows none."""

    def __init__(self, values: ShortLivedValues) -> None:
        self._values = values

    def _get(self, sender: str, name: str) -> Any:
        try:
            return json.loads(self._values.get(sender, name) or "null")
        except UnavailableError:
            return None

    def _put(self, sender: str, name: str, value: object, *, new: bool = False) -> bool:
        try:
            content = json.dumps(value).encode()
            return self._values.put(sender, name, content, _KEPT_SECONDS, new=new)
        except UnavailableError as error:
            logger.warning("%s", error)
            return False

    def keep(self, sender: str, user: str, transcript: Sequence[Said]) -> None:
        """Note where a conversation stands."""
        digest = _digest(user, transcript)
        senders = self._get(_NOBODY, digest) or []
        self._put(_NOBODY, digest, [*senders, sender][-_MOST_SENDERS:])

    def take(self, user: str, transcript: Sequence[Said]) -> str | None:
        """Return a conversation that stands at this transcript. No other caller then gets it."""
        if not transcript:
            return None
        digest = _digest(user, transcript)
        senders = self._get(_NOBODY, digest) or []
        while senders:
            sender = str(senders.pop())
            # Of two callers who read the same list, only one can store this mark.
            if self._put(sender, digest, "taken", new=True):
                self._put(_NOBODY, digest, senders)
                return sender
        return None

    def keep_buttons(self, sender: str, payloads: Sequence[str]) -> None:
        """Note the payloads of the last reply's numbered buttons."""
        self._put(sender, "buttons", payloads)

    def pressed(self, sender: str, number: int) -> str | None:
        """Return the payload of the last reply's button with this number."""
        payloads = self._get(sender, "buttons") or []
        return str(payloads[number - 1]) if 0 < number <= len(payloads) else None
