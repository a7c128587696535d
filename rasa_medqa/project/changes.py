"""Changes to the knowledge base by a named person, each with its line in the audit log."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rasa_medqa.errors import MedqaError
from rasa_medqa.knowledge.documents.pages import ReadPrint
from rasa_medqa.knowledge.record import Selection, State
from rasa_medqa.knowledge.stores.protocol import Store
from rasa_medqa.knowledge.versions import Author
from rasa_medqa.knowledge.workspace import Outcome, Seen, Workspace
from rasa_medqa.records.audit import Actor, audit_each
from rasa_medqa.records.imports import Imports

from .folder import FAQ_ORIGIN, Project
from .importing.importer import Importer
from .importing.options import Options, Source
from .importing.summary import Summary


class Changes:
    """Changes entries for the console and the commands alike, and logs who did."""

    def __init__(self, project: Project, store: Store, actor: Actor) -> None:
        self.workspace = Workspace(store, Author(actor.name))
        self._project = project
        self._records = project.records()
        self._imports = Imports(self._records)
        self._actor = actor

    def logged(self, action: str, outcome: Outcome) -> Outcome:
        """Log an action on each entry that it has changed."""
        audit_each(self._records, self._actor, action, outcome.done.items())
        return outcome

    def remove(self, seen: Seen) -> Outcome:
        """Remove entries."""
        return self.logged("entry.remove", self.workspace.remove_seen(seen))

    def approve(self, seen: Seen, signature: str) -> Outcome:
        """Approve entries' latest versions."""
        return self.logged("entry.approve", self.workspace.approve(seen, signature))

    def send_back(self, seen: Seen, signature: str, note: str) -> Outcome:
        """Refuse entries' waiting versions."""
        return self.logged("entry.send_back", self.workspace.send_back(seen, signature, note))

    def restore(self, entry_id: str, number: int, revision: int) -> Outcome:
        """Bring an earlier version back."""
        return self.logged("entry.restore", self.workspace.restore(entry_id, number, revision))

    def undo_latest(self, seen: Seen) -> Outcome:
        """Undo each entry's latest change."""
        return self.logged("entry.restore", self.workspace.undo_latest(seen))

    def run_import(
        self, sources: Sequence[Source], options: Options, read_print: ReadPrint | None = None
    ) -> Iterator[Summary]:
        """Import files as one batch, which can be undone. A dry run is not listed."""
        store = self.workspace.store
        if options.dry_run:
            yield from Importer(self._project, store, options, read_print=read_print).run(sources)
            return
        key = self._imports.begin(self._actor, ", ".join(source.name for source in sources))
        author = Author(self._actor.name, key)
        counts = {"added": 0, "changed": 0, "removed": 0}
        for summary in Importer(self._project, store, options, author, read_print).run(sources):
            counts["added"] += summary.added
            counts["changed"] += summary.changed
            counts["removed"] += summary.removed
            if summary.added or summary.changed or summary.removed:
                summary.batch = key
            yield summary
        if store.count_selected(Selection(tuple(State), batch=key)):
            self._imports.end(self._actor, key, **counts)
        else:
            self._imports.drop(key)

    def undo_import(self, key: str) -> Outcome:
        """Undo an import, except in the entries that have been changed again since."""
        if self._imports.get(key).undone_by:
            raise MedqaError("That import has been undone already.", zh="这次导入已经撤销过了。")
        outcome = self.workspace.undo_import(key, followed=[FAQ_ORIGIN])
        self._imports.note_undone(self._actor, key)
        return outcome
