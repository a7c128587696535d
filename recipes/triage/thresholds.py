"""Chooses the thresholds on messages that training did not use, and writes them into the model.

python -m recipes.triage.thresholds DATA_DIR rasa_medqa/pretrained/triage
"""

from __future__ import annotations

import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np

from rasa_medqa.files.atomic import read_versioned, write_versioned
from rasa_medqa.models.stored import DESCRIPTION, FORMAT
from rasa_medqa.triage.model import Thresholds, TriageModel
from rasa_medqa.triage.phrases import fold

from . import cases

# Each threshold lets this share of the harmless everyday messages pass it.
_EMERGENCY = 0.0105
_EMERGENCY_WARNING = 0.033
_SAME_DAY = 0.025
# For self-harm the share is of sad and angry texts, which are the ones that resemble it.
_CRISIS = 0.07
_CRISIS_WARNING = 0.17
# This share of the written thoughts of self-harm also get the reply to an emergency.
_INJURY = 0.03
# There are few English cases, so the languages are lined up where their quantiles are steady.
_LINED_UP = 0.1
# Case reports are all of ill people, so more of those that are no emergency may raise an alarm.
_REPORT_ALARMS = 0.12


def _passed_by(risks: np.ndarray, share: float) -> float:
    return round(float(np.quantile(risks, 1 - share)), 2)


def main(data: Path, out: Path) -> None:
    """Each threshold is a quantile of the risks of messages that should not pass it."""
    model = TriageModel(out)
    model.offsets = {}

    def risks_of(texts: list[str]) -> np.ndarray:
        return np.array([model.risks(fold(text)) for text in texts])

    def held_out(name: str, label: str) -> np.ndarray:
        rows = cases.read_rows(cases.HELD_OUT / f"{name}.tsv")
        return risks_of([row["text"] for row in rows if row["label"] == label])

    chinese = held_out("zh", "none")
    english = held_out("en", "none")
    offset = np.quantile(english, 1 - _LINED_UP, 0) - np.quantile(chinese, 1 - _LINED_UP, 0)
    emergency, _, care = chinese.T
    reports = np.concatenate([held_out("en-reports", label) for label in ("none", "possible")])
    offset[0] = _passed_by(reports[:, 0], _REPORT_ALARMS) - _passed_by(emergency, _EMERGENCY)
    sad = [case.text for case in cases.psysuicide(data, "choose") if case.label == "none"]
    _, self_harm, _ = risks_of(sad).T
    injury, _, _ = held_out("zh", "crisis").T
    thresholds = Thresholds(
        emergency=_passed_by(emergency, _EMERGENCY),
        emergency_warning=_passed_by(emergency, _EMERGENCY_WARNING),
        crisis=_passed_by(self_harm, _CRISIS),
        crisis_warning=_passed_by(self_harm, _CRISIS_WARNING),
        same_day=_passed_by(care, _SAME_DAY),
        injury=_passed_by(injury, _INJURY),
    )
    chosen = {"thresholds": asdict(thresholds), "offsets": {"en": offset.round(2).tolist()}}
    write_versioned(out / DESCRIPTION, FORMAT, read_versioned(out / DESCRIPTION, FORMAT) | chosen)
    print(chosen)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
