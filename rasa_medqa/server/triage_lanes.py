"""Runs triage off the event loop, so that no message waits behind a much longer one."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from rasa_medqa.triage.detector import LONGEST_SCAN, both_ends
from rasa_medqa.triage.levels import Assessment


class _Lane:
    """Has threads of its own for texts up to one length, and room for a number of them."""

    def __init__(self, longest: int, threads: int, free_places: float) -> None:
        self.longest = longest
        self.threads = ThreadPoolExecutor(threads, f"triage-{longest}")
        self.free_places = free_places


class TriageLanes:
    """Queues texts by their length, since triage takes time in proportion to it."""

    def __init__(self, assess: Callable[[str], Assessment]) -> None:
        self._assess = assess
        self._lanes = [
            _Lane(longest=100, threads=8, free_places=math.inf),
            _Lane(longest=500, threads=4, free_places=64),
            _Lane(longest=2000, threads=2, free_places=12),
            _Lane(longest=LONGEST_SCAN, threads=1, free_places=4),
        ]

    def _lane_for(self, text: str) -> _Lane:
        """Return the text's own lane, or the next shorter one that has room."""
        chosen = self._lanes[0]
        for lane in self._lanes:
            if lane.free_places > 0:
                chosen = lane
            if len(text) <= lane.longest:
                break
        return chosen

    async def assess(self, text: str) -> Assessment:
        """Assess a text. In a flood of long ones, only its start and its end may be read."""
        lane = self._lane_for(text)
        lane.free_places -= 1
        try:
            return await asyncio.get_running_loop().run_in_executor(
                lane.threads, self._assess, both_ends(text, lane.longest)
            )
        finally:
            lane.free_places += 1
