"""The embedded store's SQLite tables, and reading and writing their rows."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import fields

from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.record import Record
from rasa_medqa.knowledge.versions import versions_from_json

from .embedded_listing import HISTORIES_TABLE, write_history
from .picture_stores import PICTURES_TABLE

# `entries` holds what patients get, and `offers` the digest that each origin last gave for an id.
# `changes` numbers each id's latest change, so that the index and the vectors can catch up.
# `identity` keeps those two from being used with another store's file.
_FORMAT_1 = """
CREATE TABLE entries (
    id TEXT PRIMARY KEY, question TEXT NOT NULL, alternatives TEXT NOT NULL, answer TEXT NOT NULL,
    topic TEXT NOT NULL, source TEXT NOT NULL, link TEXT NOT NULL, reviewer TEXT NOT NULL,
    review_date TEXT NOT NULL
);
CREATE TABLE offers (
    origin TEXT NOT NULL, id TEXT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (id, origin)
) WITHOUT ROWID;
CREATE INDEX offers_by_origin ON offers (origin);
CREATE TABLE changes (generation INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE);
CREATE TABLE identity AS SELECT hex(randomblob(8)) AS id;
"""
_TO_FORMAT_2 = f"""
ALTER TABLE entries ADD COLUMN audience TEXT NOT NULL DEFAULT '';
ALTER TABLE entries ADD COLUMN from_document TEXT NOT NULL DEFAULT '';
ALTER TABLE entries ADD COLUMN read_by TEXT NOT NULL DEFAULT '';
{PICTURES_TABLE}
"""
# One script for each format, as `Database` takes them.
MIGRATIONS = (_FORMAT_1, _TO_FORMAT_2, HISTORIES_TABLE)

_FIELDS = [field.name for field in fields(Entry)]
_FIELDS_AFTER_ID = _FIELDS[1:]
_SELECT_ENTRIES = f"SELECT {', '.join(_FIELDS)} FROM entries"
# It gives one row even for an unknown id.
_SELECT_RECORD = f"""
SELECT
    versions,
    (SELECT json_group_object(origin, digest) FROM offers WHERE id = :id),
    {", ".join(_FIELDS_AFTER_ID)}
FROM (SELECT :id AS id) LEFT JOIN histories USING (id) LEFT JOIN entries USING (id)
"""
_SELECT_CHANGES = f"""
SELECT generation, {", ".join(_FIELDS)}
FROM changes LEFT JOIN entries USING (id)
WHERE generation > ? ORDER BY generation
"""
_PLACEHOLDERS = ", ".join("?" * len(_FIELDS))
_ASSIGNMENTS = ", ".join(f"{name} = excluded.{name}" for name in _FIELDS_AFTER_ID)
_UPSERT = (
    f"INSERT INTO entries VALUES ({_PLACEHOLDERS}) ON CONFLICT (id) DO UPDATE SET {_ASSIGNMENTS}"
)


def _entry(row: Sequence[str]) -> Entry:
    values = dict(zip(_FIELDS, row, strict=True))
    alternatives = json.loads(values.pop("alternatives"))
    return Entry(alternatives=tuple(alternatives), **values)


def _row(entry: Entry) -> list[str]:
    values = entry.to_json()
    values["alternatives"] = json.dumps(entry.alternatives, ensure_ascii=False)
    return list(values.values())


def read_identity(connection: sqlite3.Connection) -> str:
    """Return the random id that the file got when it was made."""
    return str(connection.execute("SELECT id FROM identity").fetchone()[0])


def read_entry(connection: sqlite3.Connection, entry_id: str) -> Entry | None:
    """Return a served entry, if it exists."""
    row = connection.execute(f"{_SELECT_ENTRIES} WHERE id = ?", (entry_id,)).fetchone()
    return _entry(row) if row else None


def read_entries(connection: sqlite3.Connection) -> Iterator[Entry]:
    """Yield every served entry, oldest first."""
    return map(_entry, connection.execute(f"{_SELECT_ENTRIES} ORDER BY rowid"))


def count_entries(connection: sqlite3.Connection) -> int:
    """Return the number of served entries."""
    return int(connection.execute("SELECT count(*) FROM entries").fetchone()[0])


def read_record(connection: sqlite3.Connection, entry_id: str) -> Record:
    """Return an id's record, which is empty if the id is unknown."""
    row = connection.execute(_SELECT_RECORD, {"id": entry_id}).fetchone()
    versions, offers, question, *rest = row
    entry = None if question is None else _entry([entry_id, question, *rest])
    return Record(entry_id, entry, json.loads(offers), versions_from_json(versions, entry))


