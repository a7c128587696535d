"""The commands of `medqa kb` for reviews, versions and undoing."""

from __future__ import annotations

import difflib
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from rasa_medqa.errors import MedqaError
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.record import Record, Selection, State
from rasa_medqa.knowledge.stores.cluster import batched
from rasa_medqa.knowledge.stores.protocol import Store
from rasa_medqa.knowledge.versions import Version
from rasa_medqa.plurals import counted
from rasa_medqa.project.folder import Project

from .output import Json, emit

if TYPE_CHECKING:
    from rasa_medqa.project.changes import Changes

_MOST_IMPORTS = 100


def open_changes(project: Project, store: Store | None = None) -> Changes:
    """Open the knowledge base for changes, which are logged under the shell user's name."""
    from rasa_medqa.project.changes import Changes
    from rasa_medqa.records.audit import shell_user

    store = store or project.require().open_store(project.tokenizer())
    return Changes(project, store, shell_user())


def _records(store: Store, ids: list[str]) -> list[Record]:
    return [record for batch in batched(ids) for record in store.lookup(batch)]


def _known(changes: Changes, entry_id: str) -> Record:
    record = changes.workspace.record(entry_id)
    if not record.history:
        raise MedqaError(f"There is no entry {entry_id!r}.")
    return record


def review(
    due: Annotated[
        bool, typer.Option("--due", help="Those whose approval is older than review_days.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show the entries that wait for a reviewer."""
    project = Project()
    store = open_changes(project).workspace.store
    selection = project.due_reviews() if due else Selection((State.WAITING,))
    for record in _records(store, store.select(selection)):
        if entry := record.last_text:
            text = f"{entry.id}\t{entry.question}\t{entry.source}\n{entry.answer}\n"
            emit(as_json, asdict(entry), text)


def approve(
    reviewer: Annotated[str, typer.Option(help="Who has checked them.")],
    ids: Annotated[list[str] | None, typer.Argument(metavar="ID...")] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Every entry that waits, or that was never reviewed.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Approve the latest versions of entries, so that they are served."""
    if (ids and everything) or not (ids or everything):
        raise MedqaError("Name the entries to approve, or else give --all.")
    changes = open_changes(Project())
    store = changes.workspace.store
    ids = ids or store.select(Selection((State.WAITING, State.UNREVIEWED)))
    seen = {record.id: record.revision for record in _records(store, ids) if record.latest}
    if unknown := [entry_id for entry_id in ids if entry_id not in seen]:
        raise MedqaError(f"There is no entry {unknown[0]!r}. Nothing was approved.")
    approved = len(changes.approve(seen, reviewer).done)
    emit(as_json, {"approved": approved}, f"Approved {approved}.")


def _when(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M}" if seconds else "earlier"


def _lines(entry: Entry | None) -> list[str]:
    if not entry:
        return []
    fields = entry.to_json() | {"alternatives": " | ".join(entry.alternatives)}
    text = "\n".join(f"{name}: {value}" for name, value in fields.items() if value)
    return text.splitlines()


def _heading(version: Version) -> str:
    parts = [_when(version.time), version.author, version.origin]
    if review := version.review:
        verb = "approved" if review.is_approval else "sent back"
        parts.append(f"{verb} by {review.signature} on {review.date} {review.note}".strip())
    return "  ".join(filter(None, parts))


def history(entry_id: Annotated[str, typer.Argument(metavar="ID")], as_json: Json = False) -> None:
    """Show an entry's versions, each as its difference from the one before."""
    record = _known(open_changes(Project()), entry_id)
    before = None
    for number, version in enumerate(record.history, 1):
        is_served = number == record.served_revision
        compared = difflib.ndiff(_lines(before), _lines(version.entry))
        lines = [f"{number}  {_heading(version)}{'  (served)' if is_served else ''}"]
        lines += [f"  {line}" for line in compared if line.startswith(("+", "-"))]
        emit(as_json, {"version": number, "served": is_served, **asdict(version)}, "\n".join(lines))
        before = version.entry


def revert(
    entry_id: Annotated[str, typer.Argument(metavar="ID")],
    version: Annotated[int, typer.Argument(min=1, help="Its number in `kb history`.")],
    as_json: Json = False,
) -> None:
    """Bring an earlier version of an entry back, as a new version."""
    changes = open_changes(Project())
    changes.restore(entry_id, version, _known(changes, entry_id).revision)
    record = _known(changes, entry_id)
    text = f"{entry_id} is at version {record.revision} ({record.state.value})."
    emit(as_json, {"version": record.revision, "state": record.state.value}, text)


def imports(as_json: Json = False) -> None:
    """List the latest imports, each with the key that `undo` takes."""
    from rasa_medqa.records.imports import Imports

    listed, _ = Imports(Project().require().records()).page(0, _MOST_IMPORTS)
    for one in listed:
        counts = f"{one.added} added, {one.changed} changed, {one.removed} removed"
        parts = [one.key, _when(one.time), one.actor, one.name]
        parts.append(counts if one.has_ended else "not ended")
        if one.undone_by:
            parts.append(f"undone by {one.undone_by}")
        emit(as_json, asdict(one), "\t".join(parts))


def undo(key: Annotated[str, typer.Argument(metavar="IMPORT")], as_json: Json = False) -> None:
    """Undo a whole import, except in the entries that have been changed again since."""
    outcome = open_changes(Project()).undo_import(key)
    lines = [f"Undone in {counted(len(outcome.done), 'entry')}."]
    lines += [f"Changed since, and left: {entry_id}" for entry_id in outcome.left]
    emit(as_json, {"undone": len(outcome.done), "left": list(outcome.left)}, "\n".join(lines))
