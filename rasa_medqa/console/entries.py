"""The calls of the Entries page, and of an entry's editor."""

from __future__ import annotations

import tempfile
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypedDict

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.tables import Row
from rasa_medqa.knowledge import pictures
from rasa_medqa.knowledge.entry import LONGEST_QUESTION, Entry
from rasa_medqa.knowledge.importers.entry_file import id_for, parse_entry, write_entries
from rasa_medqa.knowledge.record import PRESENT, Record, Selection, State
from rasa_medqa.knowledge.stores.cluster import batched
from rasa_medqa.knowledge.versions import Author
from rasa_medqa.knowledge.workspace import Workspace
from rasa_medqa.project.folder import CONSOLE_ORIGIN

from .calls import EVERYONE, PAGE_SIZE, WRITERS, Context, Download, Json, Upload, call
from .differences import difference

# Held by a call that reads an entry and then writes it.
EDITING = threading.Lock()
_EDITED = ("question", "alternatives", "answer", "topic", "source", "link", "audience")
_DUE = "due"
_LARGEST_PAGE = 100
_LONGEST_EXCERPT = 120
# How much of an answer is shown before the word that was searched for.
_LEAD_IN = 15
_MOST_QUERY_WORDS = 20
# How many entries each search brings up, to be checked for the same question.
_DUPLICATE_CANDIDATES = 50


class Filters(TypedDict, total=False):
    """What the list is narrowed by. `state` is a state's name, or "due"."""

    query: str
    state: str
    author: str
    document: str
    batch: str


def _selection(context: Context, filters: Filters) -> Selection:
    state = filters.get("state", "")
    batch = filters.get("batch", "")
    if state == _DUE:
        selection = context.project.due_reviews()
    elif state:
        selection = Selection(tuple(known for known in State if known.value == state))
    else:
        # What an import has removed is part of what it did.
        selection = Selection(tuple(State) if batch else PRESENT)
    words = filters.get("query", "")[:LONGEST_QUESTION].split()[:_MOST_QUERY_WORDS]
    return replace(
        selection,
        query=" ".join(words),
        author=filters.get("author", ""),
        document=filters.get("document", ""),
        batch=batch,
    )


def _selected(context: Context, ids: list[str]) -> Iterator[Record]:
    for batch in batched(ids):
        yield from context.store.store.lookup(batch)


def _excerpt(text: str, query: str) -> str:
    text = " ".join(text.split())
    found = max((text.lower().find(word) for word in query.lower().split()), default=0)
    start = max(0, found - _LEAD_IN)
    return ("…" if start else "") + text[start : start + _LONGEST_EXCERPT]


def _status(record: Record, due_before: float = 0) -> Json:
    """Describe an entry's latest version. An approval older than `due_before` is due again."""
    latest = record.history[-1]
    is_due = bool(latest.approval and latest.approval.time < due_before)
    return {
        "id": record.id,
        "revision": record.revision,
        "state": _DUE if is_due else record.state.value,
        "served": record.served_revision,
        "author": latest.author,
        "time": latest.time,
        "review": vars(latest.review) if latest.review else None,
    }


@call(*WRITERS)
def search(context: Context, filters: Filters, page: int = 0, size: int = PAGE_SIZE) -> Json:
    """Return a page of entries, the latest change first."""
    store = context.store.store
    selection = _selection(context, filters)
    size = min(size, _LARGEST_PAGE)
    total = store.count_selected(selection)
    ids = store.select(selection, page * size, size) if page * size < total else []
    due_before = context.project.due_reviews().approved_before
    rows = []
    for record in store.lookup(ids):
        if entry := record.last_text:
            shown = {name: getattr(entry, name) for name in ("question", "source", "read_by")}
            shown["excerpt"] = _excerpt(entry.answer_words, selection.query)
            rows.append(shown | _status(record, due_before))
    return {"rows": rows, "total": total}


@call(*WRITERS)
def counts(context: Context) -> Json:
    """Return how many entries are in each state."""
    store = context.store.store
    by_state = store.count_by("state", Selection(tuple(State)))
    return by_state | {_DUE: store.count_selected(context.project.due_reviews())}


@call(*WRITERS)
def choices(context: Context) -> Json:
    """Return the authors and the documents that the list can be narrowed to."""
    store = context.store.store
    return {
        "authors": sorted(store.count_by("author", Selection())),
        "documents": sorted(store.count_by("document", Selection())),
        "requires_review": store.requires_review,
    }


@call(*WRITERS)
def revisions(context: Context, filters: Filters) -> Json:
    """Return the revision of every entry that matches, for an action on them all."""
    ids = context.store.store.select(_selection(context, filters))
    return {"seen": {record.id: record.revision for record in _selected(context, ids)}}


def _known(context: Context, entry_id: str) -> Record:
    record = context.store.record(entry_id)
    if not record.history:
        raise MedqaError(f"There is no entry {entry_id}.", zh=f"没有条目 {entry_id}。")
    return record


@call(*WRITERS)
def read(context: Context, entry_id: str) -> Json:
    """Return an entry's latest version, and how it differs from the one that patients get."""
    record = _known(context, entry_id)
    served = record.history[record.served_revision - 1] if record.served_revision else None
    return _status(record, context.project.due_reviews().approved_before) | {
        "entry": record.last_text.to_json() if record.last_text else None,
        "difference": difference(served.entry, record.latest) if served else [],
    }


