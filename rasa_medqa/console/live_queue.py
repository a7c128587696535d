"""The calls with which agents take chats over."""

from __future__ import annotations

import asyncio
import time
from dataclasses import asdict

from rasa_medqa.errors import MedqaError
from rasa_medqa.project.live_chat import LiveChat
from rasa_medqa.records.handovers import Handover, NotYoursError
from rasa_medqa.records.staff import TOKEN_USER, Role
from rasa_medqa.records.staff_messages import AGENT

from . import conversations
from .calls import Context, Json, call

_LONGEST_REPLY = 2000
_MOST_CHATS = 200
_MOST_FINISHED = 50
# What patients call the holder of the console's token, who has no name.
_NAMELESS = {"zh": "工作人员", "en": "A member of staff"}


def _live_chat(context: Context) -> LiveChat:
    chat: LiveChat = context.server.takeover.chat
    return chat


def _shown(context: Context, handover: Handover) -> Json:
    can_push = context.server.takeover.delivery.can_push(handover.sender)
    return asdict(handover) | {"can_push": can_push}


def _name_for_patients(context: Context) -> str:
    if context.user == TOKEN_USER:
        return _NAMELESS.get(context.project.language_code(), _NAMELESS["en"])
    return context.user.full_name


@call(Role.AGENT)
def chats(context: Context) -> Json:
    """Return the open chats, the most urgent first, and what a patient who asked would be told."""
    live = _live_chat(context)
    return {
        "chats": [_shown(context, handover) for handover in live.handovers.queue(_MOST_CHATS)],
        "now": time.time(),
        "has_agents": live.has_agents(),
        "availability": live.availability(),
        "online": [user.name for user in live.agents_online()],
    }


@call(Role.AGENT)
def finished(context: Context) -> Json:
    """Return the latest chats that were dealt with."""
    latest = _live_chat(context).handovers.finished(_MOST_FINISHED)
    return {"chats": [_shown(context, handover) for handover in latest]}


@call(Role.AGENT)
def chat(context: Context, sender: str, turns: int = conversations.TURNS_AT_FIRST) -> Json:
    """Return one patient's place in the queue, and their conversation."""
    lines = conversations.read(context, sender, turns)
    handover = _live_chat(context).handovers.get(sender) or Handover(sender)
    return lines | {"chat": _shown(context, handover), "now": time.time()}


@call(Role.AGENT)
async def claim(context: Context, sender: str) -> Json:
    """Take a chat, which silences the bot. It fails if a colleague was quicker."""
    takeover = context.server.takeover
    if await asyncio.to_thread(_live_chat(context).handovers.claim, sender, context.user.name):
        takeover.watch(sender)
        await asyncio.to_thread(context.audit, "chat.claim", sender)
        agent = _name_for_patients(context)
        await takeover.delivery.notify(sender, "utter_handover_joined", agent=agent)
    return {}


@call(Role.AGENT)
async def reply(context: Context, sender: str, text: str) -> Json:
    """Write to the patient of a chat that the user holds, and return what became of it."""
    text = text.strip()
    if not 0 < len(text) <= _LONGEST_REPLY:
        raise MedqaError(
            f"A reply has from 1 to {_LONGEST_REPLY} characters.",
            zh=f"回复应为 1 到 {_LONGEST_REPLY} 个字。",
        )
    await asyncio.to_thread(_live_chat(context).handovers.note_reply, sender, context.user.name)
    delivery = context.server.takeover.delivery
    return {"delivery": await delivery.send(sender, AGENT, _name_for_patients(context), text)}


@call(Role.AGENT)
async def pass_on(context: Context, sender: str) -> Json:
    """Return the user's chat to the queue, for a colleague."""
    await asyncio.to_thread(_live_chat(context).handovers.put_back, sender, context.user.name)
    await asyncio.to_thread(context.audit, "chat.pass_on", sender)
    await context.server.takeover.delivery.notify(sender, "utter_handover_passed_on")
    return {}


@call(Role.AGENT)
async def close(context: Context, sender: str) -> Json:
    """Hand a patient back to the bot, or mark as dealt with a chat that nobody holds."""
    handovers = _live_chat(context).handovers
    if not await asyncio.to_thread(handovers.get, sender):
        raise NotYoursError("")
    was_expecting = await asyncio.to_thread(handovers.close, sender, context.user.name)
    await asyncio.to_thread(context.audit, "chat.close", sender)
    if was_expecting:
        await context.server.takeover.delivery.notify(sender, "utter_handover_ended")
    return {}
