"""Runs slow work off the event loop, one job at a time, refusing what would wait too long."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


class BusyError(Exception):
    """The queue is full."""


class BoundedQueue:
    """For the coroutines of one event loop."""

    def __init__(self, size: int) -> None:
        self._room = size
        self._thread = ThreadPoolExecutor(1)

    async def run(self, job: Callable[[], T]) -> T:
        """Wait for the job's turn, and return its result."""
        if not self._room:
            raise BusyError
        self._room -= 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, job)
        finally:
            self._room += 1
