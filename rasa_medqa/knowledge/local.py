"""The embedded store: SQLite holds the entries, and the index follows it by generation."""

from __future__ import annotations

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, fields
from pathlib import Path

from filelock import FileLock, Timeout

from rasa_medqa.files.database import Database
from rasa_medqa.progress import track
from rasa_medqa.terms.tokenizer import Tokenizer

from .entry import Entry
from .index import Change, SearchIndex
from .store import Hit, MergeReport, merge_outcome

FORMAT = 1
_SCHEMA = """
CREATE TABLE entries (
    id TEXT PRIMARY KEY, question TEXT NOT NULL, alternatives TEXT NOT NULL, answer TEXT NOT NULL,
    topic TEXT NOT NULL, source TEXT NOT NULL, link TEXT NOT NULL, reviewer TEXT NOT NULL,
    review_date TEXT NOT NULL, digest TEXT NOT NULL
);
CREATE TABLE offers (
    origin TEXT NOT NULL, id TEXT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (id, origin)
) WITHOUT ROWID;
CREATE TABLE changes (generation INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE);
CREATE TABLE identity AS SELECT hex(randomblob(8)) AS id;
"""
_FIELDS = [field.name for field in fields(Entry)]
_SELECT = f"SELECT {', '.join(_FIELDS)} FROM entries"
_UPSERT = (
    f"INSERT INTO entries VALUES ({', '.join('?' * (len(_FIELDS) + 1))}) ON CONFLICT (id) DO "
    "UPDATE SET " + ", ".join(f"{name} = excluded.{name}" for name in (*_FIELDS[1:], "digest"))
)
_TOUCH = "INSERT OR REPLACE INTO changes (id) VALUES (?)"


def _entry(row: Sequence[str]) -> Entry:
    values = dict(zip(_FIELDS, row, strict=True))
    return Entry(alternatives=tuple(json.loads(values.pop("alternatives"))), **values)


def _first(connection: sqlite3.Connection, query: str, *values: str) -> str | None:
    row = connection.execute(query, values).fetchone()
    return row[0] if row else None


