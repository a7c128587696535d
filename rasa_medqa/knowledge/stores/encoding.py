"""Brings a store's vectors up to date."""

from __future__ import annotations

import math
from collections.abc import Iterator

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


def encode_all(store: Store) -> int:
    """Encode every entry that waits, behind a progress bar, and return their number."""
    batches = math.ceil(store.count_unencoded() / ENCODING_BATCH)
    if not batches:
        return 0
    return sum(track(_encode_batches(store), "Encoding", batches))


def encode_if_few(store: Store) -> None:
    """Encode the waiting entries now, unless a large import has left many."""
    if store.count_unencoded() <= _FEW:
        encode_all(store)
