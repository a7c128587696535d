"""One zip file of all that a project has stored, whichever stores it uses."""

from __future__ import annotations

import io
import json
import logging
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.atomic import remove_abandoned_drafts, replacing
from rasa_medqa.files.database import is_damaged
from rasa_medqa.files.private import make_private_file
from rasa_medqa.knowledge import pictures
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.record import Record, Selection
from rasa_medqa.knowledge.stores.cluster import batched
from rasa_medqa.knowledge.versions import versions_from_json, versions_to_json
from rasa_medqa.knowledge.workspace import every_text
from rasa_medqa.progress import track
from rasa_medqa.records.database import SCHEMA, TRANSIENT, VERSION

from .folder import Project

FORMAT = 3
_TABLES = [
    table for table in SCHEMA.sorted_tables if table is not VERSION and table.info != TRANSIENT
]
logger = logging.getLogger(__name__)


def _write(archive: zipfile.ZipFile, name: str, rows: Iterable[dict[str, Any]]) -> None:
    with archive.open(f"{name}.jsonl", "w", force_zip64=True) as file:
        for row in track(rows, f"Saving {name}"):
            file.write(json.dumps(row).encode() + b"\n")


def _read(archive: zipfile.ZipFile, name: str) -> Iterator[dict[str, Any]]:
    with archive.open(f"{name}.jsonl") as file:
        yield from track(map(json.loads, io.TextIOWrapper(file, "utf-8")), f"Restoring {name}")


def _knowledge_row(record: Record) -> dict[str, Any]:
    entry = record.entry.to_json() if record.entry else None
    versions = versions_to_json(record.versions, record.entry)
    return vars(record) | {"entry": entry, "versions": versions}


def _record(row: dict[str, Any]) -> Record:
    entry = Entry.from_json(row["entry"]) if row["entry"] else None
    return Record(row["id"], entry, row["offers"], versions_from_json(row.get("versions"), entry))


def _fill(archive: zipfile.ZipFile, project: Project) -> None:
    store = project.store(project.tokenizer())
    _write(archive, "backup", [{"format": FORMAT}])
    _write(archive, "knowledge", map(_knowledge_row, store.records()))
    for name, content in pictures.shown_by(every_text(store), store.pictures):
        archive.writestr(f"{pictures.FOLDER}/{name}", content)
    with project.records().begin() as connection:
        for table in _TABLES:
            # Ids only give the order, and the database makes new ones.
            columns = [column for column in table.c if column.name != "id"]
            query = sa.select(*columns).order_by(*table.primary_key)
            rows = connection.execute(query.execution_options(stream_results=True))
            _write(archive, table.name, map(dict, rows.mappings()))
    for path in (project.state / "matchers").rglob("*.*"):
        archive.write(path, path.relative_to(project.state))


def back_up(project: Project, target: Path) -> None:
    """Write the knowledge base, the records and the promoted matchers. The bot may be running."""
    remove_abandoned_drafts(target)
    # The slow work goes into a file without a name, which vanishes if the process is killed.
    with replacing(target) as draft, tempfile.TemporaryFile(dir=target.parent) as unnamed:
        with zipfile.ZipFile(unnamed, "w", zipfile.ZIP_DEFLATED) as archive:
            _fill(archive, project)
        unnamed.seek(0)
        make_private_file(draft)
        with draft.open("wb") as file:
            shutil.copyfileobj(unnamed, file)


def _checked_archive(source: Path) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(source)
        [head] = _read(archive, "backup")
        if archive.testzip():
            raise zipfile.BadZipFile
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError):
        raise MedqaError(f"{source} is damaged, or is no backup. Nothing was changed.") from None
    if head["format"] > FORMAT:
        raise MedqaError(f"{source} was written by a newer rasa-medqa. Upgrade.")
    return archive


def _set_aside_damaged(project: Project) -> None:
    """Move away each damaged database, which cannot even be emptied. It may hold newer data."""
    for path in filter(is_damaged, project.databases()):
        folder = Path(tempfile.mkdtemp(prefix="damaged-", dir=project.state))
        for part in list(project.state.glob(f"{path.name}*")):
            part.replace(folder / part.name)
        logger.warning("%s is damaged, and now lies in %s. Delete it when you can.", path, folder)


def restore(project: Project, source: Path, *, overwrite: bool) -> None:
    """Replace what the project has stored with a backup."""
    archive = _checked_archive(source)
    if overwrite:
        _set_aside_damaged(project)
    store = project.store(project.tokenizer())
    records = project.records()
    has_rows = any(records.rows(table.select().limit(1)) for table in _TABLES)
    if not overwrite and (store.count_selected(Selection()) or has_rows):
        raise MedqaError("This project has stored data, which --overwrite replaces.")
    with archive, records.begin() as connection:
        for table in _TABLES:
            connection.execute(table.delete())
            if f"{table.name}.jsonl" not in archive.namelist():
                continue  # The backup is older than the table.
            for batch in batched(_read(archive, table.name)):
                connection.execute(table.insert(), batch)
        for name in archive.namelist():
            if picture := pictures.ADDRESS.fullmatch(name):
                store.pictures.add(picture[1], archive.read(name))
        store.load(map(_record, _read(archive, "knowledge")))
        shutil.rmtree(project.state / "matchers", ignore_errors=True)
        matchers = [name for name in archive.namelist() if name.startswith("matchers/")]
        archive.extractall(project.state, matchers)