class LocalStore:
    """A `Store` in one folder, which several threads and processes may use at once."""

    def __init__(self, folder: Path, tokenizer: Tokenizer) -> None:
        self._database = Database(folder / "knowledge.sqlite", FORMAT, _SCHEMA)
        with self._database.connect() as connection:
            identity = str(_first(connection, "SELECT id FROM identity"))
        self._index = SearchIndex(folder / "index", tokenizer, identity)
        self._index_lock = FileLock(folder / "index.lock")
        self._refreshing = threading.Lock()

    @contextmanager
    def _changing(self) -> Iterator[sqlite3.Connection]:
        with self._database.connect() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection
        self._catch_up(wait=True)

    def merge(
        self,
        entries: Iterable[Entry],
        origin: str,
        *,
        overwrite: bool = False,
        complete: bool = False,
    ) -> MergeReport:
        """Take in an origin's entries; see `Store.merge`."""
        report, offered = MergeReport(), set()
        with self._changing() as connection:
            for entry in entries:
                digest = entry.digest
                stored = _first(connection, "SELECT digest FROM entries WHERE id = ?", entry.id)
                last = _first(
                    connection,
                    "SELECT digest FROM offers WHERE id = ? AND origin = ?",
                    entry.id,
                    origin,
                )
                outcome = merge_outcome(digest, stored, last, overwrite)
                report.count(outcome, entry.id)
                if outcome in ("added", "changed"):
                    row = [
                        json.dumps(v, ensure_ascii=False) if isinstance(v, tuple) else v
                        for v in astuple(entry)
                    ]
                    connection.execute(_UPSERT, (*row, digest))
                    connection.execute(_TOUCH, (entry.id,))
                if outcome != "conflict" and digest != last:
                    connection.execute(
                        "INSERT OR REPLACE INTO offers VALUES (?, ?, ?)", (origin, entry.id, digest)
                    )
                if complete:
                    offered.add(entry.id)
            if complete:
                self._withdraw(connection, origin, offered, report)
        return report

    def _withdraw(
        self, connection: sqlite3.Connection, origin: str, offered: set[str], report: MergeReport
    ) -> None:
        earlier = connection.execute(
            "SELECT id, digest FROM offers WHERE origin = ?", (origin,)
        ).fetchall()
        for entry_id, digest in earlier:
            if entry_id in offered:
                continue
            connection.execute("DELETE FROM offers WHERE id = ? AND origin = ?", (entry_id, origin))
            stored = _first(connection, "SELECT digest FROM entries WHERE id = ?", entry_id)
            if stored == digest:
                report.removed += self._delete(connection, entry_id)
            elif stored:
                report.conflicts.append(entry_id)

    @staticmethod
    def _delete(connection: sqlite3.Connection, entry_id: str) -> int:
        deleted = connection.execute("DELETE FROM entries WHERE id = ?", (entry_id,)).rowcount
        if deleted:
            connection.execute(_TOUCH, (entry_id,))
        return deleted

    def remove(self, ids: Iterable[str]) -> int:
        """Remove entries, and return how many there were."""
        with self._changing() as connection:
            return sum(self._delete(connection, entry_id) for entry_id in ids)

    def get(self, entry_id: str) -> Entry | None:
        """Return an entry, if it exists."""
        with self._database.connect() as connection:
            row = connection.execute(f"{_SELECT} WHERE id = ?", (entry_id,)).fetchone()
        return _entry(row) if row else None

    def entries(self) -> Iterator[Entry]:
        """Yield every entry, oldest first."""
        with self._database.connect() as connection:
            yield from map(_entry, connection.execute(f"{_SELECT} ORDER BY rowid"))

    def count(self) -> int:
        """Return the number of entries."""
        with self._database.connect() as connection:
            return int(connection.execute("SELECT count(*) FROM entries").fetchone()[0])

    def search(self, text: str, limit: int) -> list[Hit]:
        """Return the entries whose wordings best match a text, best first."""
        with self._database.connect() as connection:
            if self._generation(connection) != self._index.generation:
                self._catch_up(wait=not self._index.is_open)
            rows = [
                (connection.execute(f"{_SELECT} WHERE id = ?", (entry_id,)).fetchone(), score)
                for entry_id, score in self._index.search(text, limit)
            ]
        return [Hit(_entry(row), score) for row, score in rows if row]

    @staticmethod
    def _generation(connection: sqlite3.Connection) -> int:
        return int(
            connection.execute("SELECT coalesce(max(generation), 0) FROM changes").fetchone()[0]
        )

    def _catch_up(self, *, wait: bool) -> None:
        """Bring the index level with SQLite. A reader leaves that to a writer who is at it."""
        with self._refreshing:
            self._index.refresh()
        try:
            with (
                self._index_lock.acquire(-1 if wait else 0),
                self._database.connect() as connection,
            ):
                self._index.refresh()
                connection.execute("BEGIN")  # One snapshot for the number and the rows.
                latest, indexed = self._generation(connection), self._index.generation
                if latest != indexed:
                    afresh = not 0 < indexed < latest
                    self._index.write(
                        self._changes(connection, 0 if afresh else indexed), latest, afresh=afresh
                    )
        except Timeout:
            pass

    @staticmethod
    def _changes(connection: sqlite3.Connection, after: int) -> Iterator[Change]:
        (total,) = connection.execute(
            "SELECT count(*) FROM changes WHERE generation > ?", (after,)
        ).fetchone()
        rows = connection.execute(
            "SELECT id, question, alternatives FROM changes LEFT JOIN entries USING (id) WHERE "
            "generation > ?",
            (after,),
        )
        for entry_id, question, alternatives in track(rows, "Indexing", total):
            yield entry_id, (question, *json.loads(alternatives)) if question else ()
