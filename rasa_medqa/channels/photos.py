"""Takes a photo out of a message before Rasa sees it, so that the tracker holds only an id."""

from __future__ import annotations

import base64
import logging
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any

from rasa.core.channels.channel import UserMessage

from rasa_medqa.bounded import BoundedQueue, BusyError
from rasa_medqa.errors import MedqaError
from rasa_medqa.project.folder import Project
from rasa_medqa.project.photos import IMAGE_FAULT, IMAGE_ID, Photos
from rasa_medqa.vision.downloads import PlatformError
from rasa_medqa.vision.images import MOST_BYTES, BadImageError

from .screening import ScreeningHandler

Handler = Callable[[UserMessage], Awaitable[Any]]
IMAGE = "image"
# More photos than this in the queue are refused as busy, which bounds the memory.
_MOST_WAITING = 8
# Base64 takes a third more than its bytes, and may hold line breaks.
_BASE64_GROWTH = 1.4
logger = logging.getLogger(__name__)


@cache
def _intake() -> tuple[Photos, BoundedQueue]:
    return Photos(Project()), BoundedQueue(_MOST_WAITING)


def _content(image: object) -> bytes:
    """Return the bytes of an image that came as bytes, as base64 or as a data URL."""
    if isinstance(image, bytes):
        return image
    if isinstance(image, str) and len(image) > _BASE64_GROWTH * MOST_BYTES:
        raise BadImageError("too_large", "too many bytes")
    try:
        return base64.b64decode(str(image).rpartition(",")[2])
    except ValueError:
        raise BadImageError("unreadable", "not base64") from None


async def store_photo(message: UserMessage) -> UserMessage:
    """Replace `metadata.image` with its id, or with a fault.

    It is bytes, base64, a data URL, or a coroutine function that fetches it from a chat app.
    """
    image = (message.metadata or {}).pop(IMAGE, None)
    if image is None:
        return message
    try:
        if callable(image):
            image = await image()
        photos, queue = _intake()
        message.metadata[IMAGE_ID] = await queue.run(
            lambda: photos.keep(message.sender_id, _content(image))
        )
    except BadImageError as error:
        message.metadata[IMAGE_FAULT] = error.fault
    except PlatformError as error:
        logger.error("%s: %s", message.input_channel, error)
        message.metadata[IMAGE_FAULT] = "missing"
    except (BusyError, MedqaError, OSError) as error:
        logger.warning("A photo was refused. %s", str(error) or "Too many are waiting.")
        message.metadata[IMAGE_FAULT] = "busy"
    return message


def storing_photos(handle: Handler) -> Handler:
    """Wrap Rasa's handler of messages. Our own stores a photo later, after an emergency's reply."""
    if isinstance(handle, ScreeningHandler):
        return handle

    async def handler(message: UserMessage) -> Any:
        return await handle(await store_photo(message))

    return handler
