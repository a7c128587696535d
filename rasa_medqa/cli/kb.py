"""`medqa kb`: the knowledge base."""

from __future__ import annotations

from dataclasses import asdict
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from rasa_medqa.errors import MedqaError
from rasa_medqa.knowledge import pictures
from rasa_medqa.knowledge.documents.stored import (
    find_documents,
    name_of,
    remove_document,
    stored_documents,
)
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.importers.entry_file import write_entries
from rasa_medqa.knowledge.record import Selection, State
from rasa_medqa.knowledge.stores.embedded import FORMAT
from rasa_medqa.knowledge.stores.encoding import encode_all
from rasa_medqa.knowledge.versions import Author
from rasa_medqa.knowledge.workspace import Outcome, Workspace, every_text
from rasa_medqa.plurals import counted
from rasa_medqa.progress import track
from rasa_medqa.project.folder import FAQ_ORIGIN, Project

from . import kb_history
from .kb_import import import_files
from .output import Json, emit

app = typer.Typer(help="Import, export and inspect the knowledge base.")


def _store(project: Project) -> Workspace:
    """Open the knowledge base for reading each entry's latest version, served or not."""
    project.require()
    return Workspace(project.open_store(project.tokenizer()), Author())


app.command("import")(import_files)
app.command()(kb_history.imports)
app.command()(kb_history.undo)
app.command()(kb_history.history)
app.command()(kb_history.revert)
app.command()(kb_history.review)
app.command()(kb_history.approve)


@app.command()
def confirm(as_json: Json = False) -> None:
    """Take faq.csv as it is, though it removes many entries or seems to be cut off."""
    project = Project().require()
    store = project.store(project.tokenizer())
    if warning := project.sync_faq(store, is_confirmed=True):
        raise MedqaError(warning)
    count = store.count()
    emit(as_json, {"entries": count}, f"The bot now has {counted(count, 'entry')}.")


class Target(str, Enum):
    """The two stores."""

    server = "server"
    embedded = "embedded"


@app.command()
def move(
    to: Target,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Drop entries that only the target has.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Copy the knowledge base between the embedded store and the server at `search_url`."""
    project = Project().require()
    if not project.settings().search_url:
        raise MedqaError("Set search_url in endpoints.yml first.")
    tokenizer = project.tokenizer()
    embedded = Workspace(project.embedded_store(tokenizer), Author())
    server = Workspace(project.store(tokenizer), Author())
    source, target = (server, embedded) if to is Target.embedded else (embedded, server)
    differing = (entry for entry in target.entries() if source.get(entry.id) != entry)
    if not overwrite and (lost := next(differing, None)):
        raise MedqaError(
            f"The {to.value} store has entries that would be lost, such as {lost.id}. "
            "Export them first, or give --overwrite."
        )
    for name, content in pictures.shown_by(every_text(source.store), source.pictures):
        target.pictures.add(name, content)
    target.store.load(track(source.store.records(), "Copying", source.count()))
    step = " Remove search_url to use it." if to is Target.embedded else ""
    count = target.count()
    emit(as_json, {"entries": count}, f"The {to.value} store has {counted(count, 'entry')}.{step}")


@app.command()
def export(
    file: Annotated[
        Path | None,
        typer.Argument(help=".csv or .jsonl; without one, JSON Lines on standard output."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Write every entry in a form that `import` reads. Pictures go into a folder beside it."""
    project = Project()
    store = _store(project)
    if file is None:
        for entry in store.entries():
            emit(as_json=True, record=asdict(entry), text="")
        return
    if project.origin_of(file) == FAQ_ORIGIN:
        raise MedqaError(
            f"{file} is one of the sources, and may hold edits that are not stored. Choose "
            "another name."
        )
    write_entries(file, store.entries())
    for name, content in pictures.shown_by(store.entries(), store.pictures):
        (file.parent / pictures.FOLDER).mkdir(exist_ok=True)
        (file.parent / pictures.FOLDER / name).write_bytes(content)
    count = store.count()
    emit(
        as_json,
        {"file": str(file), "entries": count},
        f"Wrote {counted(count, 'entry')} to {file}.",
    )


@app.command("list")
def list_entries(as_json: Json = False) -> None:
    """Show each entry's id and question."""
    for entry in _store(Project()).entries():
        emit(as_json, asdict(entry), f"{entry.id}\t{' '.join(entry.question.split())}")


@app.command()
def remove(
    ids: Annotated[list[str], typer.Argument(metavar="ID...")],
    document: Annotated[
        bool, typer.Option("--document", help="The arguments name documents, folders or zips.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Remove entries, or all those of a document. `import --restore` brings a row back."""
    project = Project()
    changes = kb_history.open_changes(project)
    store = changes.workspace
    if document:
        chosen = _named_documents(project, store, ids)
        removed = 0
        for origin, entries in chosen.items():
            removed += remove_document(store, origin, entries)
        changes.logged("document.remove", Outcome(done={name_of(origin): "" for origin in chosen}))
    elif unknown := [entry_id for entry_id in ids if not store.get(entry_id)]:
        raise MedqaError(
            f"There is no entry {unknown[0]!r}. Nothing was removed. For a file, give --document."
        )
    else:
        seen = {record.id: record.revision for record in store.store.lookup(ids)}
        removed = len(changes.remove(seen).done)
    emit(as_json, {"removed": removed}, f"Removed {removed}.")


def _named_documents(
    project: Project, store: Workspace, names: list[str]
) -> dict[str, list[Entry]]:
    stored = stored_documents(store)
    origins = []
    for name in names:
        origins += find_documents(stored, name, project.origin_of(Path(name)))
    return {origin: stored[origin] for origin in origins}


@app.command()
def documents(as_json: Json = False) -> None:
    """Show each imported document, with the number of its entries."""
    workspace = _store(Project())
    waiting_in = workspace.store.count_by("document", Selection((State.WAITING,)))
    for origin, entries in stored_documents(workspace).items():
        waiting = waiting_in.get(origin, 0)
        record = {"document": name_of(origin), "entries": len(entries), "awaiting_review": waiting}
        text = f"{name_of(origin)}\t{counted(len(entries), 'entry')}"
        emit(as_json, record, f"{text}, {waiting} awaiting review" if waiting else text)


@app.command()
def encode(as_json: Json = False) -> None:
    """Encode the entries that wait for their vectors now. A running bot does that by itself."""
    encoded = encode_all(_store(Project()).store)
    emit(as_json, {"encoded": encoded}, f"Encoded {counted(encoded, 'entry')}.")


@app.command()
def stats(as_json: Json = False) -> None:
    """Count the entries, those that wait for review or for their vectors, and the feedback."""
    from rasa_medqa.records.feedback import Feedback

    counts = {"entries": 0, "wordings": 0, "reviewed": 0}
    project = Project()
    store = _store(project)
    for entry in store.entries():
        counts["entries"] += 1
        counts["wordings"] += len(entry.wordings)
        if entry.reviewer:
            counts["reviewed"] += 1
    counts["waiting"] = store.store.count_selected(Selection((State.WAITING,)))
    counts["unencoded"] = store.store.count_unencoded()
    record = {**counts, **Feedback(project.records()).totals(), "format": FORMAT}
    emit(as_json, record, "\n".join(f"{name:<12}{value}" for name, value in record.items()))
