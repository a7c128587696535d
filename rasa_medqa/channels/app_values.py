"""The chat apps' short-lived values, which hold no reply back when their store is away."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from rasa_medqa.errors import MedqaError, UnavailableError
from rasa_medqa.records.short_lived import ShortLivedValues

T = TypeVar("T")
# For each call. WeChat waits five seconds for a whole reply.
_TIMEOUT_SECONDS = 2
# For all the calls of an emergency together. They only guard against a second delivery.
_URGENT_SECONDS = 0.3
# `forget` cannot reach a worker's memory, so values stay there briefly.
_MEMORY_SECONDS = 300
logger = logging.getLogger(__name__)


@dataclass
class _TimeBudget:
    """The time that is left for waiting on the shared store."""

    seconds: float


@dataclass(frozen=True)
class _Held:
    value: bytes
    expires: float


_URGENT_BUDGET: ContextVar[_TimeBudget | None] = ContextVar("budget", default=None)


def set_urgency(*, is_urgent: bool) -> None:
    """Say whether this task, and those that it starts, are answering an emergency."""
    _URGENT_BUDGET.set(_TimeBudget(_URGENT_SECONDS) if is_urgent else None)


async def _in_time(call: Callable[[], T]) -> T:
    """Call the shared store in a thread, and give up when the time budget is spent."""
    budget = _URGENT_BUDGET.get() or _TimeBudget(_TIMEOUT_SECONDS)
    start = time.monotonic()
    try:
        return await asyncio.wait_for(asyncio.to_thread(call), budget.seconds)
    except asyncio.TimeoutError:
        raise UnavailableError("The store of short-lived values is slow.") from None
    finally:
        budget.seconds -= time.monotonic() - start


class AppValues:
    """Keeps in this worker's memory what the shared store does not take in time."""

    def __init__(self, shared: ShortLivedValues) -> None:
        self._shared = shared
        self._memory: dict[tuple[str, str], _Held] = {}

    def _hold(self, key: tuple[str, str], value: bytes, seconds: int) -> None:
        seconds = min(seconds, _MEMORY_SECONDS)
        self._memory[key] = _Held(value, time.monotonic() + seconds)
        # Reading an expired value drops it.
        asyncio.get_running_loop().call_later(seconds + 1, self._held, key)

    def _held(self, key: tuple[str, str]) -> bytes | None:
        """Return a value from memory, and drop one that has expired."""
        held = self._memory.get(key)
        if held and held.expires > time.monotonic():
            return held.value
        self._memory.pop(key, None)
        return None

    async def put(self, sender: str, name: str, value: bytes, seconds: int, *, new: bool) -> bool:
        """Store a value. With `new`, do so only if the name is free, and tell whether it was."""
        key = sender, name
        if new and self._held(key):
            return False
        try:
            is_stored = await _in_time(lambda: self._shared.put(*key, value, seconds, new=new))
        except MedqaError as error:
            logger.warning("%s", error)
            # Another task may have taken the name during the wait.
            if new and self._held(key):
                return False
            self._hold(key, value, seconds)
            return True
        if not new:
            self._memory.pop(key, None)
        return is_stored

    async def get(self, sender: str, name: str) -> bytes | None:
        """Return a value that has not expired."""
        if held := self._held((sender, name)):
            return held
        try:
            return await _in_time(lambda: self._shared.get(sender, name))
        except MedqaError:
            return None
