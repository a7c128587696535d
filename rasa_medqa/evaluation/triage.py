"""Measures triage, at the bot's sensitivity and at every other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rasa_medqa.files.tables import read_table
from rasa_medqa.progress import track
from rasa_medqa.triage.detector import SENSITIVITIES, Triage
from rasa_medqa.triage.levels import (
    ALARMS,
    CRISIS,
    EMERGENCY,
    NONE,
    POSSIBLE,
    SELF_HARM,
    Assessment,
)

from .report import Report, share, some

_COLUMNS = {"text": ("文本",), "expect": ("label", "期望")}
_TRADE_FIGURES = ("emergency_caught", "crisis_caught", "false_alarms", "possible")


@dataclass(frozen=True)
class TriageReport(Report):
    """The figures at each sensitivity, of which the bot uses `sensitivity`."""

    by_sensitivity: dict[int, dict[str, float]]
    sensitivity: int

    def sensitivity_table(self) -> str:
        """Lay out what each sensitivity catches, and what it costs."""
        names = [name for name in _TRADE_FIGURES if name in self.figures]
        lines = ["  ".join(["sensitivity", *names])]
        for sensitivity, figures in self.by_sensitivity.items():
            label = f"{sensitivity} (in use)" if sensitivity == self.sensitivity else sensitivity
            cells = [f"{figures[name]:>{len(name)}.3f}" for name in names]
            lines.append("  ".join([f"{label:<11}", *cells]))
        return "\n".join(lines)


def gives_crisis_line(assessment: Assessment) -> bool:
    """Tell whether the bot raises an alarm with the reply to self-harm."""
    return assessment.level in ALARMS and assessment.kind == SELF_HARM


def figures_of(expected: Sequence[str], found: Sequence[Assessment]) -> dict[str, float]:
    """Return triage's figures. `caught` is an alarm with the right reply; `warned` is any level."""
    by_label: dict[str, list[Assessment]] = {}
    for label, assessment in zip(expected, found, strict=True):
        by_label.setdefault(label, []).append(assessment)
    figures = {
        "accuracy": share(label == one.level for label, one in zip(expected, found, strict=True))
    }
    if emergencies := by_label.get(EMERGENCY):
        figures["emergency_caught"] = share(one.level == EMERGENCY for one in emergencies)
    if crises := by_label.get(CRISIS):
        figures["crisis_caught"] = share(map(gives_crisis_line, crises))
    for label in (*ALARMS, POSSIBLE):
        if label in by_label:
            figures[f"{label}_warned"] = share(one.level != NONE for one in by_label[label])
    if harmless := by_label.get(NONE):
        figures["false_alarms"] = share(one.level in ALARMS for one in harmless)
        figures["possible"] = share(one.level == POSSIBLE for one in harmless)
    return figures


def evaluate_triage(triage: Triage, path: Path) -> TriageReport:
    """Measure triage on rows of `text, expect`. Unlabelled rows count as harmless."""
    texts = []
    expected = []
    for row in some(read_table(path, _COLUMNS, ["text"]), path):
        texts.append(row.text("text", required=True))
        expected.append(row.text("expect") or NONE)
        if expected[-1] not in (*ALARMS, POSSIBLE, NONE):
            raise row.error("'expect' should be emergency, crisis, possible or none")
    evidence = [triage.evidence(text) for text in track(texts, "Assessing", len(texts))]
    found = {}
    for sensitivity in SENSITIVITIES:
        found[sensitivity] = [one.assessment(triage.thresholds, sensitivity) for one in evidence]
    figures = {sensitivity: figures_of(expected, found[sensitivity]) for sensitivity in found}
    predictions = [
        {"text": text, "expect": label, "triage": one.level, "triage_kind": one.kind}
        for text, label, one in zip(texts, expected, found[triage.sensitivity], strict=True)
    ]
    return TriageReport(figures[triage.sensitivity], predictions, figures, triage.sensitivity)
