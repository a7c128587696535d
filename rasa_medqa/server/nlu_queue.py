"""Runs NLU off the event loop, so that a flood of long messages does not hold up short ones."""

from __future__ import annotations

import asyncio
import contextvars
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

# NLU takes time in proportion to a text's length.
_LONGEST_SHORT = 500


class NluQueue:
    """Lets long texts into the queue one at a time, so a short text waits for one at most."""

    def __init__(self) -> None:
        # One thread, since Rasa's components are not written to be shared.
        self._thread = ThreadPoolExecutor(1, "nlu")
        self._long_text = asyncio.Lock()

    async def run(self, text: str, parse: Callable[[], Any]) -> Any:
        """Return the result of `parse`, which reads `text`."""
        if len(text) <= _LONGEST_SHORT:
            return await self._in_thread(parse)
        async with self._long_text:
            return await self._in_thread(parse)

    async def _in_thread(self, parse: Callable[[], Any]) -> Any:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._thread, contextvars.copy_context().run, parse)
