"""Lets triage read a message with those before it, which only the conversation's tracker has."""

from __future__ import annotations

import time
from collections.abc import Callable
from itertools import islice
from typing import Any

from rasa_medqa.triage.exchanges import last_exchange
from rasa_medqa.triage.levels import EMERGENCY, NONE, TRIAGE_TEXT, Assessment
from rasa_medqa.triage.pieces import MOST_EARLIER, RECENT_SECONDS, Assessed, with_earlier_pieces

# A button's payload, and one that `Payloads` has defused.
_PAYLOAD_MARKS = ("/", "／")


def _assessed(parsed: dict[str, Any]) -> Assessed:
    assessment = Assessment(parsed.get("triage") or NONE, parsed.get("triage_kind", ""))
    return Assessed(parsed.get(TRIAGE_TEXT) or parsed.get("text") or "", assessment)


def _recent(tracker: Any) -> list[Assessed]:
    """Return what the patient has lately typed, oldest first."""
    since = time.time() - RECENT_SECONDS
    messages = (event for event in reversed(tracker.events) if event.type_name == "user")
    typed = (event for event in messages if not (event.text or "/").startswith(_PAYLOAD_MARKS))
    latest_first = [event for event in islice(typed, MOST_EARLIER) if event.timestamp >= since]
    return [_assessed(event.parse_data | {"text": event.text}) for event in reversed(latest_first)]


def _is_in_emergency(tracker: Any) -> bool:
    """Tell whether the actions are still replying to an emergency, which they do with first aid."""
    last = last_exchange(tracker)
    return bool(last.get("alarm")) and not last.get("is_only_crisis")


def reassess(parsed: dict[str, Any], tracker: Any, assess: Callable[[str], Assessment]) -> None:
    """Raise a parsed message's level if it completes a complaint that earlier ones began."""
    message = _assessed(parsed)
    if message.text.startswith(_PAYLOAD_MARKS) or _is_in_emergency(tracker):
        return
    whole = with_earlier_pieces(message, _recent(tracker), assess)
    if whole != message:
        parsed["triage"] = whole.assessment.level
        parsed["triage_kind"] = whole.assessment.kind
        if whole.assessment.level == EMERGENCY:
            parsed[TRIAGE_TEXT] = whole.text
