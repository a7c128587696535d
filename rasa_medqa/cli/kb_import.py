"""`medqa kb import`, and the summary that it prints."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from rasa_medqa.errors import MedqaError
from rasa_medqa.plurals import counted
from rasa_medqa.project.folder import Project
from rasa_medqa.project.importing.options import Options, Source
from rasa_medqa.project.importing.summary import Summary

from .kb_history import open_changes
from .output import Json, emit

_MOST_LISTED = 20


def import_files(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help="Documents, tables, folders or zips; see docs/knowledge.md."
        ),
    ],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace what another source has edited.")
    ] = False,
    restore: Annotated[
        bool, typer.Option("--restore", help="Bring back the rows that were removed earlier.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and change nothing.")] = False,
    redact: Annotated[
        bool, typer.Option("--redact", help="Mask telephone and id numbers.")
    ] = False,
    encoding: Annotated[
        str | None, typer.Option(help="Such as gb18030, where the guess is wrong.")
    ] = None,
    question_column: Annotated[str | None, typer.Option(help="The questions' header.")] = None,
    answer_column: Annotated[str | None, typer.Option(help="The answers' header.")] = None,
    as_json: Json = False,
) -> None:
    """Add or update entries, each file whole or not at all. A running bot has them at once."""
    project = Project().require()
    tokenizer = project.tokenizer()
    store = project.store(tokenizer) if dry_run else project.open_store(tokenizer)
    named = {"question": question_column, "answer": answer_column}
    options = Options(
        overwrite=overwrite,
        restore=restore,
        dry_run=dry_run,
        redact=redact,
        encoding=encoding,
        headers={field: header for field, header in named.items() if header},
    )
    sources = [Source(path, str(path), project.origin_of(path)) for path in files]
    errors = []
    for summary in open_changes(project, store).run_import(sources, options):
        if summary.error:
            errors.append(summary.error)
            continue
        emit(as_json, summary.to_json(), _text(summary))
        if summary.rejected and summary.rows == len(summary.rejected + summary.skipped):
            errors.append(f"No row of {summary.file} could be imported.")
    if store.requires_review and not dry_run and not as_json:
        typer.echo("Patients get what is new or changed once it is approved: `medqa kb review`.")
    if errors:
        raise MedqaError("\n".join(errors))


def _listed(heading: str, lines: Sequence[str]) -> list[str]:
    if not lines:
        return []
    shown = [heading, *(f"  {line}" for line in lines[:_MOST_LISTED])]
    if len(lines) > _MOST_LISTED:
        shown.append(f"  and {len(lines) - _MOST_LISTED} more, which --json lists.")
    return shown


def _text(summary: Summary) -> str:
    counts = [
        f"{summary.added} added",
        f"{summary.changed} changed",
        f"{summary.unchanged} unchanged",
    ]
    others = {
        "repeated": summary.repeated,
        "rejected": len(summary.rejected),
        "skipped": len(summary.skipped),
        "without an answer": summary.unanswered,
        "removed earlier": len(summary.removed_earlier),
        "in conflict": len(summary.conflicts),
    }
    counts += [f"{count} {name}" for name, count in others.items() if count]
    unit = "section" if summary.is_document else "row"
    lines = [f"{summary.file}: {counted(summary.rows, unit)}: {', '.join(counts)}."]
    if summary.removed:
        lines.append(f"Entries of the earlier version that are removed: {summary.removed}.")
    if summary.encoding and summary.sample:
        lines.append(f"Read as {summary.encoding}. If this looks wrong, give --encoding:")
        lines.append("  " + " ".join(summary.sample.split()))
    lines += summary.rejected
    lines += _listed("Skipped:", summary.skipped)
    lines += _listed("Please check:", summary.notes)
    lines += _listed("Questions with conflicting answers, all kept:", summary.rival_answers)
    lines += _listed("Removed earlier (--restore brings them back):", summary.removed_earlier)
    lines += _listed(
        "Kept as another source has them (--overwrite takes this file's):",
        summary.conflict_questions,
    )
    if summary.awaiting_review:
        lines.append(
            f"Not served until a person approves them: {summary.awaiting_review}. "
            "See `medqa kb review`, or the console."
        )
    if summary.batch:
        lines.append(f"To take it back: medqa kb undo {summary.batch}")
    if summary.dry_run:
        lines.append("This was a dry run: nothing was changed.")
    return "\n".join(lines)
