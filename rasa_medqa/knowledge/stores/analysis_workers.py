"""Analyses the entries of a large import in several processes, since jieba is pure Python.

A worker runs this module. It reads a line with the language and the lexicon, and then answers each
line of entries with a line of their fields. `multiprocessing` would run the caller's script again.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import cycle, islice
from typing import Any

from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.terms.lexicon import Lexicon
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.languages import get_language

from .analysis import entry_terms

# An entry's id with the entry, unless it is gone.
Change = tuple[str, Entry | None]
# An entry's id with the text of each field of the index, unless it is gone.
Analysed = tuple[str, dict[str, str] | None]
# A worker takes about two seconds to start, which fewer entries would not repay.
MANY_CHANGES = 20_000
# The one process that writes the index cannot keep up with more, and each takes 200 MB.
_MOST_WORKERS = 4
_BATCH = 250
# While the index takes in one batch of a worker's, the worker has the next.
_BATCHES_AHEAD = 2


def _analysed(tokenizer: Tokenizer, entry_id: str, entry: Entry | None) -> Analysed:
    if not entry:
        return entry_id, None
    fields = entry_terms(tokenizer, entry)
    return entry_id, {name: " ".join(terms) for name, terms in fields.items()}


def _line(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode() + b"\n"


class _Worker:
    """A process, and the thread that waits for it."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        # A session of its own keeps Ctrl-C from it. It ends when its input does.
        self._process: Any = subprocess.Popen(
            [sys.executable, "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._thread = ThreadPoolExecutor(1)
        self._thread.submit(self._send, [tokenizer.language.code, tokenizer.lexicon.to_json()])

    def _send(self, value: object) -> None:
        self._process.stdin.write(_line(value))
        self._process.stdin.flush()

    def _exchange(self, batch: list[Change]) -> list[Analysed]:
        self._send([(entry_id, entry and entry.to_json()) for entry_id, entry in batch])
        if not (reply := self._process.stdout.readline()).endswith(b"\n"):
            raise ChildProcessError("a worker process has died")
        return list(map(tuple, json.loads(reply)))

    def analyse(self, batch: list[Change]) -> Future[list[Analysed]]:
        """Queue a batch."""
        return self._thread.submit(self._exchange, batch)

    def close(self) -> None:
        """End the process, whatever it is doing."""
        self._process.kill()
        self._thread.shutdown(cancel_futures=True)
        with suppress(OSError):
            self._process.communicate()


def _in_workers(tokenizer: Tokenizer, changes: Iterator[Change], count: int) -> Iterator[Analysed]:
    with ExitStack() as stack:
        workers = cycle([stack.enter_context(closing(_Worker(tokenizer))) for _ in range(count)])
        waiting: deque[Future[list[Analysed]]] = deque()
        while batch := list(islice(changes, _BATCH)):
            waiting.append(next(workers).analyse(batch))
            if len(waiting) > _BATCHES_AHEAD * count:
                yield from waiting.popleft().result()
        for future in waiting:
            yield from future.result()


def analyse_changes(
    tokenizer: Tokenizer, changes: Iterable[Change], total: int
) -> Iterator[Analysed]:
    """Yield the fields of each change, in order. `total` says how many there will be."""
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    if total < MANY_CHANGES or workers == 1:
        return (_analysed(tokenizer, *change) for change in changes)
    return _in_workers(tokenizer, iter(changes), workers)


def _work() -> None:
    code, terms = json.loads(sys.stdin.buffer.readline())
    tokenizer = Tokenizer(Lexicon.from_json(terms), get_language(code))
    for line in sys.stdin.buffer:
        analysed = [
            _analysed(tokenizer, entry_id, fields and Entry.from_json(fields))
            for entry_id, fields in json.loads(line)
        ]
        sys.stdout.buffer.write(_line(analysed))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _work()
