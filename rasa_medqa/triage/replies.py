"""The responses of the domain that an assessment calls for."""

from __future__ import annotations

from collections.abc import Container

from .levels import ALARMS, EMERGENCY, SAME_DAY, SELF_HARM, Assessment

_EMERGENCY = "utter_emergency"
_CRISIS = "utter_crisis"
_WARNING = "utter_possible_emergency"
_GENTLE_WARNING = "utter_possible_crisis"
# A domain of the first release lacks this one, and gets the plain warning.
_SAME_DAY = "utter_possible_same_day"
_WARNINGS = {SELF_HARM: _GENTLE_WARNING, SAME_DAY: _SAME_DAY}
NEEDED_RESPONSES = (_EMERGENCY, _CRISIS, _WARNING, _GENTLE_WARNING)


def alarm_responses(assessment: Assessment) -> list[str]:
    """Return the replies to an alarm. Harm already done to oneself gets both, ambulance first."""
    if assessment.level not in ALARMS:
        return []
    if assessment.level != EMERGENCY:
        return [_CRISIS]
    return [_EMERGENCY, _CRISIS] if assessment.kind == SELF_HARM else [_EMERGENCY]


def warning_response(kind: str, available: Container[str]) -> str:
    """Return what follows the usual reply to a possible emergency of this kind."""
    warning = _WARNINGS.get(kind, _WARNING)
    return warning if warning in available else _WARNING
