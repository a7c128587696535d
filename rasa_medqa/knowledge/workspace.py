"""The knowledge base as staff see it: the latest versions, reviews, and undoing changes."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from rasa_medqa.errors import MedqaError

from .entry import Entry
from .record import Exposure, Record, Selection, State
from .stores.protocol import MergeReport, Overwrite, Store
from .versions import Author, Review

# The origins of versions that come from no source.
UNDO_ORIGIN = "undo"
REVIEW_ORIGIN = "review"
LONGEST_NOTE = 500
# The revision of each entry that a person had before them when they decided.
Seen = Mapping[str, int]


@dataclass
class Outcome:
    """The questions of the entries that were changed, by id, and those that had to be left."""

    done: dict[str, str] = field(default_factory=dict)
    left: dict[str, str] = field(default_factory=dict)


class Workspace:
    """One author's way into a store. It reads latest versions, where a store reads served ones."""

    def __init__(self, store: Store, author: Author) -> None:
        self.store = store
        self.pictures = store.pictures
        self._author = author

    def _now(self) -> Author:
        return replace(self._author, time=time.time())

    def record(self, entry_id: str) -> Record:
        """Return an id's record, which is empty if the id is unknown."""
        found = self.store.lookup([entry_id])
        return found[0] if found else Record(entry_id)

    def get(self, entry_id: str) -> Entry | None:
        """Return an entry's latest version, unless it was removed."""
        record = self.record(entry_id)
        return record.last_text if record.latest else None

    def entries(self) -> Iterator[Entry]:
        """Yield the latest version of every entry."""
        for record in self.store.records():
            if record.latest and (entry := record.last_text):
                yield entry

    def count(self) -> int:
        """Return the number of entries, served or not."""
        return self.store.count_selected(Selection())

    def merge(
        self,
        entries: Iterable[Entry],
        origin: str,
        *,
        overwrite: Overwrite = False,
        complete: bool = False,
        dry_run: bool = False,
    ) -> MergeReport:
        """Take in an origin's entries; see `Store.merge`."""
        return self.store.merge(
            entries,
            origin,
            overwrite=overwrite,
            complete=complete,
            dry_run=dry_run,
            author=self._now(),
        )

    def remove(self, ids: Iterable[str]) -> int:
        """Remove entries, and return how many there were."""
        return self.store.remove(ids, self._now())

    def _change(self, ids: Iterable[str], change: Callable[[Record], Record | None]) -> Outcome:
        outcome = Outcome()

        def noted(record: Record) -> Record | None:
            changed = change(record)
            shown = (changed or record).last_text
            notes = outcome.done if changed else outcome.left
            notes[record.id] = shown.question if shown else ""
            return changed

        self.store.update(ids, noted)
        return outcome

    def _change_seen(self, seen: Seen, change: Callable[[Record], Record | None]) -> Outcome:
        """Change records, except those that someone else has changed since they were seen."""

        def if_unchanged(record: Record) -> Record | None:
            return change(record) if record.revision == seen[record.id] else None

        return self._change(seen, if_unchanged)

    def edit(self, entry_id: str, revision: int, fields: Mapping[str, Any], origin: str) -> Outcome:
        """Change some fields of an entry. A reviewer whom its file named did not see the edit."""
        author = self._now()

        def edited(record: Record) -> Record | None:
            if not (old := record.last_text):
                return None
            new = replace(old, **fields)
            if new != old:
                new = replace(new, reviewer="", review_date="")
            elif record.latest and record.state is not State.RETURNED:
                return None
            return record.changed_to(record.unsigned(new), origin, author)

        return self._change_seen({entry_id: revision}, edited)

    def remove_seen(self, seen: Seen) -> Outcome:
        """Remove entries. That never waits for a review, since an answer may be harmful."""
        author = self._now()
        return self._change_seen(seen, lambda record: record.removed(author))

    def _review(self, signature: str) -> Review:
        if not signature.strip():
            raise MedqaError("An approval needs the name of its reviewer.")
        return Review(self._author.name, signature.strip(), time.time(), date.today().isoformat())

    def approve(self, seen: Seen, signature: str) -> Outcome:
        """Approve the latest versions. A version keeps its one review, so a second makes a new."""
        review = self._review(signature)
        author = self._now()

        def approved(record: Record) -> Record | None:
            if not record.latest:
                return None
            if record.history[-1].review:
                record = record.changed_to(record.latest, REVIEW_ORIGIN, author)
            *earlier, latest = record.history
            return replace(record, versions=(*earlier, replace(latest, review=review)))

        return self._change_seen(seen, approved)

    def send_back(self, seen: Seen, signature: str, note: str) -> Outcome:
        """Refuse waiting versions. They stay for their authors to mend."""
        if len(note) > LONGEST_NOTE:
            raise MedqaError(
                f"A note may have {LONGEST_NOTE} characters.", zh=f"说明最多 {LONGEST_NOTE} 个字。"
            )
        review = replace(self._review(signature), is_approval=False, note=note.strip())

        def returned(record: Record) -> Record | None:
            if record.state is not State.WAITING:
                return None
            served = record.served_revision
            # All of them are held, or switching reviews off would publish the one before.
            *held, latest = (replace(version, is_held=True) for version in record.history[served:])
            versions = (*record.history[:served], *held, replace(latest, review=review))
            return replace(record, versions=versions)

        return self._change_seen(seen, returned)

    def _restored(self, record: Record, number: int, author: Author) -> Record | None:
        """Return a record with an earlier version as its latest. Before the first is nothing."""
        version = record.history[number - 1] if number else None
        entry = version.entry if version else None
        if entry == record.latest:
            return None
        if version and version.is_held and not version.approval:
            author = replace(author, must_wait=True)
        return record.changed_to(entry, UNDO_ORIGIN, author)

    def restore(self, entry_id: str, number: int, revision: int) -> Outcome:
        """Bring an earlier version back, as a new version."""
        if not 0 <= number <= revision:
            raise MedqaError(f"There is no version {number}.", zh=f"没有第 {number} 版。")
        author = self._now()
        seen = {entry_id: revision}
        return self._change_seen(seen, lambda record: self._restored(record, number, author))

    def undo_latest(self, seen: Seen) -> Outcome:
        """Undo the latest change of each entry, a removal included."""
        author = self._now()

        def undone(record: Record) -> Record | None:
            for number in range(record.revision - 1, 0, -1):
                if record.history[number - 1].entry != record.latest:
                    return self._restored(record, number, author)
            return self._restored(record, 0, author)

        return self._change_seen(seen, undone)

    def undo_import(self, batch: str, followed: Collection[str] = ()) -> Outcome:
        """Undo an import's changes, but leave an entry that has been changed again since.

        Its origins forget their offers, so that the file can be imported again. Those that are
        `followed` do not, since they are read again unasked.
        """
        author = self._now()

        def undone(record: Record) -> Record | None:
            places = [at for at, version in enumerate(record.history) if version.batch == batch]
            imported = record.history[places[-1]]
            if imported.entry != record.latest:
                return None
            restored = self._restored(record, places[0], author)
            if not restored or imported.origin in followed:
                return restored
            offers = dict(restored.offers)
            offers.pop(imported.origin, None)
            if (entry := restored.latest) and imported.origin:
                offers[imported.origin] = entry.digest
            return replace(restored, offers=offers)

        ids = self.store.select(Selection(states=tuple(State), batch=batch))
        return self._change(ids, undone)


def every_text(store: Store) -> Iterator[Entry]:
    """Yield every version of every entry, as for finding all the pictures that they show."""
    for record in store.records():
        yield from (version.entry for version in record.history if version.entry)


def follow_review_setting(store: Store) -> int:
    """Withhold or release what a switch of `require_review` affects. Return how many entries."""
    exposure = Exposure.EXPOSED if store.requires_review else Exposure.WITHHELD
    ids = store.select(Selection(exposure=exposure))
    # A store decides anew which version is served whenever it writes a record.
    return store.update(ids, lambda record: record) if ids else 0


def erase_wording(store: Store, entry_id: str, wording: str) -> None:
    """Take an alternative out of every version. No trace stays, so it is no version itself."""

    def without(entry: Entry) -> Entry:
        kept = tuple(other for other in entry.alternatives if other != wording)
        return replace(entry, alternatives=kept)

    def erased(record: Record) -> Record:
        versions = tuple(
            replace(version, entry=without(version.entry)) if version.entry else version
            for version in record.history
        )
        return replace(record, versions=versions)

    store.update([entry_id], erased)
