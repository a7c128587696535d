"""A chat app's messages and the bot's replies, in a form that is the same for every platform."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from rasa.core.channels.channel import OutputChannel

_URGENT = re.compile("utter_(?:possible_)?(?:emergency|crisis|same_day)")


@dataclass(frozen=True)
class Incoming:
    """A user's message. A sticker or the like has neither text nor photo."""

    user: str
    id: str
    text: str = ""
    photo: Callable[[], Awaitable[bytes]] | None = None


@dataclass(frozen=True)
class Outgoing:
    """One reply of the bot's; an urgent one comes from triage."""

    text: str
    buttons: list[dict[str, str]]
    is_urgent: bool


class ReplyCollector(OutputChannel):
    """Gathers the replies of one turn."""

    def __init__(self, name: str) -> None:
        self.name = lambda: name
        self.replies: list[Outgoing] = []
        # Takes what the bot says once the turn is over, such as a reminder.
        self.send_later: Callable[[Outgoing], Awaitable[object]] | None = None

    async def send_response(self, recipient_id: str, message: dict[str, Any]) -> None:
        text = "\n".join(str(message[part]) for part in ("text", "image") if message.get(part))
        buttons = message.get("buttons") or message.get("quick_replies") or []
        if not text and not buttons:
            return
        is_urgent = bool(_URGENT.fullmatch(message.get("utter_action") or ""))
        reply = Outgoing(text, buttons, is_urgent)
        if self.send_later:
            await self.send_later(reply)
        else:
            self.replies.append(reply)
