"""`medqa kb`: the knowledge base."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from rasa_medqa.errors import MedqaError
from rasa_medqa.knowledge.files import EntryFile, write_entries
from rasa_medqa.knowledge.local import FORMAT
from rasa_medqa.knowledge.store import MergeReport, Store
from rasa_medqa.progress import track
from rasa_medqa.project.feedback import Feedback
from rasa_medqa.project.folder import FAQ_ORIGIN, Project

from .output import Json, emit

app = typer.Typer(help="Import, export and inspect the knowledge base.")


def _store() -> Store:
    project = Project().require()
    return project.open_store(project.tokenizer())


@app.command("import")
def import_files(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="CSV, TSV, Excel or JSON Lines.")
    ],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace what another source has edited.")
    ] = False,
    encoding: Annotated[
        str | None, typer.Option(help="Such as gb18030, where the guess is wrong.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Add or update entries. A running bot has them at once."""
    store, taken_none = _store(), False
    for path in files:
        file = EntryFile(path, encoding)
        report = store.merge(
            track(file, f"Reading {path.name}"), Project().origin_of(path), overwrite=overwrite
        )
        record = {
            "file": str(path),
            **asdict(report),
            "repeated": file.repeated,
            "rejected": file.rejected,
        }
        emit(as_json, record | {"rival_answers": file.rival_answers}, _summary(file, report))
        taken_none |= bool(file.rejected) and not (report.added + report.changed + report.unchanged)
    if taken_none:
        raise MedqaError("No row of a file could be imported.")


def _summary(file: EntryFile, report: MergeReport) -> str:
    lines = [
        f"{file.path}: {report.added} added, {report.changed} changed, {report.unchanged} "
        "unchanged, "
        f"{file.repeated} repeated, {len(file.rejected)} rejected.",
        *file.rejected,
    ]
    if file.rival_answers:
        lines.append(
            f"{len(file.rival_answers)} questions have several answers, and all were kept. One "
            f"is: {file.rival_answers[0]}"
        )
    if report.conflicts:
        lines.append(
            "Kept as another source has them (--overwrite takes this file's): "
            f"{', '.join(report.conflicts)}"
        )
    return "\n".join(lines)


@app.command()
def export(
    file: Annotated[
        Path | None,
        typer.Argument(help=".csv or .jsonl; without one, JSON Lines on standard output."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Write every entry in a form that `import` reads."""
    store = _store()
    if file is None:
        for entry in store.entries():
            emit(True, asdict(entry), "")
        return
    if Project().origin_of(file) == FAQ_ORIGIN:
        raise MedqaError(
            f"{file} is one of the sources, and may hold edits that are not stored. Choose "
            "another name."
        )
    write_entries(file, store.entries())
    emit(
        as_json,
        {"file": str(file), "entries": store.count()},
        f"Wrote {store.count()} entries to {file}.",
    )


@app.command("list")
def list_entries(as_json: Json = False) -> None:
    """Show each entry's id and question."""
    for entry in _store().entries():
        emit(as_json, asdict(entry), f"{entry.id}\t{' '.join(entry.question.split())}")


@app.command()
def remove(
    ids: Annotated[list[str], typer.Argument(metavar="ID...")], as_json: Json = False
) -> None:
    """Remove entries. Only editing its row, or --overwrite, brings one back."""
    store = _store()
    if unknown := [entry_id for entry_id in ids if not store.get(entry_id)]:
        raise MedqaError(f"There is no entry {unknown[0]!r}. Nothing was removed.")
    removed = store.remove(ids)
    emit(as_json, {"removed": removed}, f"Removed {removed}.")


@app.command()
def stats(as_json: Json = False) -> None:
    """Count the entries and the feedback."""
    counts = Counter(entries=0, wordings=0, reviewed=0)
    for entry in _store().entries():
        counts.update(entries=1, wordings=len(entry.wordings), reviewed=int(bool(entry.reviewer)))
    record = {**counts, **Feedback(Project().state).totals(), "format": FORMAT}
    emit(as_json, record, "\n".join(f"{name:<12}{value}" for name, value in record.items()))
