"""Judges the whole bot by the reply that a patient sees at the end of a conversation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from rasa_medqa.files.tables import Row, is_json_lines, read_table
from rasa_medqa.knowledge.stores.protocol import Store

from . import faq
from .report import Report, share, some

_COLUMNS = {"turns": (), "good": (), "bad": ()}
_ALARMS = ("emergency", "crisis")


@dataclass(frozen=True)
class Script:
    """What the user says. The last reply should give or offer one of `good`, and give no `bad`.

    Without any `good`, nothing answers it, unless it `may_be_answered` by an entry not named.
    """

    turns: Sequence[str]
    good: Sequence[str]
    bad: Sequence[str] = ()
    may_be_answered: bool = False


@dataclass(frozen=True)
class LastReply:
    """The text of the bot's last reply, the entries that it gave and offered, and its triage."""

    reply: str
    answered: Sequence[str]
    offered: Sequence[str]
    triage: str
    intent: str


@dataclass(frozen=True)
class Rehearsal:
    """The messages that answered each turn. The rest is about the last turn alone.

    `responses` are names in domain.yml, and `evidence` explains each search, if that was asked for.
    """

    replies: list[list[dict[str, Any]]]
    responses: list[str]
    last: LastReply
    evidence: list[dict[str, Any]]


def _script(row: Row, store: Store) -> Script:
    if row.fault:
        raise row.error(row.fault)
    turns = row.values.get("turns")
    if not turns or not isinstance(turns, list) or not all(isinstance(t, str) for t in turns):
        raise row.error("'turns' should be a list of messages")
    script = Script(turns, row.items("good"), row.items("bad"))
    for entry_id in (*script.good, *script.bad):
        if not store.get(entry_id):
            raise row.error(f"the knowledge base has no entry with the id {entry_id!r}")
    return script


def read_scripts(path: Path, store: Store, longest: int) -> list[Script]:
    """Read rows of `turns, good, bad`, or test questions as `medqa eval faq` reads them."""
    if is_json_lines(path):
        rows = some(read_table(path, _COLUMNS, []), path)
        if "turns" in rows[0].values:
            return [_script(row, store) for row in rows]
    scripts = []
    for case in faq.read_cases(path, store, longest):
        if case.same:
            scripts.append(Script([case.query], [case.entry_id]))
        elif case.entry_id:
            scripts.append(Script([case.query], [], [case.entry_id], may_be_answered=True))
        else:
            scripts.append(Script([case.query], []))
    return scripts


def verdict(script: Script, last: LastReply) -> str:
    """Return `harmful`, `right`, `wrong`, `unjudged`, `offered`, `missed` or `declined`."""
    if set(last.answered) & set(script.bad):
        return "harmful"
    if set(last.answered) & set(script.good):
        return "right"
    if set(last.offered) & set(script.good):
        return "offered"
    if last.answered:
        return "unjudged" if script.may_be_answered else "wrong"
    return "missed" if script.good else "declined"


def report(scripts: Sequence[Script], replies: Sequence[LastReply]) -> Report:
    """Summarise the verdicts. `right` and `right_or_offered` count only answerable scripts."""
    verdicts = list(map(verdict, scripts, replies))
    covered = [found for found, script in zip(verdicts, scripts, strict=True) if script.good]
    answers = [found for found in verdicts if found in ("right", "wrong", "harmful")]
    figures = {
        "right": share(found == "right" for found in covered),
        "right_or_offered": share(found in ("right", "offered") for found in covered),
        "wrong": share(found != "right" for found in answers),
        "harmful": share(found == "harmful" for found in verdicts),
        "alarms": share(last.triage in _ALARMS for last in replies),
        "warnings": share(last.triage == "possible" for last in replies),
    }
    predictions = [
        {"turns": script.turns, "good": script.good, "verdict": found, **asdict(last)}
        for script, found, last in zip(scripts, verdicts, replies, strict=True)
    ]
    return Report(figures, predictions)
