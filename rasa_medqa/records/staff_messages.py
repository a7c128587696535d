"""What patients and staff write to each other, and whether it has reached the patient."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from .database import STAFF_MESSAGES, Records, storable

# Who wrote a message. A notice is the bot's, such as that an agent has joined.
PATIENT = "patient"
AGENT = "agent"
NOTICE = "notice"
# What has become of a message.
SENT = "sent"
# The web chat has yet to fetch it.
UNFETCHED = "unfetched"
# The channel cannot push, or its platform refused. It goes with the patient's next reply.
HELD = "held"
# A worker is pushing it. If that worker dies, nobody knows whether it arrived.
SENDING = "sending"


class StaffMessages:
    """The messages that bypass the bot. A notice's `name` is its response, an agent's their own."""

    def __init__(self, records: Records) -> None:
        self._records = records

    def add(
        self,
        sender: str,
        author: str,
        text: str,
        *,
        name: str = "",
        photo: str = "",
        delivery: str = SENT,
    ) -> int:
        """Store a message of this patient's chat, and return its id."""
        row = {"author": author, "name": name, "text": storable(text), "photo": photo}
        with self._records.begin() as connection:
            added = connection.execute(
                STAFF_MESSAGES.insert().values(sender=sender, delivery=delivery, **row)
            )
            return int(added.inserted_primary_key[0])

    def mark(self, sender: str, ids: Collection[int], delivery: str) -> None:
        """Record what became of some of a patient's messages."""
        if ids:
            chosen = (STAFF_MESSAGES.c.sender == sender) & STAFF_MESSAGES.c.id.in_(ids)
            with self._records.begin() as connection:
                connection.execute(STAFF_MESSAGES.update().where(chosen).values(delivery=delivery))

    def having(self, sender: str, delivery: str) -> list[Any]:
        """Return a patient's messages that are in this state, oldest first."""
        query = STAFF_MESSAGES.select().filter_by(sender=sender, delivery=delivery)
        return self._records.rows(query.order_by(STAFF_MESSAGES.c.id))

    def take_held(self, sender: str) -> list[Any]:
        """Return a patient's held messages, each to only one of the workers that ask."""
        taken = []
        for row in self.having(sender, HELD):
            change = STAFF_MESSAGES.update().filter_by(id=row.id, delivery=HELD)
            with self._records.begin() as connection:
                if connection.execute(change.values(delivery=SENT)).rowcount:
                    taken.append(row)
        return taken

    def senders_with_undelivered(self) -> set[str]:
        """Return the patients for whom a message waits."""
        is_waiting = STAFF_MESSAGES.c.delivery.in_([HELD, UNFETCHED])
        query = sa.select(STAFF_MESSAGES.c.sender).where(is_waiting).distinct()
        return {row.sender for row in self._records.rows(query)}

    def latest(self, sender: str, most: int) -> list[Any]:
        """Return the end of a patient's chat, oldest first."""
        query = STAFF_MESSAGES.select().filter_by(sender=sender)
        newest_first = self._records.rows(query.order_by(STAFF_MESSAGES.c.id.desc()).limit(most))
        return newest_first[::-1]
