"""Lets a message be searched for while Rasa is still parsing it."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from .question import Question

T = TypeVar("T")
# A result that no turn has taken by then is dropped, since an entry may have been edited.
_FRESH_SECONDS = 0.5


class HeadStart(Generic[T]):
    """Holds the latest question that was begun early, for the one turn that asks the same."""

    def __init__(self, work: Callable[[Question], T]) -> None:
        self._work = work
        self._begun: dict[Question, tuple[float, Future[T | None]]] = {}

    def begin(self, question: Question) -> None:
        """Do the work in this thread, and keep its result."""
        future: Future[T | None] = Future()
        self._begun = {question: (time.monotonic() + _FRESH_SECONDS, future)}
        result = None
        try:
            result = self._work(question)
        finally:
            future.set_result(result)

    def result(self, question: Question) -> T:
        """Wait for the work that was begun on this question, or else do it now."""
        stale_at, future = self._begun.pop(question, (0.0, None))
        early = future.result() if future and time.monotonic() < stale_at else None
        return self._work(question) if early is None else early
