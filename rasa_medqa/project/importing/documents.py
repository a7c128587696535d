"""Puts a new version of a document in the place of its earlier ones."""

from __future__ import annotations

from collections.abc import Collection

from rasa_medqa.knowledge.documents.stored import file_name_of, name_of, remove_document
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.record import State
from rasa_medqa.knowledge.stores.protocol import MergeReport
from rasa_medqa.knowledge.workspace import Workspace

from .options import Options


class DocumentMerger:
    """Merges documents, and keeps `documents`, the stored entries by origin, up to date.

    `origins` are those of the whole import, whose files never replace each other.
    """

    def __init__(
        self,
        store: Workspace,
        options: Options,
        documents: dict[str, list[Entry]],
        origins: Collection[str],
    ) -> None:
        self._store = store
        self._options = options
        self._documents = documents
        self._origins = origins

    def merge(self, origin: str, entries: dict[str, Entry]) -> tuple[MergeReport, list[str]]:
        """Merge a document's entries, given by id. Also return notes on what it replaces.

        A new version wins over edits of the old one, whose doses may no longer hold.
        """
        earlier = self._documents.pop(origin, [])
        report = self._store.merge(
            entries.values(),
            origin,
            overwrite=self._options.overwrite,
            complete=True,
            dry_run=self._options.dry_run,
        )
        # The merge has left alone the entries that staff have edited. The new version either
        # still has such an entry, or has dropped it.
        edited = [entries[entry_id] for entry_id in report.conflicts if entry_id in entries]
        dropped = {entry_id for entry_id in report.conflicts if entry_id not in entries}
        gone = [entry.id for entry in earlier if entry.id not in entries]
        notes = []
        for entry in filter(None, map(self._store.get, report.conflicts)):
            notes.append(f"The new version replaces an edit or approval: {entry.question}")
        if not self._options.dry_run and (edited or gone or dropped):
            self._store.merge(edited, origin, overwrite=True)
            self._store.remove([*gone, *dropped])
        report.changed += len(edited)
        report.removed = max(report.removed + len(dropped), len(gone))
        report.conflicts = []
        for lost in report.examples.pop("conflict", []):
            report.note("changed" if lost.offered else "removed", lost.record, lost.offered)
        removed, more_notes = self._replace_other_versions(origin, list(entries.values()))
        report.removed += removed
        self._documents[origin] = list(entries.values())
        return report, notes + more_notes

    def count_waiting(self, origin: str) -> int:
        """Count those of a document's entries that wait for review, or would."""
        entries = self._documents[origin]
        if self._options.dry_run:
            return sum(1 for entry in entries if entry.awaits_review)
        stored = self._store.store.lookup([entry.id for entry in entries])
        return sum(1 for record in stored if record.state is State.WAITING)

    def _replace_other_versions(self, origin: str, entries: list[Entry]) -> tuple[int, list[str]]:
        """Remove a document of the same file name and questions that came from another place.

        Return the number of entries removed, and a note on each document that shares a question.
        """
        questions = {entry.question for entry in entries}
        notes = []
        removed = 0
        for other, theirs in list(self._documents.items()):
            if questions.isdisjoint(entry.question for entry in theirs):
                continue
            if file_name_of(other) != file_name_of(origin) or other in self._origins:
                notes.append(f"{name_of(other)} has the same questions. Remove it if it is older.")
                continue
            notes.append(f"It replaces {name_of(other)}, with its edits and approvals.")
            removed += len(self._documents.pop(other))
            if not self._options.dry_run:
                remove_document(self._store, other, theirs)
        return removed, notes
