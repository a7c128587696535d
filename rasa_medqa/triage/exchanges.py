"""Lets Rasa's own process read the slot in which the actions remember a conversation."""

from __future__ import annotations

from typing import Any

EXCHANGES = "exchanges"


def stored_exchanges(tracker: Any) -> list[dict[str, Any]]:
    """Return the slot's exchanges, whose keys are the fields of the actions' `Exchange`."""
    stored = tracker.get_slot(EXCHANGES) if EXCHANGES in tracker.slots else None
    return stored if isinstance(stored, list) else []


def last_exchange(tracker: Any) -> dict[str, Any]:
    """Return the latest exchange, which also holds the patient and any open alarm."""
    exchanges = stored_exchanges(tracker)
    return exchanges[-1] if exchanges else {}
