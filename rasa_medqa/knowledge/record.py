"""All that a store keeps under one id, and the terms in which staff look records up."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Literal

from .entry import Entry
from .versions import Author, Version, served_version


class State(str, Enum):
    """Where an entry's latest version stands."""

    # Served, and nobody has signed for it.
    UNREVIEWED = "unreviewed"
    APPROVED = "approved"
    WAITING = "waiting"
    # A reviewer has sent it back.
    RETURNED = "returned"
    REMOVED = "removed"


class Exposure(str, Enum):
    """What `require_review` would change about a record, were it switched."""

    NONE = ""
    # Patients get a version that nobody has approved.
    EXPOSED = "exposed"
    # Only the setting keeps a version from them.
    WITHHELD = "withheld"


@dataclass(frozen=True)
class Record:
    """An id's versions, the entry that patients get, and the digest that each origin offered."""

    id: str
    entry: Entry | None = None
    offers: dict[str, str] = field(default_factory=dict)
    versions: tuple[Version, ...] = ()

    @property
    def history(self) -> tuple[Version, ...]:
        """Its versions, oldest first. An entry from before versions were kept counts as one."""
        if self.versions or not self.entry:
            return self.versions
        return (Version(self.entry, is_held=self.entry.awaits_review),)

    @property
    def revision(self) -> int:
        """The number of its latest version. It tells whether someone has changed it meanwhile."""
        return len(self.history)

    @property
    def latest(self) -> Entry | None:
        """The entry that staff work on, whether or not it is served."""
        return self.history[-1].entry if self.history else None

    @property
    def last_text(self) -> Entry | None:
        """The latest entry with its signature, or else the one that was removed."""
        for version in reversed(self.history):
            if version.entry:
                return version.signed
        return None

    @property
    def served_revision(self) -> int:
        """The number of the version that patients get, or 0."""
        for number in range(self.revision, 0, -1):
            version = self.history[number - 1]
            is_servable = version.approval or not version.is_held
            if self.entry and is_servable and version.signed == self.entry:
                return number
        return 0

    @property
    def state(self) -> State:
        """Where its latest version stands."""
        if not self.latest:
            return State.REMOVED
        if review := self.history[-1].review:
            return State.APPROVED if review.is_approval else State.RETURNED
        return State.UNREVIEWED if self.served_revision == self.revision else State.WAITING

    def _served(self, *, requires_review: bool) -> Entry | None:
        version = served_version(self.history, requires_review=requires_review)
        return version.signed if version else None

    @property
    def exposure(self) -> Exposure:
        """What switching `require_review` would change."""
        unchecked = self._served(requires_review=False)
        if unchecked == self._served(requires_review=True):
            return Exposure.NONE
        return Exposure.EXPOSED if self.entry == unchecked else Exposure.WITHHELD

    def settled(self, *, requires_review: bool) -> Record:
        """Return it with the entry that its versions let patients get."""
        entry = self._served(requires_review=requires_review)
        return Record(self.id, entry, self.offers, self.history)

    def unsigned(self, entry: Entry) -> Entry:
        """Take this record's own signature off an entry, so that no edit passes for approved."""
        signature = (entry.reviewer, entry.review_date)
        for version in reversed(self.versions):
            approval = version.approval
            if approval and version.entry and signature == (approval.signature, approval.date):
                if entry == version.signed:
                    return version.entry
                return replace(entry, reviewer="", review_date="")
        return entry

    def _before_withdrawal_by(self, origin: str) -> Version | None:
        """A row that was missing from its file for a moment must not lose its approval."""
        if not origin or self.revision < 2:
            return None
        *_, before, last = self.history
        return before if not last.entry and last.origin == origin else None

    def changed_to(self, entry: Entry | None, origin: str, author: Author) -> Record:
        """Return it with a further version. Going back to what is served needs no new review."""
        is_held = bool(entry and (entry.awaits_review or author.must_wait))
        served: Version | None
        if number := self.served_revision:
            served = self.history[number - 1]
        else:
            served = self._before_withdrawal_by(origin)
        approval = served.approval if served and served.entry == entry else None
        version = Version(entry, author.time, author.name, origin, author.batch, is_held, approval)
        return Record(self.id, self.entry, self.offers, (*self.history, version))

    def removed(self, author: Author) -> Record | None:
        """Return it with a removal as its latest version, or None if there is nothing to remove."""
        return self.changed_to(None, "", author) if self.latest else None


@dataclass(frozen=True)
class Listing:
    """What a store keeps beside a record's versions, to select and order records by."""

    state: str
    changed: float
    # The time of the latest version's approval, or 0.
    approved: float
    author: str
    document: str
    batches: str
    exposure: str
    # The text to search, where the served entry does not hold it.
    draft: str


def listing_of(record: Record) -> Listing | None:
    """Return a record's listing, unless it is only the memory of a removal of an old release."""
    if not (shown := record.last_text):
        return None
    latest = record.history[-1]
    is_served = shown == record.entry
    batches = dict.fromkeys(version.batch for version in record.versions if version.batch)
    return Listing(
        state=record.state.value,
        changed=latest.time,
        approved=latest.approval.time if latest.approval else 0,
        author=latest.author,
        document=shown.from_document,
        batches=" ".join(batches),
        exposure=record.exposure.value,
        draft="" if is_served else "\n".join([*shown.wordings, shown.topic, shown.answer]),
    )


Facet = Literal["state", "author", "document"]
PRESENT = tuple(state for state in State if state is not State.REMOVED)


@dataclass(frozen=True)
class Selection:
    """Which records are wanted. An empty field asks nothing.

    Each word of `query` must be in a wording, the topic or the answer, or else it is the id.
    """

    states: tuple[State, ...] = PRESENT
    query: str = ""
    author: str = ""
    document: str = ""
    batch: str = ""
    exposure: Exposure = Exposure.NONE
    approved_before: float = 0

    @property
    def exact(self) -> dict[str, str]:
        """The fields of a listing that must have a given value."""
        given = {"author": self.author, "document": self.document, "exposure": self.exposure.value}
        return {name: value for name, value in given.items() if value}
