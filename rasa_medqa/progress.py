"""Progress bars, on standard error so that they never mix with results."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

T = TypeVar("T")
_LOG_EVERY_SECONDS = 15


@dataclass
class Watcher:
    """How far the latest step has come, for a page to show."""

    step: str = ""
    done: int = 0
    total: int | None = None


_WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched(watcher: Watcher) -> Iterator[None]:
    """Within the block, this thread's progress goes to a watcher in place of the terminal."""
    token = _WATCHER.set(watcher)
    try:
        yield
    finally:
        _WATCHER.reset(token)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield the items behind a bar; a log file gets a line now and then instead."""
    if watcher := _WATCHER.get():
        for done, item in enumerate(items):
            watcher.step = description
            watcher.done = done
            watcher.total = total
            yield item
        return
    console = Console(stderr=True)
    if console.is_terminal:
        with Progress(console=console, transient=True, redirect_stdout=False) as progress:
            yield from progress.track(items, total, description=description)
        return
    logged = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - logged > _LOG_EVERY_SECONDS:
            logged = time.monotonic()
            console.print(f"{description}: {done}" + (f"/{total}" if total else ""), markup=False)
        yield item
