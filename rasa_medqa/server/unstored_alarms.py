"""An alarm gets its reply while the database is down. Its conversation must still learn of it."""

from __future__ import annotations

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable

_RETRY_SECONDS = 1
# After so long, the patient's next message is unlikely to be about the alarm.
_KEPT_SECONDS = 3600
_MOST_KEPT = 1000

# Runs an alarm's turn again, and tells whether that worked.
Attempt = Callable[[], Awaitable[bool]]


class UnstoredAlarms:
    """Tries failed turns again, one at a time and oldest first. They are kept in memory only."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[float, Attempt]] = deque()
        self._retrying: asyncio.Task[None] | None = None

    def add(self, attempt: Attempt) -> None:
        """Keep a turn until it works."""
        if len(self._waiting) < _MOST_KEPT:
            self._waiting.append((time.monotonic() + _KEPT_SECONDS, attempt))
        if not self._retrying or self._retrying.done():
            self._retrying = asyncio.create_task(self._retry())

    async def _retry(self) -> None:
        while self._waiting:
            deadline, attempt = self._waiting[0]
            if time.monotonic() > deadline or await attempt():
                self._waiting.popleft()
            else:
                await asyncio.sleep(_RETRY_SECONDS)
