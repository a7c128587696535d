"""The calls of the Import page: previews, imports, undoing one, and the imported documents."""

from __future__ import annotations

import hashlib
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, TypedDict

from PIL import Image

from rasa_medqa.errors import MedqaError
from rasa_medqa.knowledge.documents.stored import name_of, remove_document
from rasa_medqa.knowledge.importers.formats import READABLE, refuse_unreadable
from rasa_medqa.knowledge.record import Selection, State
from rasa_medqa.knowledge.stores.protocol import Difference, Kind
from rasa_medqa.project.importing.options import Options, Source
from rasa_medqa.project.importing.summary import Summary
from rasa_medqa.records.imports import Imports
from rasa_medqa.vision.scans import ScanReader

from . import jobs
from .calls import PAGE_SIZE, WRITERS, Context, Json, Upload, call
from .chinese import translated
from .differences import difference

_LONGEST_NAME_BYTES = 255
_UPLOADED = (*READABLE, ".zip", ".xml")
_LONGEST_EXCERPT = 120
# The lists of a summary that hold our sentences, and are translated.
_SENTENCES = ("rejected", "skipped", "notes")
# Those that hold the user's questions.
_QUESTIONS = ("rival_answers",)
# Of each list in a summary, the page gets so many lines.
_MOST_LINES = 200
# The print of so many scanned pages is kept from a preview for its import.
_CACHED_PAGES = 500
_pages_read: dict[bytes, Any] = {}


class Choices(TypedDict, total=False):
    """How to read a file, and what staff have decided about its preview."""

    encoding: str
    question_column: str
    answer_column: str
    # The rows that replace or restore an entry, each with the revision that the preview showed.
    overwrite: dict[str, int]
    left_out: list[str]


@dataclass
class _CachingReader:
    """OCR takes seconds a page, and an import reads the pages that its preview has read."""

    reader: ScanReader

    def __call__(self, page: Image.Image) -> Any:
        key = hashlib.sha256(page.tobytes()).digest()
        if key not in _pages_read:
            if len(_pages_read) >= _CACHED_PAGES:
                oldest = next(iter(_pages_read))
                del _pages_read[oldest]
            _pages_read[key] = self.reader(page)
        return _pages_read[key]


def _file_name(file: Upload) -> str:
    name = PureWindowsPath(file.name).name
    if len(name.encode()) > _LONGEST_NAME_BYTES:
        raise MedqaError("The file's name is too long. Rename it.", zh="文件名太长，请改短一些。")
    if Path(name).suffix.lower() not in _UPLOADED:
        refuse_unreadable(Path(name))
        kinds = " ".join(_UPLOADED)
        raise MedqaError(f"The console imports {kinds} files.", zh=f"只能导入这些文件：{kinds}")
    return name


def _example(kind: Kind, example: Difference) -> Json:
    record = example.record
    offered = example.offered
    row = {"id": record.id, "question": "", "excerpt": ""}
    if shown := offered or record.last_text:
        excerpt = " ".join(shown.answer_words.split())[:_LONGEST_EXCERPT]
        row = {"id": shown.id, "question": shown.question, "excerpt": excerpt}
    if kind in ("added", "removed", "removed_earlier"):
        return row
    latest = record.history[-1]
    return row | {
        "difference": difference(record.latest, offered),
        "author": latest.author,
        "time": latest.time,
        # As in an export that was made before a colleague's edit.
        "is_outdated": any(version.entry == offered for version in record.history),
    }


def _revisions(context: Context, ids: list[str]) -> dict[str, int]:
    return {record.id: record.revision for record in context.store.store.lookup(ids)}


def _shown(context: Context, summary: Summary) -> Json:
    details = summary.details
    shown = summary.to_json() | {"error": translated(summary.error, context.language)}
    for name in (*_SENTENCES, *_QUESTIONS):
        lines = shown[name][:_MOST_LINES]
        if name in _SENTENCES:
            lines = [translated(line, context.language) for line in lines]
        shown[name] = {"lines": lines, "total": len(shown[name])}
    del shown["conflict_questions"]
    shown["conflicts"] = _revisions(context, summary.conflicts)
    shown["removed_earlier"] = _revisions(context, details.removed_earlier)
    examples: Json = {}
    for kind, found in details.examples.items():
        examples[kind] = [_example(kind, example) for example in found]
    return shown | {
        "examples": examples,
        "duplicates": details.duplicates,
        "lacks_header": details.lacks_header,
    }


def _run(context: Context, file: Upload, choices: Choices, *, dry_run: bool) -> Json:
    name = _file_name(file)
    columns = {"question": choices.get("question_column"), "answer": choices.get("answer_column")}
    options = Options(
        overwrite=choices.get("overwrite", {}),
        dry_run=dry_run,
        encoding=choices.get("encoding") or None,
        headers={field: header for field, header in columns.items() if header},
        may_fetch=False,
        finds_duplicates=dry_run,
        left_out=set(choices.get("left_out", ())),
    )

    def work() -> Json:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, name)
            path.write_bytes(file.content)
            sources = [Source(path, name, f"upload:{file.name}")]
            reader = _CachingReader(ScanReader())
            summaries = list(context.changes.run_import(sources, options, reader))
        return {
            "summaries": [_shown(context, summary) for summary in summaries],
            "batch": next((summary.batch for summary in summaries if summary.batch), ""),
            "requires_review": context.store.store.requires_review,
        }

    return jobs.start(context, work)


@call(*WRITERS)
def preview(context: Context, file: Upload, choices: Choices) -> Json:
    """Start a job that says what importing a file would do."""
    return _run(context, file, choices, dry_run=True)


@call(*WRITERS)
def run(context: Context, file: Upload, choices: Choices) -> Json:
    """Start a job that imports a file. Its name is its origin."""
    return _run(context, file, choices, dry_run=False)


@call(*WRITERS)
def history(context: Context, page: int = 0) -> Json:
    """Return a page of the imports, those of `medqa kb import` included."""
    listed, total = Imports(context.records).page(page, PAGE_SIZE)
    return {"rows": [asdict(one) for one in listed], "total": total}


@call(*WRITERS)
def undo(context: Context, key: str) -> Json:
    """Start a job that undoes an import."""

    def work() -> Json:
        outcome = context.changes.undo_import(key)
        waiting = Selection((State.WAITING,), batch=key)
        return {
            "undone": len(outcome.done),
            "left": len(outcome.left),
            "waiting": context.store.store.count_selected(waiting),
        }

    return jobs.start(context, work)


@call(*WRITERS)
def documents(context: Context) -> Json:
    """Return the imported documents."""
    store = context.store.store
    waiting = store.count_by("document", Selection((State.WAITING,)))
    rows = [
        {"id": origin, "name": name_of(origin), "entries": count, "waiting": waiting.get(origin, 0)}
        for origin, count in sorted(store.count_by("document", Selection()).items())
    ]
    return {"rows": rows}


@call(*WRITERS)
def drop_document(context: Context, origin: str) -> Json:
    """Remove all of a document's entries."""
    store = context.store
    ids = store.store.select(Selection(document=origin)) if origin else []
    entries = [record.latest for record in store.store.lookup(ids) if record.latest]
    if not entries:
        raise MedqaError(f"There is no document {name_of(origin)}.", zh="这个文档已经不在了。")
    removed = remove_document(store, origin, entries)
    context.audit("document.remove", name_of(origin))
    return {"removed": removed}
