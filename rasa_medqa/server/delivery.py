"""Carries what staff write, and the notices around it, to a patient's own channel."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from typing import Any

from rasa_medqa.channels import WebChannel
from rasa_medqa.channels.apps import AppChannel
from rasa_medqa.project.notices import Notices
from rasa_medqa.records.handovers import Handover
from rasa_medqa.records.staff_messages import (
    AGENT,
    HELD,
    NOTICE,
    SENDING,
    SENT,
    UNFETCHED,
    StaffMessages,
)


class Delivery:
    """Pushes where a platform can, and else keeps a message until the patient comes for it."""

    def __init__(self, messages: StaffMessages, notices: Notices, channels: Sequence[Any]) -> None:
        self._messages = messages
        self._notices = notices
        self._pushing = {
            channel.name(): channel
            for channel in channels
            if isinstance(channel, AppChannel) and channel.can_push
        }

    def _first_state(self, sender: str) -> str:
        """Return the state in which a new message starts: to be fetched, pushed or held."""
        # The sender's prefix decides, since a REST caller may name any channel, but no prefix.
        channel, _, user = sender.partition(":")
        if user and channel == WebChannel.name():
            return UNFETCHED
        return SENDING if user and channel in self._pushing else HELD

    def can_push(self, sender: str) -> bool:
        """Tell whether a message reaches this patient before they write again."""
        return self._first_state(sender) != HELD

    def as_text(self, author: str, name: str, text: str) -> str:
        """Return a message as a channel shows it: an agent's says who wrote it."""
        if author != AGENT:
            return text
        return str(self._notices.reply("utter_agent_reply", agent=name, text=text)["text"])

    async def send(self, sender: str, author: str, name: str, text: str) -> str:
        """Store a message, push it if that can be done, and return what became of it."""
        state = self._first_state(sender)
        message_id = await asyncio.to_thread(
            self._messages.add, sender, author, text, name=name, delivery=state
        )
        if state == SENDING:
            channel, _, user = sender.partition(":")
            is_sent = await self._pushing[channel].push(user, self.as_text(author, name, text))
            state = SENT if is_sent else HELD
            await asyncio.to_thread(self._messages.mark, sender, [message_id], state)
        return state

    async def notify(self, sender: str, response: str, **values: str) -> None:
        """Tell a patient what has become of their chat."""
        await self.send(sender, NOTICE, response, self._notices.reply(response, **values)["text"])

    async def notify_of_time_out(self, handover: Handover) -> None:
        """Tell a patient that the bot is back, and whether staff still owe them a reply."""
        response = "utter_handover_timed_out" if handover.is_owed else "utter_handover_ended"
        await self.notify(handover.sender, response)
