"""The embedded store: SQLite holds the entries, and the index follows it by generation."""

from __future__ import annotations

import logging
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.database import Database
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.record import Facet, Record, Selection
from rasa_medqa.knowledge.versions import Author
from rasa_medqa.models.encoder.encoder import Encoder
from rasa_medqa.progress import track
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.sentence import Sentence

from . import embedded_listing as listing
from . import embedded_tables as tables
from .analysis_workers import Analysed, analyse_changes
from .embedded_index import DamagedIndexError, SearchIndex
from .embedded_vectors import Update, VectorIndex
from .entry_vectors import encode_entries
from .picture_stores import EmbeddedPictures
from .protocol import Hit, MergeReport, Overwrite, offer, withdraw

FORMAT = len(tables.MIGRATIONS)
logger = logging.getLogger(__name__)


class EmbeddedStore:
    """A `Store` in one folder, which several threads and processes may use at once."""

    def __init__(
        self, folder: Path, tokenizer: Tokenizer, encoder: Encoder, *, requires_review: bool = False
    ) -> None:
        self.requires_review = requires_review
        self._database = Database(folder / "knowledge.sqlite", *tables.MIGRATIONS)
        self.pictures = EmbeddedPictures(self._database)
        with self._database.connect() as connection:
            identity = tables.read_identity(connection)
        self._tokenizer = tokenizer
        self._index = SearchIndex(folder / "index", tokenizer, identity)
        self._index_lock = FileLock(folder / "index.lock")
        self._refreshing = threading.Lock()
        self._encoder = encoder
        self._vectors = VectorIndex(folder / "vectors", f"{identity}-{encoder.fingerprint}")
        self._encoding_lock = FileLock(folder / "vectors.lock")

    @contextmanager
    def _changing(self) -> Iterator[sqlite3.Connection]:
        """Yield a write transaction, and update the index once it has committed."""
        with self._database.connect() as connection:
            connection.execute("PRAGMA cache_size = -200000")  # 200 MB, for a large import.
            connection.execute("BEGIN IMMEDIATE")
            yield connection
        self._catch_up(wait=True)

    def _put(self, connection: sqlite3.Connection, old: Record, new: Record) -> None:
        tables.write_record(connection, old, new.settled(requires_review=self.requires_review))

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
        """Take in an origin's entries; see `Store.merge`."""
        report = MergeReport()
        author = author or Author()
        offered: set[str] = set()
        with self._database.connect() if dry_run else self._changing() as connection:
            for entry in entries:
                old = tables.read_record(connection, entry.id)
                new = offer(old, entry, origin, overwrite, author, report)
                if new and not dry_run:
                    self._put(connection, old, new)
                if complete:
                    offered.add(entry.id)
            if not complete:
                return report
            for entry_id in tables.ids_offered_by(connection, origin):
                if entry_id not in offered:
                    old = tables.read_record(connection, entry_id)
                    new = withdraw(old, origin, author, report)
                    if not dry_run:
                        self._put(connection, old, new)
        return report

    def remove(self, ids: Iterable[str], author: Author | None = None) -> int:
        """Remove entries, and return how many there were."""
        remover = author or Author()
        return self.update(ids, lambda record: record.removed(remover))

    def update(self, ids: Iterable[str], change: Callable[[Record], Record | None]) -> int:
        """Change records; see `Store.update`."""
        changed = 0
        with self._changing() as connection:
            for entry_id in dict.fromkeys(ids):
                old = tables.read_record(connection, entry_id)
                if old.history and (new := change(old)):
                    self._put(connection, old, new)
                    changed += 1
        return changed

    def lookup(self, ids: Iterable[str]) -> list[Record]:
        """Return the records of those ids that have one."""
        with self._database.connect() as connection:
            records = [tables.read_record(connection, entry_id) for entry_id in ids]
        return [record for record in records if record.history or record.offers]

    def select(self, selection: Selection, skip: int = 0, limit: int | None = None) -> list[str]:
        """Return the ids of the selected records, the latest change first."""
        with self._database.connect() as connection:
            return listing.select(connection, selection, skip, limit)

    def count_selected(self, selection: Selection) -> int:
        """Return the number of selected records."""
        with self._database.connect() as connection:
            return listing.count_selected(connection, selection)

    def count_by(self, facet: Facet, selection: Selection) -> dict[str, int]:
        """Count the selected records by a field; see `Store.count_by`."""
        with self._database.connect() as connection:
            return listing.count_by(connection, facet, selection)

    def records(self) -> Iterator[Record]:
        """Yield all that is stored: the served entries, oldest first, and then the others."""
        with self._database.connect() as connection:
            connection.execute("BEGIN")  # One snapshot for all the queries.
            yield from tables.read_records(connection)

    def load(self, records: Iterable[Record]) -> None:
        """Replace all that is stored."""
        with self._changing() as connection:
            tables.delete_records(connection)
            for record in records:
                self._put(connection, Record(record.id), record)

    def get(self, entry_id: str) -> Entry | None:
        """Return an entry, if it exists."""
        with self._database.connect() as connection:
            return tables.read_entry(connection, entry_id)

    def entries(self) -> Iterator[Entry]:
        """Yield every entry, oldest first."""
        with self._database.connect() as connection:
            yield from tables.read_entries(connection)

    def count(self) -> int:
        """Return the number of entries."""
        with self._database.connect() as connection:
            return tables.count_entries(connection)

    def search(self, sentence: Sentence, limit: int, vector: np.ndarray | None = None) -> list[Hit]:
        """Recall entries; see `Store.search`."""
        with self._database.connect() as connection:
            if tables.latest_generation(connection) != self._index.generation:
                self._catch_up(wait=not self._index.is_open)
            scores = dict(self._search_index(sentence, limit))
            near = [] if vector is None else self._vectors.nearest(vector, limit)
            ids = dict.fromkeys([*scores, *near])
            found = [tables.read_entry(connection, entry_id) for entry_id in ids]
        entries = [entry for entry in found if entry]
        if vector is None:
            return [Hit(entry, scores[entry.id]) for entry in entries]
        return [
            Hit(entry, scores.get(entry.id, 0.0), vectors)
            for entry, vectors in zip(entries, self._vectors.vectors_of(entries), strict=True)
            # Without vectors, an entry was near only in a text that has since been edited.
            if vectors or entry.id in scores
        ]

    def _search_index(self, sentence: Sentence, limit: int) -> list[tuple[str, float]]:
        """Search by words, and build the index again if it turns out damaged."""
        try:
            return self._index.search(sentence, limit)
        except DamagedIndexError:
            pass
        with self._index_lock:
            try:
                self._index.refresh()  # Another thread or process may have rebuilt it meanwhile.
                return self._index.search(sentence, limit)
            except DamagedIndexError as error:
                logger.warning("%s It is built again.", error)
            self._index.discard()
            self._catch_up(wait=True)
        return self._index.search(sentence, limit)

    def _encoded_generation(self, connection: sqlite3.Connection) -> int:
        """Return the last generation that has been encoded."""
        generation, entry_id = self._vectors.newest()
        if generation and not tables.has_change(connection, entry_id, since=generation):
            # An older copy of the database was put back, and will use these numbers again.
            self._vectors.clear()
            return 0
        return generation

    def count_unencoded(self) -> int:
        """Return the number of entries that still wait for their vectors."""
        with self._database.connect() as connection:
            encoded = self._encoded_generation(connection)
            return tables.count_changed_entries(connection, after=encoded)

    def encode_some(self, limit: int) -> int:
        """Encode the oldest changes; see `Store.encode_some`."""
        with self._encoding_lock:
            with self._database.connect() as connection:
                after = self._encoded_generation(connection)
                changes = list(islice(tables.read_changes(connection, after), limit))
            if not changes:
                return 0
            entries = [entry for _, _, entry in changes if entry]
            # An edit of an entry's source or topic, or a restored backup, changes no vector.
            known = dict(zip(entries, self._vectors.vectors_of(entries), strict=True))
            fresh = [entry for entry, vectors in known.items() if not vectors]
            known.update(zip(fresh, encode_entries(self._encoder, fresh), strict=True))
            updates = [
                Update(generation, entry_id, entry, known[entry] if entry else None)
                for generation, entry_id, entry in changes
            ]
            self._vectors.write(updates, after)
        return len(changes)

    def _catch_up(self, *, wait: bool) -> None:
        """Bring the index level with SQLite. A reader leaves that to a writer who is at it."""
        with self._refreshing:
            self._index.refresh()
        try:
            with (
                self._index_lock.acquire(blocking=wait),
                self._database.connect() as connection,
            ):
                self._index.refresh()
                connection.execute("BEGIN")  # One snapshot for the number and the rows.
                latest = tables.latest_generation(connection)
                indexed = self._index.generation
                if latest != indexed:
                    self._write_index(connection, indexed, latest)
        except Timeout:
            pass
        except (DamagedIndexError, OSError) as error:
            # As when the disk is full. A reader goes on with the index that it has.
            if wait:
                raise MedqaError(
                    f"The entries are stored, but indexing them failed ({error}). "
                    "It is tried again at the next use."
                ) from None

    def _write_index(self, connection: sqlite3.Connection, indexed: int, latest: int) -> None:
        if 0 < indexed < latest:
            with suppress(DamagedIndexError):
                self._index.write(self._to_index(connection, indexed), latest, afresh=False)
                return
        # The index is new, unsound, or ahead of a database that was put back.
        self._index.write(self._to_index(connection, 0), latest, afresh=True)

    def _to_index(self, connection: sqlite3.Connection, after: int) -> Iterable[Analysed]:
        total = tables.count_changes(connection, after)
        rows = tables.read_changes(connection, after)
        changes = ((entry_id, entry) for _, entry_id, entry in rows)
        return track(analyse_changes(self._tokenizer, changes, total), "Indexing", total)
