"""Finds the files of an import, merges each into the store, and sums up what became of its rows."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.archives import unpack
from rasa_medqa.files.tables import HeaderError
from rasa_medqa.knowledge.documents.pages import ReadPrint
from rasa_medqa.knowledge.documents.stored import stored_documents
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.importers.entry_file import EntryFile, id_for
from rasa_medqa.knowledge.importers.formats import files_to_import, is_bot_folder
from rasa_medqa.knowledge.importers.medquad import is_medquad
from rasa_medqa.knowledge.stores.protocol import MergeReport, Store
from rasa_medqa.knowledge.versions import Author
from rasa_medqa.knowledge.workspace import Workspace
from rasa_medqa.progress import track
from rasa_medqa.project.folder import Project
from rasa_medqa.project.template import LEXICON
from rasa_medqa.terms.files import add_terms
from rasa_medqa.vision.scans import ScanReader

from .documents import DocumentMerger
from .options import Options, Source
from .summary import Details, Summary

_LONGEST_SAMPLE = 40


class Importer:
    """One import of any number of files. Each is taken whole or not at all."""

    def __init__(
        self,
        project: Project,
        store: Store,
        options: Options,
        author: Author | None = None,
        read_print: ReadPrint | None = None,
    ) -> None:
        self._project = project
        self._author = author or Author()
        self._store = Workspace(store, self._author)
        self._options = options
        self._read_print = read_print or ScanReader()
        self._origins: set[str] = set()

    @cached_property
    def _documents(self) -> dict[str, list[Entry]]:
        return stored_documents(self._store)

    @cached_property
    def _owners(self) -> dict[str, str]:
        """The id of the entry that has each wording, by the wording's own id."""
        entries = self._store.entries()
        return {id_for(wording): entry.id for entry in entries for wording in entry.wordings}

    def run(self, given: Sequence[Source]) -> Iterator[Summary]:
        """Yield a summary for each file. One that is refused does not stop the others."""
        with ExitStack() as scratch:
            sources = []
            for source in given:
                try:
                    sources += self._files_of(source, scratch)
                except MedqaError as error:
                    yield Summary(source.name, _renamed(str(error), source))
            self._origins = {source.origin for source in sources}
            for source in sources:
                try:
                    yield self._import(source)
                except HeaderError as error:
                    advice = "--question-column and --answer-column name others."
                    message = _renamed(f"{error} {advice}", source)
                    yield Summary(source.name, message, details=Details(lacks_header=True))
                except MedqaError as error:
                    yield Summary(source.name, _renamed(str(error), source))

    def _files_of(self, source: Source, scratch: ExitStack) -> list[Source]:
        """Return the files of a folder or a zip, unless together they are one source."""
        folder = source.path
        if source.path.suffix.lower() == ".zip" and not is_medquad(source.path):
            folder = Path(scratch.enter_context(tempfile.TemporaryDirectory()))
            unpack(source.path, folder)
        if not folder.is_dir() or is_medquad(folder) or is_bot_folder(folder):
            return [Source(folder, source.name, source.origin)]
        try:
            paths = files_to_import(folder)
        except MedqaError as error:
            raise MedqaError(str(error).replace(str(folder), source.name, 1)) from None
        sources = []
        for path in paths:
            inner = path.relative_to(folder).as_posix()
            is_unpacked = folder != source.path
            origin = f"{source.origin}/{inner}" if is_unpacked else self._project.origin_of(path)
            sources.append(Source(path, f"{source.name}/{inner}", origin, is_within_another=True))
        return sources

    def _import(self, source: Source) -> Summary:
        options = self._options
        if source.is_within_another and source.path.suffix.lower() == ".zip":
            raise MedqaError(
                f"{source.name} is a zip within a folder or a zip. Import it by itself."
            )
        file = EntryFile(
            source.path,
            options.encoding,
            options.headers,
            options.redact,
            origin=source.origin,
            read_print=self._read_print,
            may_fetch=options.may_fetch and not source.is_within_another,
        )
        notes: list[str] = []
        duplicates: list[str] = []
        waiting = 0
        if file.document:
            sections = _sections_of(file)
            self._add_pictures(file)
            merger = DocumentMerger(self._store, options, self._documents, self._origins)
            report, notes = merger.merge(file.origin, sections)
            waiting = merger.count_waiting(file.origin)
        else:
            report, duplicates = self._merge_rows(file)
            self._add_pictures(file)
        if options.restore and report.removed_earlier:
            self._store.merge(
                report.removed_earlier, file.origin, overwrite=True, dry_run=options.dry_run
            )
            report.added += len(report.removed_earlier)
            report.removed_earlier = []
        if file.medquad and not options.dry_run:
            project = self._project
            add_terms(project.file(LEXICON), file.medquad.terms, project.root / LEXICON)
            self._store = Workspace(project.open_store(project.tokenizer()), self._author)
        summary = self._summary(source, file, report, notes)
        summary.awaiting_review = waiting
        summary.details.duplicates = duplicates
        return summary

    def _merge_rows(self, file: EntryFile) -> tuple[MergeReport, list[str]]:
        """Merge a table. Also return the ids of the new rows whose question another entry has."""
        owners = self._owners if self._options.finds_duplicates else {}
        duplicates: list[tuple[Entry, str]] = []

        def wanted(entries: Iterable[Entry]) -> Iterator[Entry]:
            for entry in entries:
                if entry.id in self._options.left_out:
                    file.repeated += 1
                    continue
                owner = owners.get(id_for(entry.question)) if owners else None
                if owner and owner != entry.id:
                    duplicates.append((entry, owner))
                yield entry

        report = self._store.merge(
            wanted(track(file, f"Reading {file.path.name}")),
            file.origin,
            overwrite=self._options.overwrite,
            dry_run=self._options.dry_run,
        )
        new_duplicates = []
        for entry, owner in duplicates:
            if not self._store.record(entry.id).history:
                new_duplicates.append(entry.id)
                report.note("duplicate", self._store.record(owner), entry)
        return report, new_duplicates

    def _add_pictures(self, file: EntryFile) -> None:
        if not self._options.dry_run:
            for name, content in file.pictures.items():
                self._store.pictures.add(name, content)

    def _summary(
        self, source: Source, file: EntryFile, report: MergeReport, notes: list[str]
    ) -> Summary:
        """Say what became of each of a file's rows."""
        in_conflict = filter(None, map(self._store.get, report.conflicts))
        summary = Summary(
            source.name,
            is_document=bool(file.document),
            added=report.added,
            changed=report.changed,
            unchanged=report.unchanged,
            repeated=file.repeated,
            removed=report.removed,
            unanswered=file.medquad.unanswered if file.medquad else 0,
            conflicts=report.conflicts,
            conflict_questions=[entry.question for entry in in_conflict],
            removed_earlier=[entry.question for entry in report.removed_earlier],
            rival_answers=file.rival_answers,
            rejected=[_renamed(line, source) for line in file.rejected],
            skipped=[_renamed(line, source) for line in file.remarks.skipped],
            notes=[_renamed(line, source) for line in file.remarks.notes + notes],
            encoding=file.remarks.encoding,
            dry_run=self._options.dry_run,
            details=Details(report.examples, [entry.id for entry in report.removed_earlier]),
        )
        if sample := file.sample:
            summary.sample = f"{sample.question} → {sample.answer[:_LONGEST_SAMPLE]}"
        listed = (summary.conflicts, summary.removed_earlier, summary.rejected, summary.skipped)
        taken = summary.added + summary.changed + summary.unchanged
        summary.rows = taken + summary.repeated + summary.unanswered + sum(map(len, listed))
        return summary


def _sections_of(file: EntryFile) -> dict[str, Entry]:
    """Return a document's entries by id, and refuse a document that has none."""
    entries = {entry.id: entry for entry in file}
    if not entries:
        causes = " ".join(file.rejected + file.remarks.skipped)
        raise MedqaError(causes or f"{file.path} has no text that could be an answer.")
    return entries


def _renamed(message: str, source: Source) -> str:
    """Name a file as its owner does, and not by the folder into which it was unpacked."""
    return message.replace(str(source.path), source.name, 1)
