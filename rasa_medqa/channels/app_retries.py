"""How a call to a chat app's platform fails, and how it is tried again."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from rasa_medqa.vision.downloads import PlatformError

T = TypeVar("T")
# In seconds, one before each try of a call.
_RETRY_PAUSES = (0, 0.5, 2)
# A platform may ask for a wait before the next try. A reply waits so long in all.
_LONGEST_WAIT_SECONDS = 600
logger = logging.getLogger(__name__)


class TooFastError(PlatformError):
    """The platform takes the next call only after some seconds."""

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = max(seconds, 1)


class ExpiredTokenError(PlatformError):
    """The access token has run out."""


async def _obeying_rate_limit(attempt: Callable[[], Awaitable[T]]) -> T:
    """Make a call, and make it again after each wait that the platform asks for."""
    waited = 0
    while True:
        try:
            return await attempt()
        except TooFastError as error:
            waited += error.seconds
            if waited > _LONGEST_WAIT_SECONDS:
                raise
            logger.warning("%s", error)
            await asyncio.sleep(error.seconds)


async def with_retries(channel_name: str, attempt: Callable[[], Awaitable[T]]) -> T:
    """Try a call a few times, and log each failure."""
    for pause in _RETRY_PAUSES:
        await asyncio.sleep(pause)
        try:
            return await _obeying_rate_limit(attempt)
        except PlatformError as error:
            logger.error("%s: %s", channel_name, error)
    raise PlatformError("every try of a call failed")
