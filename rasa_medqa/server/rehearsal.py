"""Plays scripted conversations through the whole bot, and leaves no trace of them."""

from __future__ import annotations

import asyncio
import json
import uuid
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rasa_medqa.answering.explanation import EXPLAIN
from rasa_medqa.evaluation.conversations import LastReply, Rehearsal, Script
from rasa_medqa.progress import track
from rasa_medqa.project.folder import Project
from rasa_medqa.records.alerts import TEST_CHANNEL
from rasa_medqa.records.database import Records

from .bot import running_bot

if TYPE_CHECKING:
    from rasa.core.agent import Agent

    from .gate import Gate

_CHOICE = "/choose_entry"
Json = dict[str, Any]


def _offered_ids(messages: Sequence[Json]) -> list[str]:
    """Return the ids of the entries that the messages' buttons choose."""
    ids = []
    for message in messages:
        for button in message.get("buttons", []):
            if button["payload"].startswith(_CHOICE):
                entities = json.loads(button["payload"].removeprefix(_CHOICE))
                ids.append(entities["entry_id"])
    return ids


def _last_reply(messages: Sequence[Json], responses: Sequence[str], tracker: Any) -> LastReply:
    answered = []
    if any(name.startswith("utter_answer") for name in responses):
        exchanges = tracker.get_slot("exchanges")
        answered = [exchange["answered"] for exchange in exchanges if exchange.get("answered")]
    return LastReply(
        reply="\n".join(message.get("text", "") for message in messages),
        answered=answered,
        offered=_offered_ids(messages),
        triage=tracker.latest_message.parse_data.get("triage") or "none",
        intent=tracker.latest_message.intent_name or "",
    )


def _evidence(tracker: Any) -> list[Json]:
    """Return the evidence in the slot. Only the last message asks for any, so all is its own."""
    exchanges = tracker.get_slot("exchanges") if "exchanges" in tracker.slots else None
    return [exchange["evidence"] for exchange in exchanges or [] if exchange.get("evidence")]


async def play(
    gate: Gate, agent: Agent, records: Records, turns: Sequence[str], *, explain: bool = False
) -> Rehearsal:
    """Send messages as a new patient, who alerts no staff and is then forgotten."""
    from rasa.core.channels.channel import UserMessage

    from .recording_output import RecordingOutput

    sender = f"{TEST_CHANNEL}-{uuid.uuid4().hex}"
    replies = []
    try:
        for number, text in enumerate(turns, 1):
            output = RecordingOutput()
            metadata = {EXPLAIN: True} if explain and number == len(turns) else None
            message = UserMessage(text, output, sender, None, TEST_CHANNEL, metadata=metadata)
            await gate.handle_message(message)
            replies.append(output.messages)
        await gate.finish_turns()
        tracker = await agent.processor.get_tracker(sender)
    finally:
        await asyncio.to_thread(records.forget, sender)
    last = _last_reply(output.messages, output.responses, tracker)
    return Rehearsal(replies, output.responses, last, _evidence(tracker))


async def rehearse(project: Project, scripts: Sequence[Script]) -> list[LastReply]:
    """Return the bot's last reply in each conversation."""
    records = project.records()
    replies = []
    async with running_bot(project) as bot:
        from .gate import Gate

        gate = Gate(project, bot.agent)
        for script in track(scripts, "Talking", len(scripts)):
            rehearsal = await play(gate, bot.agent, records, script.turns)
            replies.append(rehearsal.last)
    return replies
