"""Counts each sender's and each address's messages, minute by minute."""

from __future__ import annotations

import time
from collections import Counter
from contextvars import ContextVar

# A web visitor can make up new conversations, so their address is limited too.
ADDRESS: ContextVar[str] = ContextVar("address", default="")
_PEOPLE_BEHIND_AN_ADDRESS = 5


class Rates:
    """A fixed-window rate limiter: all its counts start again each minute."""

    def __init__(self, messages_per_minute: int) -> None:
        self._limit = messages_per_minute
        self._minute = 0
        self._by_sender: Counter[str] = Counter()
        self._by_address: Counter[str] = Counter()
        self._alerted: set[str] = set()

    def is_too_fast(self, sender: str) -> bool:
        """Count a message, and tell whether its sender or address is over this minute's limit."""
        minute = int(time.monotonic() / 60)
        if minute != self._minute:
            self._minute = minute
            self._by_sender.clear()
            self._by_address.clear()
            self._alerted.clear()
        self._by_sender[sender] += 1
        if address := ADDRESS.get():
            self._by_address[address] += 1
            if self._by_address[address] > self._limit * _PEOPLE_BEHIND_AN_ADDRESS:
                return True
        return self._by_sender[sender] > self._limit

    def may_alert(self, sender: str) -> bool:
        """Allow a sender who is too fast one alert, so that a flood is no flood of alerts."""
        is_first = sender not in self._alerted
        self._alerted.add(sender)
        return is_first
