"""The call of the Try page, which talks to the whole bot as a patient does."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict

from rasa_medqa.errors import MedqaError
from rasa_medqa.evaluation.conversations import Rehearsal

from .calls import WRITERS, Context, Json, call

_MOST_TURNS = 12
_LONGEST_MESSAGE = 2000


async def play(context: Context, turns: Sequence[str], *, explain: bool = False) -> Rehearsal:
    """Send these messages as a new patient. It alerts nobody, and leaves nothing stored."""
    if not 0 < len(turns) <= _MOST_TURNS:
        raise MedqaError(
            f"A conversation here has from 1 to {_MOST_TURNS} messages. Start again.",
            zh=f"一段对话最多 {_MOST_TURNS} 条消息，请重新开始。",
        )
    if not all(0 < len(turn.strip()) <= _LONGEST_MESSAGE for turn in turns):
        raise MedqaError(
            f"A message has from 1 to {_LONGEST_MESSAGE} characters.",
            zh=f"一条消息应为 1 到 {_LONGEST_MESSAGE} 个字。",
        )
    rehearsal: Rehearsal = await context.server.rehearse(turns, explain=explain)
    return rehearsal


@call(*WRITERS)
async def converse(context: Context, turns: list[str]) -> Json:
    """Return the replies to each message, and why the last got the reply that it did."""
    return asdict(await play(context, turns, explain=True))
