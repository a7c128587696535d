"""The calls of the Tests page, which runs the kept cases and shows what has broken."""

from __future__ import annotations

import asyncio
import time
from dataclasses import asdict

from rasa_medqa.errors import MedqaError, UnavailableError
from rasa_medqa.evaluation.conversations import LastReply
from rasa_medqa.records.kept_tests import Expectation, KeptTest, KeptTests, Outcome
from rasa_medqa.triage.levels import ALARMS

from .calls import WRITERS, Context, Json, call
from .trial import play

# The page runs a few at a time, so that it can show progress and stop.
_MOST_AT_ONCE = 5
_MOST_CASES = 2000
_LONGEST_REPLY = 1000
_FAILURES = ("utter_unavailable", "utter_too_fast")


def has_passed(case: KeptTest, last: LastReply) -> bool:
    """Tell whether a reply is what a case expects. A false alarm fails any other case."""
    is_alarm = last.triage in ALARMS
    if case.expect == "alarm" or is_alarm:
        return case.expect == "alarm" and is_alarm
    if case.expect == "decline":
        return not last.answered
    is_offered = case.entry_id in last.offered and not last.answered
    return case.entry_id in last.answered or (case.expect == "offer" and is_offered)


def _note_outcome(context: Context, case: KeptTest, last: LastReply) -> None:
    """Store a run's result. The entries' digests later tell which of them was edited."""
    entries = {}
    for entry_id in {case.entry_id, *last.answered, *last.offered}:
        if entry_id and (entry := context.store.get(entry_id)):
            entries[entry.id] = {"question": entry.question, "digest": entry.digest}
    outcome: Outcome = asdict(last) | {
        "reply": last.reply[:_LONGEST_REPLY],
        "has_passed": has_passed(case, last),
        "time": time.time(),
        "entries": entries,
    }
    KeptTests(context.records).note_outcome(case, outcome)


def _status(case: KeptTest) -> str:
    if not case.latest:
        return "new"
    if case.latest["has_passed"]:
        return "passing"
    return "broken" if case.last_pass else "failing"


def _shown(context: Context, keys: list[str] | None = None) -> Json:
    cases = KeptTests(context.records).cases(keys)
    return {"cases": [vars(case) | {"key": case.key, "status": _status(case)} for case in cases]}


async def _last_reply(context: Context, case: KeptTest) -> LastReply:
    rehearsal = await play(context, case.turns)
    if any(response in _FAILURES for response in rehearsal.responses):
        raise UnavailableError(
            "The bot cannot answer just now, so the test was not run.",
            zh="机器人暂时无法回答，测试没有运行。请稍后再试。",
        )
    return rehearsal.last


@call(*WRITERS)
def listing(context: Context) -> Json:
    """Return every case. One is `broken` if it fails, and once passed."""
    return _shown(context)


@call(*WRITERS)
async def run(context: Context, keys: list[str]) -> Json:
    """Run a few cases through the whole bot, and return them with their results."""
    if len(keys) > _MOST_AT_ONCE:
        raise MedqaError(
            f"Run up to {_MOST_AT_ONCE} cases in a call.",
            zh=f"一次最多运行 {_MOST_AT_ONCE} 个用例。",
        )
    for case in await asyncio.to_thread(KeptTests(context.records).cases, keys):
        last = await _last_reply(context, case)
        await asyncio.to_thread(_note_outcome, context, case, last)
    return await asyncio.to_thread(_shown, context, keys)


def _store(context: Context, case: KeptTest, last: LastReply) -> Json:
    kept = KeptTests(context.records)
    if case.expect in ("answer", "offer") and not context.store.get(case.entry_id):
        raise MedqaError("Choose the entry that should answer.", zh="请选择应该用来回答的条目。")
    if not kept.cases([case.key]) and len(kept.cases()) >= _MOST_CASES:
        raise MedqaError(
            f"There may be {_MOST_CASES} test cases.", zh=f"最多可以保存 {_MOST_CASES} 个用例。"
        )
    kept.keep(case)
    _note_outcome(context, case, last)
    context.audit("test.keep", case.key)
    return _shown(context, [case.key])


@call(*WRITERS)
async def keep(
    context: Context, turns: list[str], titles: list[str], expect: Expectation, entry_id: str = ""
) -> Json:
    """Keep a conversation as a case, and run it."""
    if len(titles) != len(turns):
        raise MedqaError("Give one title for each message.", zh="每条消息应对应一个标题。")
    entry_id = entry_id if expect in ("answer", "offer") else ""
    titles = [title[:_LONGEST_REPLY] for title in titles]
    case = KeptTest(turns, titles, expect, entry_id, context.user.name)
    last = await _last_reply(context, case)
    return await asyncio.to_thread(_store, context, case, last)


@call(*WRITERS)
def remove(context: Context, key: str) -> Json:
    """Remove a case."""
    KeptTests(context.records).remove(key)
    context.audit("test.remove", key)
    return {}
