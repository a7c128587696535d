"""A conversation as staff read it: the bot's turns, and the messages that bypassed it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from rasa_medqa.project.photos import IMAGE_ID
from rasa_medqa.records.database import TURNS, Records
from rasa_medqa.records.staff_messages import PATIENT, StaffMessages

from .calls import Json

_BOT = "bot"
# The web chat sends this by itself when it opens.
_OPENING = "/greet"


@dataclass
class Line:
    """One message. `choices` are its buttons. With `is_button`, the patient pressed one."""

    time: float
    author: str
    text: str
    name: str = ""
    photo: str = ""
    delivery: str = ""
    triage: str = ""
    intent: str = ""
    choices: tuple[str, ...] = ()
    is_button: bool = False


def _buttons(event: Json) -> list[Json]:
    return (event.get("data") or {}).get("buttons") or []


def _button_titles(turns: list[Any]) -> dict[str, str]:
    """Return the title of each button that the bot has shown, by its payload."""
    titles = {}
    for turn in turns:
        for event in json.loads(turn.events):
            if event["event"] == "bot":
                for button in _buttons(event):
                    titles[str(button.get("payload"))] = str(button.get("title"))
    return titles


def _turn_lines(turn: Any) -> Iterator[Line]:
    for event in json.loads(turn.events):
        text = event.get("text") or ""
        moment = event.get("timestamp") or turn.time
        if event["event"] == "user" and text != _OPENING:
            photo = str((event.get("metadata") or {}).get(IMAGE_ID) or "")
            parsed = event.get("parse_data") or {}
            triage = parsed.get("triage") or ""
            intent = (parsed.get("intent") or {}).get("name") or ""
            yield Line(moment, PATIENT, text, photo=photo, triage=triage, intent=intent)
        elif event["event"] == "bot":
            choices = tuple(str(button.get("title")) for button in _buttons(event))
            yield Line(moment, _BOT, text, choices=choices)


def transcript(records: Records, sender: str, most: int) -> Json:
    """Return the `lines` of the latest turns, oldest first, and whether it `has_earlier` ones."""
    latest = TURNS.select().filter_by(sender=sender).order_by(TURNS.c.id.desc())
    turns = records.rows(latest.limit(most))[::-1]
    messages = StaffMessages(records).latest(sender, most)
    lines: list[Line] = []
    for turn in turns:
        lines += _turn_lines(turn)
    # Where one of the two sources is cut short, the other alone would leave gaps.
    cut_times = []
    if lines and len(turns) == most:
        cut_times.append(lines[0].time)
    if len(messages) == most:
        cut_times.append(messages[0].time)
    start = max(cut_times, default=0)
    for row in messages:
        lines.append(Line(row.time, row.author, row.text, row.name, row.photo, row.delivery))
    titles = _button_titles(turns)
    for line in lines:
        if line.author == PATIENT and line.text.startswith("/"):
            line.text = titles.get(line.text, "")
            line.is_button = True
    shown = sorted((line for line in lines if line.time >= start), key=lambda line: line.time)
    return {"lines": list(map(asdict, shown)), "has_earlier": bool(cut_times)}