def read_records(connection: sqlite3.Connection) -> Iterator[Record]:
    """Yield every record: those with a served entry, oldest first, and then the others."""
    for query in (
        "SELECT id FROM entries ORDER BY rowid",
        "SELECT id FROM histories WHERE id NOT IN (SELECT id FROM entries) ORDER BY rowid",
        "SELECT DISTINCT id FROM offers WHERE id NOT IN (SELECT id FROM histories)",
    ):
        for (entry_id,) in connection.execute(query):
            yield read_record(connection, entry_id)


def ids_offered_by(connection: sqlite3.Connection, origin: str) -> list[str]:
    """Return the ids that an origin has offered and not withdrawn."""
    rows = connection.execute("SELECT id FROM offers WHERE origin = ?", (origin,))
    return [entry_id for (entry_id,) in rows]


def write_record(connection: sqlite3.Connection, old: Record, new: Record) -> None:
    """Store `new` in the place of `old`. A change to the served entry gets a generation."""
    if new.entry != old.entry:
        if new.entry:
            connection.execute(_UPSERT, _row(new.entry))
        else:
            connection.execute("DELETE FROM entries WHERE id = ?", (new.id,))
        connection.execute("INSERT OR REPLACE INTO changes (id) VALUES (?)", (new.id,))
    write_history(connection, new)
    if old.offers:
        connection.execute("DELETE FROM offers WHERE id = ?", (new.id,))
    offers = [(origin, new.id, digest) for origin, digest in new.offers.items()]
    connection.executemany("INSERT INTO offers VALUES (?, ?, ?)", offers)


def delete_records(connection: sqlite3.Connection) -> None:
    """Delete every record, and log each entry as changed so that the index drops it too."""
    connection.execute("INSERT OR REPLACE INTO changes (id) SELECT id FROM entries")
    connection.execute("DELETE FROM entries")
    connection.execute("DELETE FROM offers")
    connection.execute("DELETE FROM histories")


def latest_generation(connection: sqlite3.Connection) -> int:
    """Return the number of the latest change, or 0."""
    return int(connection.execute("SELECT coalesce(max(generation), 0) FROM changes").fetchone()[0])


def read_changes(
    connection: sqlite3.Connection, after: int
) -> Iterator[tuple[int, str, Entry | None]]:
    """Yield the generation and id of each later change, with the entry unless it is gone."""
    for generation, entry_id, question, *rest in connection.execute(_SELECT_CHANGES, (after,)):
        entry = None if question is None else _entry([entry_id, question, *rest])
        yield generation, entry_id, entry


def count_changes(connection: sqlite3.Connection, after: int) -> int:
    """Return how many ids have changed after a generation."""
    query = "SELECT count(*) FROM changes WHERE generation > ?"
    return int(connection.execute(query, (after,)).fetchone()[0])


def count_changed_entries(connection: sqlite3.Connection, after: int) -> int:
    """Return how many served entries have changed after a generation."""
    query = "SELECT count(*) FROM changes JOIN entries USING (id) WHERE generation > ?"
    return int(connection.execute(query, (after,)).fetchone()[0])


def has_change(connection: sqlite3.Connection, entry_id: str, since: int) -> bool:
    """Tell whether an id changed in a generation, or after it."""
    query = "SELECT 1 FROM changes WHERE id = ? AND generation >= ?"
    return connection.execute(query, (entry_id, since)).fetchone() is not None
