"""The embedded store's vectors. They hold nothing that the encoder cannot give again."""

from __future__ import annotations

import logging
import sqlite3
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from filelock import FileLock
from safetensors import SafetensorError  # type: ignore[attr-defined]

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.database import Database
from rasa_medqa.knowledge.entry import Entry

from .entry_vectors import EntryVectors, text_digest
from .nearest import BLOCK_SIZE, Neighbours

T = TypeVar("T")
# A removed entry keeps its row in `sentences`, empty, so that other processes learn of it.
# `identity` tells them when the whole file has been made again.
_SCHEMA = """
CREATE TABLE sentences (
    key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, generation INTEGER NOT NULL,
    vectors BLOB NOT NULL
);
CREATE INDEX sentences_by_generation ON sentences (generation);
CREATE TABLE tokens (id TEXT PRIMARY KEY, digest TEXT NOT NULL, vectors BLOB NOT NULL);
CREATE TABLE identity AS SELECT hex(randomblob(8)) AS id;
"""
_UPSERT = """
INSERT INTO sentences (id, generation, vectors) VALUES (?, ?, ?)
ON CONFLICT (id) DO UPDATE SET generation = excluded.generation, vectors = excluded.vectors
"""
# Each takes up to about 50 KB.
_REMEMBERED_ENTRIES = 1024

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Update:
    """An entry's vectors as of a generation of the store. A removed entry has none."""

    generation: int
    id: str
    entry: Entry | None
    vectors: EntryVectors | None


def _newest(connection: sqlite3.Connection) -> tuple[int, str]:
    query = "SELECT generation, id FROM sentences ORDER BY generation DESC LIMIT 1"
    generation, entry_id = connection.execute(query).fetchone() or (0, "")
    return generation, entry_id


def _is_damage(error: Exception) -> bool:
    """Tell a file that is lost or spoilt from one that is busy, or on a full disk."""
    if isinstance(error, SafetensorError):
        return True
    cause = error.__cause__
    if isinstance(cause, sqlite3.OperationalError):
        return str(cause).startswith(("no such table", "unable to open"))
    return type(cause) is sqlite3.DatabaseError


class VectorIndex:
    """The entries' vectors, in one file for each store and encoder.

    A file that turns out lost or damaged is started again, so its entries wait to be encoded.
    """

    def __init__(self, folder: Path, name: str) -> None:
        for stale in folder.glob("*.sqlite*"):
            if not stale.name.startswith(name):
                with suppress(OSError):  # On Windows, another process may have it open.
                    stale.unlink()
        self._path = folder / f"{name}.sqlite"
        self._repair_lock = FileLock(folder.with_name(f"{folder.name}-repair.lock"))
        self._remembered: dict[Entry, EntryVectors] = {}
        self._neighbours = Neighbours()
        self._loaded_file = ""
        self._loaded_generation = 0
        self._loading = threading.Lock()
        self._repairing(self._open)

    def _open(self) -> None:
        self._database = Database(self._path, _SCHEMA)

    def clear(self) -> None:
        """Start again with an empty file."""
        with self._repair_lock:
            try:
                for suffix in ("-wal", "-shm", ""):
                    Path(f"{self._path}{suffix}").unlink(missing_ok=True)
            except OSError as error:
                raise MedqaError(f"{self._path} must be made again, but: {error}") from None
            self._remembered = {}
            self._open()

    def _repairing(self, work: Callable[[], T]) -> T:
        """Run `work`. If it meets a damaged file, start the file again and retry."""
        try:
            return work()
        except (MedqaError, SafetensorError) as error:
            if not _is_damage(error):
                raise
        with self._repair_lock:
            try:
                return work()  # Another thread or process may have repaired it meanwhile.
            except (MedqaError, SafetensorError) as error:
                if not _is_damage(error):
                    raise
                logger.warning("The entries' vectors are lost, and are made again. %s", error)
            self.clear()
            return work()

    def _using(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def connected() -> T:
            with self._database.connect() as connection:
                return work(connection)

        return self._repairing(connected)

    def newest(self) -> tuple[int, str]:
        """Return the generation and id of the last change that was encoded, or 0 and no id."""
        return self._using(_newest)

    def write(self, updates: Sequence[Update], after: int) -> None:
        """Store the updates that follow generation `after`, all or none."""

        def store(connection: sqlite3.Connection) -> None:
            connection.execute("BEGIN IMMEDIATE")
            if _newest(connection)[0] != after:
                return  # The file was started again, and these would hide the gap before them.
            for update in updates:
                connection.execute("DELETE FROM tokens WHERE id = ?", (update.id,))
                sentences = b""
                if update.entry and update.vectors:
                    sentences = update.vectors.for_recall.tobytes()
                    row = update.id, text_digest(update.entry), update.vectors.to_bytes()
                    connection.execute("INSERT INTO tokens VALUES (?, ?, ?)", row)
                connection.execute(_UPSERT, (update.id, update.generation, sentences))

        self._using(store)

    def vectors_of(self, entries: Sequence[Entry]) -> list[EntryVectors | None]:
        """Return each entry's vectors, unless they are missing or are of an earlier text."""
        found = {entry: self._remembered.get(entry) for entry in entries}
        unread = [entry for entry, vectors in found.items() if not vectors]

        def read(connection: sqlite3.Connection) -> None:
            query = "SELECT vectors FROM tokens WHERE id = ? AND digest = ?"
            for entry in unread:
                if row := connection.execute(query, (entry.id, text_digest(entry))).fetchone():
                    found[entry] = self._remembered[entry] = EntryVectors.from_bytes(row[0])

        if len(self._remembered) > _REMEMBERED_ENTRIES:
            self._remembered = {}
        if unread:
            self._using(read)
        return [found[entry] for entry in entries]

    def nearest(self, vector: np.ndarray, limit: int) -> list[str]:
        """Return the ids of the entries nearest to a sentence vector, nearest first."""

        def find(connection: sqlite3.Connection) -> list[str]:
            keys = self._load_changes(connection).nearest(vector, limit)
            query = "SELECT id FROM sentences WHERE key = ?"
            rows = [connection.execute(query, (key,)).fetchone() for key in keys]
            return [row[0] for row in rows if row]

        return self._using(find)

    def _load_changes(self, connection: sqlite3.Connection) -> Neighbours:
        """Bring the vectors in memory level with the file, and return them."""
        query = (
            "SELECT key, generation, vectors FROM sentences "
            "WHERE generation > ? ORDER BY generation"
        )
        with self._loading:
            (file,) = connection.execute("SELECT id FROM identity").fetchone()
            if file != self._loaded_file:
                self._neighbours = Neighbours()
                self._remembered = {}
                self._loaded_generation = 0
                self._loaded_file = file
            changes = connection.execute(query, (self._loaded_generation,))
            while rows := changes.fetchmany(BLOCK_SIZE):
                vectors = {key: content for key, _, content in rows}
                self._neighbours = self._neighbours.updated(vectors)
                _, self._loaded_generation, _ = rows[-1]
            return self._neighbours
