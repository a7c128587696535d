"""What every knowledge store offers, and the rule that stops editors overwriting each other."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

import numpy as np

from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.pictures import Pictures
from rasa_medqa.knowledge.record import Facet, Record, Selection
from rasa_medqa.knowledge.versions import Author
from rasa_medqa.text.sentence import Sentence

from .entry_vectors import EntryVectors

# True overwrites every entry. A mapping names those to overwrite, each with the revision that
# the person who chose has seen.
Overwrite = bool | Mapping[str, int]
# A report keeps so many examples of each kind of difference.
MOST_EXAMPLES = 200


@dataclass(frozen=True)
class Hit:
    """A recalled entry, its BM25 score, and its vectors once it has been encoded.

    An entry that only its vectors found has a score of 0.
    """

    entry: Entry
    score: float
    vectors: EntryVectors | None = None


Kind = Literal["added", "changed", "removed", "conflict", "removed_earlier", "duplicate"]


@dataclass(frozen=True)
class Difference:
    """What an origin has offered, beside the record that it met."""

    record: Record
    offered: Entry | None


@dataclass
class MergeReport:
    """What a merge did. `conflicts` are the ids that it left as another origin had them."""

    added: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0
    conflicts: list[str] = field(default_factory=list)
    writes: int = 0
    # What the origin still offers, and someone has removed.
    removed_earlier: list[Entry] = field(default_factory=list)
    examples: dict[Kind, list[Difference]] = field(default_factory=dict, compare=False)

    def note(self, kind: Kind, record: Record, offered: Entry | None) -> None:
        """Keep a difference as an example, unless there are enough of its kind."""
        examples = self.examples.setdefault(kind, [])
        if len(examples) < MOST_EXAMPLES:
            examples.append(Difference(record, offered))


def offer(
    record: Record,
    entry: Entry,
    origin: str,
    overwrite: Overwrite,
    author: Author,
    report: MergeReport,
) -> Record | None:
    """Return the record after an origin's offer, or None if it stays as it is.

    An edit is taken unless the entry was also changed elsewhere since this origin last offered it.
    What happened is counted in `report`.
    """
    if not isinstance(overwrite, bool):
        overwrite = overwrite.get(entry.id) == record.revision
    entry = record.unsigned(entry)
    kept = record.latest
    digest = entry.digest
    last_offer = record.offers.get(origin)
    is_repeat = digest == last_offer
    if kept is None and is_repeat and not overwrite:
        report.removed_earlier.append(entry)
        report.note("removed_earlier", record, entry)
        return None
    if entry == kept or (is_repeat and not overwrite):
        report.unchanged += 1
        if is_repeat:
            return None
    elif kept is None:
        report.added += 1
        report.note("added", record, entry)
        record = record.changed_to(entry, origin, author)
    elif overwrite or kept.digest == last_offer:
        report.changed += 1
        report.note("changed", record, entry)
        record = record.changed_to(entry, origin, author)
    else:
        report.conflicts.append(entry.id)
        report.note("conflict", record, entry)
        return None
    report.writes += 1
    return replace(record, offers=record.offers | {origin: digest})


def withdraw(record: Record, origin: str, author: Author, report: MergeReport) -> Record:
    """Return the record after an origin has dropped it: removed, unless another has edited it."""
    kept = record.latest
    if kept and kept.digest == record.offers[origin]:
        report.removed += 1
        report.note("removed", record, None)
        record = record.changed_to(None, origin, author)
    elif kept:
        report.conflicts.append(record.id)
        report.note("conflict", record, None)
    report.writes += 1
    others = {other: digest for other, digest in record.offers.items() if other != origin}
    return replace(record, offers=others)


class Store(Protocol):
    """Holds entries with their versions. Every change is whole or not made at all.

    `get`, `entries`, `count` and `search` know only the versions that patients may get.
    """

    @property
    def requires_review(self) -> bool:
        """Whether a version is served only once it has been approved."""

    @property
    def pictures(self) -> Pictures:
        """The pictures that the answers show."""

    def merge(
        self,
        entries: Iterable[Entry],
        origin: str,
        *,
        overwrite: Overwrite = False,
        complete: bool = False,
        dry_run: bool = False,
        author: Author | None = None,
    ) -> MergeReport:
        """Take in an origin's entries, which have distinct ids. `complete` withdraws its others."""

    def remove(self, ids: Iterable[str], author: Author | None = None) -> int:
        """Remove entries, and return how many there were."""

    def update(self, ids: Iterable[str], change: Callable[[Record], Record | None]) -> int:
        """Store what `change` makes of each record, unless that is None. Return how many."""

    def lookup(self, ids: Iterable[str]) -> list[Record]:
        """Return the records of those ids that have one, in the order given."""

    def select(self, selection: Selection, skip: int = 0, limit: int | None = None) -> list[str]:
        """Return the ids of the selected records, the latest change first."""

    def count_selected(self, selection: Selection) -> int:
        """Return the number of selected records."""

    def count_by(self, facet: Facet, selection: Selection) -> dict[str, int]:
        """Return how many selected records have each value of a field, other than none."""

    def get(self, entry_id: str) -> Entry | None:
        """Return an entry, if it exists."""

    def entries(self) -> Iterator[Entry]:
        """Yield every entry, oldest first."""

    def records(self) -> Iterator[Record]:
        """Yield all that is stored, oldest first."""

    def load(self, records: Iterable[Record]) -> None:
        """Replace all that is stored with another store's records."""

    def count(self) -> int:
        """Return the number of entries."""

    def search(self, sentence: Sentence, limit: int, vector: np.ndarray | None = None) -> list[Hit]:
        """Return the `limit` best entries by BM25, best first.

        With a message's sentence vector, up to `limit` more follow that are near in meaning,
        unless the store is a server without vector search. The hits then carry their vectors.
        """

    def count_unencoded(self) -> int:
        """Return the number of entries that still wait for their vectors."""

    def encode_some(self, limit: int) -> int:
        """Encode up to `limit` waiting entries. Return how many there were."""
