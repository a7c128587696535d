"""Brings a store's vectors up to date."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice

from rasa_medqa.progress import track

from .protocol import Store

# Small, so that an edit or another process never waits long for its turn.
ENCODING_BATCH = 32
# So many entries take about a minute. More are left to the running bot.
_FEW = 2000


def _encode_batches(store: Store) -> Iterator[int]:
    """Encode until nothing waits, and yield the size of each batch."""
    while encoded := store.encode_some(ENCODING_BATCH):
        yield encoded


def _encode(store: Store, waiting: int, most_batches: int | None = None) -> int:
    """Encode the waiting entries, and return their number.

    This is needed even when none waits, since it also drops the vectors of removed entries.
    """
    batches: Iterator[int] = islice(_encode_batches(store), most_batches)
    if waiting:
        batches = track(batches, "Encoding", math.ceil(waiting / ENCODING_BATCH))
    encoded_or_dropped = sum(batches)
    return min(encoded_or_dropped, waiting)


def encode_all(store: Store) -> int:
    """Encode every entry that waits, behind a progress bar, and return their number."""
    return _encode(store, store.count_unencoded())


def encode_if_few(store: Store) -> None:
    """Encode the waiting entries now, unless a large import has left many."""
    waiting = store.count_unencoded()
    if waiting <= _FEW:
        # The limit leaves the rest of a large removal to the running bot as well.
        _encode(store, waiting, most_batches=math.ceil(_FEW / ENCODING_BATCH))
