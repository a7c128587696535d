"""The embedded store's table of histories, and selecting records by it."""

from __future__ import annotations

import sqlite3
from dataclasses import fields

from rasa_medqa.knowledge.record import Facet, Listing, Record, Selection, listing_of
from rasa_medqa.knowledge.versions import versions_to_json

HISTORIES_TABLE = """
CREATE TABLE histories (
    id TEXT PRIMARY KEY, state TEXT NOT NULL, changed REAL NOT NULL, approved REAL NOT NULL,
    author TEXT NOT NULL, document TEXT NOT NULL, batches TEXT NOT NULL, exposure TEXT NOT NULL,
    draft TEXT NOT NULL, versions TEXT NOT NULL
);
INSERT INTO histories SELECT
    id, CASE WHEN read_by = 'ocr' AND reviewer = '' THEN 'waiting' ELSE 'unreviewed' END,
    0, 0, '', from_document, '', 'exposed', '', '[]'
FROM entries ORDER BY rowid;
CREATE INDEX histories_by_time ON histories (changed DESC);
CREATE INDEX histories_by_state ON histories (state, changed DESC);
CREATE INDEX histories_by_exposure ON histories (exposure);
"""
_COLUMNS = [*(field.name for field in fields(Listing)), "versions"]
_PLACEHOLDERS = ", ".join("?" * len(_COLUMNS))
_ASSIGNMENTS = ", ".join(f"{name} = excluded.{name}" for name in _COLUMNS)
_UPSERT = f"""
INSERT INTO histories VALUES (?, {_PLACEHOLDERS})
ON CONFLICT (id) DO UPDATE SET {_ASSIGNMENTS}
"""
_SEARCHED = ("draft", "question", "alternatives", "topic", "answer")
_HOLDS_WORD = " OR ".join(rf"{name} LIKE ? ESCAPE '\'" for name in _SEARCHED)
_LIKE_ESCAPES = str.maketrans({"%": r"\%", "_": r"\_", "\\": r"\\"})
_NO_LIMIT = -1


def write_history(connection: sqlite3.Connection, record: Record) -> None:
    """Store a record's versions and its listing."""
    if listing := listing_of(record):
        versions = versions_to_json(record.versions, record.entry)
        connection.execute(_UPSERT, (record.id, *vars(listing).values(), versions))


def _source(selection: Selection) -> tuple[str, list[object]]:
    """Return a query's FROM and WHERE, with their parameters."""
    conditions = [f"state IN ({', '.join('?' * len(selection.states))})"]
    values: list[object] = [state.value for state in selection.states]
    for name, value in selection.exact.items():
        conditions.append(f"{name} = ?")
        values.append(value)
    if selection.batch:
        conditions.append("instr(' ' || batches || ' ', ?)")
        values.append(f" {selection.batch} ")
    if selection.approved_before:
        conditions.append("approved < ?")
        values.append(selection.approved_before)
    tables = "histories"
    if words := selection.query.split():
        tables += " LEFT JOIN entries USING (id)"
        holds_all = " AND ".join([f"({_HOLDS_WORD})"] * len(words))
        conditions.append(f"(id = ? OR {holds_all})")
        values.append(selection.query.strip())
        for word in words:
            values += [f"%{word.translate(_LIKE_ESCAPES)}%"] * len(_SEARCHED)
    return f"FROM {tables} WHERE {' AND '.join(conditions)}", values


def select(
    connection: sqlite3.Connection, selection: Selection, skip: int, limit: int | None
) -> list[str]:
    """Return the ids of the selected records, the latest change first."""
    source, values = _source(selection)
    query = f"SELECT id {source} ORDER BY changed DESC, histories.rowid LIMIT ? OFFSET ?"
    rows = connection.execute(query, [*values, _NO_LIMIT if limit is None else limit, skip])
    return [entry_id for (entry_id,) in rows]


def count_selected(connection: sqlite3.Connection, selection: Selection) -> int:
    """Return the number of selected records."""
    source, values = _source(selection)
    return int(connection.execute(f"SELECT count(*) {source}", values).fetchone()[0])


def count_by(connection: sqlite3.Connection, facet: Facet, selection: Selection) -> dict[str, int]:
    """Return how many selected records have each value of a field."""
    source, values = _source(selection)
    query = f"SELECT {facet}, count(*) {source} AND {facet} != '' GROUP BY {facet}"
    return dict(connection.execute(query, values))
