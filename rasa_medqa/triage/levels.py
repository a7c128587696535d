"""What triage can say of a message."""

from __future__ import annotations

from dataclasses import dataclass

EMERGENCY = "emergency"
CRISIS = "crisis"
POSSIBLE = "possible"
NONE = "none"
ALARMS = (EMERGENCY, CRISIS)
# The two kinds that change the reply.
SELF_HARM = "self_harm"
SAME_DAY = "same_day"
# In a parsed message: several messages joined, where only together they are an emergency.
TRIAGE_TEXT = "triage_text"


@dataclass(frozen=True)
class Assessment:
    """`level` is emergency, crisis, possible or none; `kind` says what, where that is known."""

    level: str
    kind: str = ""


@dataclass(frozen=True)
class Finding:
    """What a red flag or a limit says. It is not `certain` if the words around it cast doubt."""

    level: str
    kind: str
    certain: bool
