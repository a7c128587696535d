"""What every knowledge store offers, and the rule that stops editors overwriting each other."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, Protocol

from .entry import Entry

Outcome = Literal["added", "changed", "unchanged", "conflict"]


@dataclass(frozen=True)
class Hit:
    """A recalled entry with its BM25 score."""

    entry: Entry
    score: float


@dataclass
class MergeReport:
    """What a merge did. `conflicts` are the ids that it left as another origin had them."""

    added: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0
    conflicts: list[str] = field(default_factory=list)

    def count(self, outcome: Outcome, entry_id: str) -> None:
        """Record what became of one entry."""
        if outcome == "conflict":
            self.conflicts.append(entry_id)
        else:
            setattr(self, outcome, getattr(self, outcome) + 1)


def merge_outcome(
    offered: str, stored: str | None, last_offered: str | None, overwrite: bool
) -> Outcome:
    """Decide by three digests: the origin's now, the store's, and the origin's last time.

    An origin changes an entry only if it has edited it and nobody else has since.
    """
    if offered == stored or (offered == last_offered and not overwrite):
        return "unchanged"
    if stored is None:
        return "added"
    return "changed" if overwrite or stored == last_offered else "conflict"


class Store(Protocol):
    """Holds entries and recalls them. Every change is whole or not made at all."""

    def merge(
        self,
        entries: Iterable[Entry],
        origin: str,
        *,
        overwrite: bool = False,
        complete: bool = False,
    ) -> MergeReport:
        """Take in an origin's entries by `merge_outcome`.

        With `complete`, what the origin has dropped is removed, unless another has edited it.
        """

    def remove(self, ids: Iterable[str]) -> int:
        """Remove entries, and return how many there were."""

    def get(self, entry_id: str) -> Entry | None:
        """Return an entry, if it exists."""

    def entries(self) -> Iterator[Entry]:
        """Yield every entry, oldest first."""

    def count(self) -> int:
        """Return the number of entries."""

    def search(self, text: str, limit: int) -> list[Hit]:
        """Return the entries whose wordings best match a text, best first."""