@call(*WRITERS)
def history(context: Context, entry_id: str, page: int = 0) -> Json:
    """Return a page of an entry's versions, the latest first, each with what it changed."""
    record = _known(context, entry_id)
    latest_first = range(record.revision, 0, -1)
    rows = []
    for number in latest_first[page * PAGE_SIZE : (page + 1) * PAGE_SIZE]:
        version = record.history[number - 1]
        previous = record.history[number - 2].entry if number > 1 else None
        row = {name: getattr(version, name) for name in ("time", "author", "origin")}
        row["number"] = number
        row["is_removal"] = not version.entry
        row["is_like_latest"] = version.entry == record.latest
        row["review"] = vars(version.review) if version.review else None
        row["difference"] = difference(previous, version.entry) if version.entry else []
        rows.append(row)
    return {"rows": rows, "total": record.revision, "served": record.served_revision}


@call(*EVERYONE)
def twins(context: Context, question: str, entry_id: str = "") -> Json:
    """Return the other entries that have this question among their wordings."""
    store = context.store.store
    question = question[:LONGEST_QUESTION]
    key = id_for(question)
    ids = [key]
    if words := question.strip(" ?？。").split()[:_MOST_QUERY_WORDS]:
        ids += store.select(Selection(query=" ".join(words)), 0, _DUPLICATE_CANDIDATES)
        hits = store.search(context.answerer.tokenizer(question), _DUPLICATE_CANDIDATES)
        ids += [hit.entry.id for hit in hits]
    rows = []
    for record in store.lookup(dict.fromkeys(ids)):
        entry = record.latest
        if entry and entry.id != entry_id and key in map(id_for, entry.wordings):
            excerpt = _excerpt(entry.answer_words, "")
            rows.append({"id": entry.id, "question": entry.question, "excerpt": excerpt})
    return {"rows": rows}


def _free_id(workspace: Workspace, question: str) -> str:
    """Return the question's id, numbered from 2 if an entry has it already."""
    stem = id_for(question)
    entry_id = stem
    number = 1
    while workspace.get(entry_id):
        number += 1
        entry_id = f"{stem}-{number}"
    return entry_id


def _add(context: Context, entry: Entry) -> str:
    is_agent = not context.user.has(*WRITERS)
    workspace = Workspace(context.store.store, Author(context.user.name, must_wait=is_agent))
    with EDITING:
        entry = replace(entry, id=_free_id(workspace, entry.question))
        workspace.merge([entry], CONSOLE_ORIGIN, overwrite=True)
    context.audit("entry.add", entry.id, entry.question)
    return entry.id


@call(*EVERYONE)
def save(context: Context, entry: Json, entry_id: str = "", revision: int = 0) -> Json:
    """Add an entry, or change the revision that was opened. An agent may only add, as a draft.

    If someone else has changed it since, nothing is saved, and the result has `is_stale`.
    """
    typed = parse_entry(Row("The entry", {name: entry.get(name) for name in _EDITED}))
    if not entry_id:
        new_id = _add(context, typed)
        return _status(context.store.record(new_id))
    if not context.user.has(*WRITERS):
        raise MedqaError("Your role may not change an entry.", zh="你的角色不能修改已有的条目。")
    _known(context, entry_id)
    fields = {name: getattr(typed, name) for name in _EDITED}
    outcome = context.store.edit(entry_id, revision, fields, CONSOLE_ORIGIN)
    context.changes.logged("entry.change", outcome)
    record = context.store.record(entry_id)
    is_stale = not outcome.done and record.revision != revision
    return _status(record) | {"is_stale": is_stale}


@call(*WRITERS)
def remove(context: Context, seen: dict[str, int]) -> Json:
    """Remove entries. Their history stays."""
    return vars(context.changes.remove(seen))


@call(*WRITERS)
def undo(context: Context, seen: dict[str, int]) -> Json:
    """Undo each entry's latest change, and say how many of them now wait for review."""
    outcome = context.changes.undo_latest(seen)
    records = _selected(context, list(outcome.done))
    return vars(outcome) | {"waiting": sum(record.state is State.WAITING for record in records)}


@call(*WRITERS)
def restore(context: Context, entry_id: str, number: int, revision: int) -> Json:
    """Bring an earlier version back."""
    if not context.changes.restore(entry_id, number, revision).done:
        raise MedqaError(
            "Someone else has just changed this entry. Open it again.",
            zh="这个条目刚被别人修改过，请重新打开。",
        )
    return _status(context.store.record(entry_id))


@call(*EVERYONE)
def add_picture(context: Context, file: Upload) -> Json:
    """Store a picture, and return the address by which an answer shows it."""
    try:
        name, stored = pictures.prepared(file.content)
    except MedqaError as error:
        raise MedqaError(f"The picture cannot be added, since {error}.") from None
    context.store.pictures.add(name, stored)
    return {"address": f"{pictures.FOLDER}/{name}"}


@call(*WRITERS)
def export(context: Context, filters: Filters, ids: list[str]) -> Download:
    """Return the latest versions of these entries as CSV, or else of all that match."""
    ids = ids or context.store.store.select(_selection(context, filters))
    entries = (record.last_text for record in _selected(context, ids))
    context.audit("entry.export", str(len(ids)))
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "entries.csv")
        write_entries(path, filter(None, entries))
        return Download(path.read_bytes())
