"""Decides whether a message needs help now, from red flags, limits and a learned model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from rasa_medqa.text.languages import LANGUAGES

from .levels import CRISIS, EMERGENCY, NONE, POSSIBLE, SAME_DAY, SELF_HARM, Assessment, Finding
from .limits import Limit, findings
from .model import NO_RISK, Model, Risks, Thresholds
from .normal_readings import has_only_normal_readings
from .phrases import fold
from .rules import HARMLESS, RedFlag

# The most characters of a message that triage reads.
LONGEST_SCAN = 10_000
# At 0 the learned model is off. Each step above that adds to its risks.
SENSITIVITIES = range(6)
USUAL_SENSITIVITY = 3
_RISK_PER_STEP = 0.8


def both_ends(text: str, longest: int = LONGEST_SCAN) -> str:
    """Return as much of a message as triage reads: its start and its end."""
    half = longest // 2
    return text if len(text) <= longest else f"{text[: half - 1]}\n{text[-half:]}"


@dataclass(frozen=True)
class Evidence:
    """What the rules and limits found in a message, and what the model made of it."""

    findings: list[Finding]
    risks: Risks

    def _kinds(self, level: str, *, doubtful_too: bool) -> list[str]:
        at_level = [finding for finding in self.findings if finding.level == level]
        return [finding.kind for finding in at_level if finding.certain or doubtful_too]

    def assessment(self, thresholds: Thresholds, sensitivity: int) -> Assessment:
        """Return the message's level and kind.

        A certain finding decides alone. A doubtful one warns, or alarms if the model agrees.
        """
        shift = (sensitivity - USUAL_SENSITIVITY) * _RISK_PER_STEP
        is_model_off = sensitivity == 0
        risks = NO_RISK if is_model_off else Risks(*(risk + shift for risk in self.risks))
        may_be_emergency = risks.emergency >= thresholds.emergency_warning
        may_be_crisis = risks.self_harm >= thresholds.crisis_warning
        emergencies = self._kinds(EMERGENCY, doubtful_too=may_be_emergency)
        crises = self._kinds(CRISIS, doubtful_too=may_be_crisis)
        is_emergency = bool(emergencies) or risks.emergency >= thresholds.emergency
        is_crisis = bool(crises) or risks.self_harm >= thresholds.crisis

        if is_crisis and (is_emergency or risks.emergency >= thresholds.injury):
            return Assessment(EMERGENCY, SELF_HARM)
        if is_emergency:
            return Assessment(EMERGENCY, emergencies[0] if emergencies else "")
        if is_crisis:
            return Assessment(CRISIS, SELF_HARM)
        return self._warning(risks, thresholds)

    def _warning(self, risks: Risks, thresholds: Thresholds) -> Assessment:
        """Return the gravest doubt about a message that raises no alarm."""
        if doubted := self._kinds(EMERGENCY, doubtful_too=True):
            return Assessment(POSSIBLE, doubted[0])
        if self._kinds(CRISIS, doubtful_too=True):
            return Assessment(POSSIBLE, SELF_HARM)
        if warned := self._kinds(POSSIBLE, doubtful_too=True):
            return Assessment(POSSIBLE, SAME_DAY if SAME_DAY in warned else warned[0])
        may_be_emergency = risks.emergency >= thresholds.emergency_warning
        may_be_crisis = risks.self_harm >= thresholds.crisis_warning
        # The same-day reply also says when to call an ambulance, so it covers both doubts.
        if risks.care >= thresholds.same_day and not may_be_crisis:
            return Assessment(POSSIBLE, SAME_DAY)
        if may_be_emergency:
            return Assessment(POSSIBLE)
        if may_be_crisis:
            return Assessment(POSSIBLE, SELF_HARM)
        return Assessment(NONE)


class Triage:
    """Assesses Chinese and English, whichever the bot speaks. Red flags may be in any language."""

    def __init__(
        self,
        flags: Sequence[RedFlag],
        limits: Sequence[Limit],
        model: Model,
        sensitivity: int = USUAL_SENSITIVITY,
    ) -> None:
        self._flags = [flag for flag in flags if flag.level != HARMLESS]
        self._harmless = [flag for flag in flags if flag.level == HARMLESS]
        self._limits = limits
        self._model = model
        self.thresholds = model.thresholds
        self.sensitivity = sensitivity

    def assess(self, text: str) -> Assessment:
        """Assess a message."""
        return self.evidence(text).assessment(self.thresholds, self.sensitivity)

    def evidence(self, text: str) -> Evidence:
        """Return all that an assessment rests on."""
        text = fold(both_ends(text))
        found = [finding for flag in self._flags if (finding := flag.finding(text))]
        # A bare 220/130 is in no language, and any can read it.
        written_in = [language for language in LANGUAGES.values() if language.is_written_in(text)]
        for language in written_in or LANGUAGES.values():
            found += findings(self._limits, text, language)
        if any(has_only_normal_readings(text, language) for language in written_in):
            return Evidence(found, NO_RISK)
        remainder = self._without_harmless(text)
        is_readable = any(language.is_written_in(remainder) for language in LANGUAGES.values())
        return Evidence(found, self._model.risks(remainder) if is_readable else NO_RISK)

    def _without_harmless(self, text: str) -> str:
        """Blank the harmless phrases. The model still reads the rest, which may be urgent."""
        characters = list(text)
        for flag in self._harmless:
            for span in flag.matches(text):
                characters[span.start : span.end] = " " * (span.end - span.start)
        return " ".join("".join(characters).split())
