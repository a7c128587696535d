"""How large the knowledge base is. Among more entries, one is likelier to fit by chance."""

from __future__ import annotations

import math
import time

from rasa_medqa.knowledge.stores.protocol import Store

# The score was fitted on knowledge bases of about these sizes, and does not guess beyond them.
_SMALL = 50
_LARGE = 500
# Counting a million entries takes as long as a search.
_RECOUNT_SECONDS = 10


class SizeSignal:
    """Gives 0 for a small knowledge base, rising with the logarithm of its size."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._count = 0
        self._stale_at = -math.inf

    def __call__(self) -> float:
        if time.monotonic() >= self._stale_at:
            self._count = self._store.count()
            self._stale_at = time.monotonic() + _RECOUNT_SECONDS
        return math.log(min(max(self._count, _SMALL), _LARGE) / _SMALL)
