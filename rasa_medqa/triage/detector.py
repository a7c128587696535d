"""Decides whether a message needs help now, from the red flags and a learned model."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rasa_medqa import pretrained
from rasa_medqa.text import chinese
from rasa_medqa.text.normalise import normalise

from .model import TriageModel
from .rules import RedFlag

SELF_HARM = "self_harm"
LONGEST_SCAN = 10_000
_WINDOW, _STRIDE, _LONG, _SHORTEST_SENTENCE = 64, 40, 100, 5
# Chosen on a tenth of the training cases. Missing an emergency costs more than a false alarm.
_ALARM, _CRISIS_ALARM, _DOUBT = 0.4, 0.2, 0.08
_ALARM_WITH_RULE = 0.15


@dataclass(frozen=True)
class Assessment:
    """`level` is emergency, crisis, possible or none; `kind` says what, where that is known."""

    level: str
    kind: str = ""


def both_ends(text: str) -> str:
    """Return as much of a message as triage reads: its start and its end."""
    half = LONGEST_SCAN // 2
    return text if len(text) <= LONGEST_SCAN else f"{text[: half - 1]}\n{text[-half:]}"


def _windows(text: str) -> list[str]:
    """Cut a message into overlapping parts. In a long one, each sentence is read alone too."""
    starts = range(0, max(1, len(text) - _WINDOW + _STRIDE), _STRIDE)
    parts = [text[start : start + _WINDOW] for start in starts]
    if len(text) > _LONG:
        parts += [s for s in re.split(r"[。!?]", text) if _SHORTEST_SENTENCE <= len(s) <= _WINDOW]
    return [part for part in dict.fromkeys(parts) if any(map(str.isalnum, part))]


class Triage:
    """A rule that fires in plain context decides alone; elsewhere it makes the model bolder."""

    def __init__(self, flags: Sequence[RedFlag], model: Path = pretrained.TRIAGE) -> None:
        self._flags = flags
        self._model = TriageModel(model)

    def assess(self, text: str) -> Assessment:
        """Assess a message."""
        text = " ".join(normalise(both_ends(text)).replace("\n", "。").split())
        windows = _windows(text)
        if not windows:
            return Assessment("none")
        shares = self._model.probabilities(windows)
        found = [
            self._judge(window, dict(zip(self._model.labels, row, strict=True)))
            for window, row in zip(windows, shares, strict=True)
        ]
        return min(
            found, key=lambda one: ("crisis", "emergency", "possible", "none").index(one.level)
        )

    def _judge(self, text: str, shares: dict[str, float]) -> Assessment:
        fired = {flag.level: flag.kind for flag in reversed(self._flags) if flag.fires(text)}
        risk = 1 - shares["none"]
        plain = not chinese.NOT_NOW.search(text)
        trusted = fired if plain or risk >= _ALARM_WITH_RULE else {}
        self_harm = shares["crisis"] > shares["emergency"]
        if "crisis" in trusted or shares["crisis"] >= 0.5 or (self_harm and risk >= _CRISIS_ALARM):
            return Assessment("crisis", SELF_HARM)
        if "emergency" in trusted or risk >= _ALARM:
            return Assessment("emergency", fired.get("emergency", ""))
        if "possible" in trusted or risk >= _DOUBT:
            return Assessment("possible", fired.get("possible", SELF_HARM if self_harm else ""))
        return Assessment("none")
