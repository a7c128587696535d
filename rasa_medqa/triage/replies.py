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
# Each later call for help, with the first reply that names the same telephone number.
REMINDERS = {
    "utter_emergency_reminder": _EMERGENCY,
    "utter_ask_dispatcher": _EMERGENCY,
    "utter_crisis_reminder": _CRISIS,
}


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


def replaces_warning(response: str, kind: str) -> bool:
    """Tell whether a response calls for help in a way that a warning of this kind would weaken."""
    first_reply = REMINDERS.get(response, response)
    # A reply to an emergency lacks the crisis line, so the warning of self-harm still follows it.
    return first_reply == _CRISIS or (first_reply == _EMERGENCY and kind != SELF_HARM)
