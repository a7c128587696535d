"""Keeps what patients write and send out of the log, whichever library is logging.

An error's own message may quote anything, so the log gets its type and its traceback alone.
"""

from __future__ import annotations

import json
import logging
import os
import threading
import traceback
from collections.abc import MutableMapping
from contextvars import ContextVar
from typing import Any

from rasa_medqa.errors import MedqaError

# The message that the running task is answering.
HIDDEN_TEXT: ContextVar[str] = ContextVar("hidden_text", default="")
# Hiding "1" or "a" would only garble the line.
_SHORTEST_HIDDEN_BYTES = 4
# These speak of the operator's set-up, or of names in the code.
_QUOTABLE_ERRORS = (MedqaError, ImportError, NameError)


def _named(error: BaseException) -> str:
    name = type(error).__name__
    if isinstance(error, _QUOTABLE_ERRORS):
        return f"{name}: {error}"
    if isinstance(error, OSError) and isinstance(error.errno, int):
        return f"{name}: {os.strerror(error.errno)}"
    return name


def described(error: BaseException) -> str:
    """Return an error's traceback after those of its causes, with no message that may quote."""
    chain = [error]
    while True:
        last = chain[-1]
        cause = last.__cause__ or (None if last.__suppress_context__ else last.__context__)
        if cause is None or cause in chain:
            break
        chain.append(cause)
    parts = []
    for link in reversed(chain):
        frames = "".join(traceback.format_tb(link.__traceback__))
        parts.append(f"Traceback (most recent call last):\n{frames}{_named(link)}")
    return "\nwhich caused\n".join(parts)


def _without_text(line: str, text: str) -> str:
    if len(text.encode("utf-8", "replace")) < _SHORTEST_HIDDEN_BYTES:
        return line
    for spelling in (text, repr(text)[1:-1], json.dumps(text)[1:-1]):
        line = line.replace(spelling, "[the message]")
    return line


def _private_record(*arguments: Any, **options: Any) -> logging.LogRecord:
    record = logging.LogRecord(*arguments, **options)
    error = record.exc_info[1] if record.exc_info else None
    text = HIDDEN_TEXT.get()
    if error:
        record.exc_text = _without_text(described(error), text)
    record.exc_info = None
    if error and record.name.startswith(("sanic", "asyncio")):
        # Sanic adds the address with its query, and asyncio the error's message.
        record.msg = f"{record.name} caught an error."
        record.args = ()
    elif text and record.levelno >= logging.WARNING:
        # Below that level, only Rasa's file broker writes, whose events must stay whole.
        record.msg = _without_text(record.getMessage(), text)
        record.args = ()
    return record


def _log_thread_error(failure: threading.ExceptHookArgs) -> None:
    logging.getLogger(__name__).error("A thread failed.", exc_info=failure.exc_value)


def keep_logs_private() -> None:
    """Apply to every logger and thread of this process."""
    logging.setLogRecordFactory(_private_record)
    threading.excepthook = _log_thread_error


def event_alone(_logger: object, _level: str, event: MutableMapping[str, Any]) -> dict[str, Any]:
    """A structlog processor for Rasa's second logger, which attaches messages and trackers."""
    return {"msg": event["event"], "exc_info": event.get("exc_info")}
