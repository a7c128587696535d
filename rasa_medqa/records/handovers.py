"""The queue of patients who need a person. Each patient has one row, which all workers share.

    waiting --claim--> claimed --hand back--> closed
       |                  |
       +----time-out------+--> left, if the patient is still owed a reply

An emergency waits until somebody deals with it, and has no time-out.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from rasa_medqa.errors import MedqaError

from .database import HANDOVERS, SECONDS_A_DAY, Records, storable

WAITING = "waiting"
CLAIMED = "claimed"
# Nobody came, or the patient left a message. Staff get back to them when they can.
LEFT = "left"
CLOSED = "closed"
REQUEST = "request"
# The most urgent first. The first two are levels of triage.
_REASONS = ("emergency", "crisis", REQUEST)
# After the bot has asked for a message, the next one is taken for it during this time.
_WRITING_SECONDS = 15 * 60
_LONGEST_PREVIEW = 500
# `last_seen` need be no finer than this.
_SEEN_SECONDS = 10


@dataclass
class Handover:
    """One patient's place in the queue. `time` is when they entered it, and `text` is why."""

    sender: str
    time: float = 0
    channel: str = ""
    status: str = CLOSED
    reason: str = REQUEST
    text: str = ""
    agent: str = ""
    # When the patient goes back to the bot. At 0, they were not told to wait for anybody.
    deadline: float = 0
    writing_until: float = 0
    # No agent has replied since the patient last wrote for staff, or since the claim.
    is_unanswered: bool = False
    # When the patient's web chat last asked for messages.
    last_seen: float = 0

    @property
    def is_overdue(self) -> bool:
        """Whether the patient should go back to the bot now."""
        return 0 < self.deadline < time.time()

    @property
    def is_urgent(self) -> bool:
        """Whether triage put the patient here."""
        return self.reason != REQUEST

    @property
    def is_writing(self) -> bool:
        """Whether the patient's next message is one that they leave for staff."""
        return self.writing_until > time.time()

    @property
    def is_owed(self) -> bool:
        """Whether staff have yet to reply."""
        return self.status in (WAITING, LEFT) or self.is_unanswered

    @property
    def expects_agent(self) -> bool:
        """Whether the patient was told that an agent is coming, or has come."""
        return self.deadline > 0

    def enter(self, status: str, reason: str, channel: str, text: str) -> None:
        """Join the queue. Somebody who is in it already keeps their place, or moves up."""
        if self.status == CLOSED:
            self.status = status
            self.reason = reason
            self.time = time.time()
            self.text = ""
        elif self.status == LEFT and status == WAITING:
            self.status = WAITING
            self.time = time.time()
        self.channel = channel
        self.last_seen = time.time()
        is_at_least_as_urgent = _REASONS.index(reason) <= _REASONS.index(self.reason)
        if is_at_least_as_urgent:
            self.reason = reason
            self.text = storable(text)[:_LONGEST_PREVIEW] or self.text

    def let_go(self, status: str) -> None:
        """Give the patient back to the bot."""
        self.status = status
        self.agent = ""
        self.deadline = 0
        if status == CLOSED:
            self.is_unanswered = False


class NotYoursError(MedqaError):
    """A chat is not in the hands of the agent who acts on it. `agent` has it, if anybody does."""

    def __init__(self, agent: str) -> None:
        if agent:
            super().__init__(f"{agent} has taken this chat.", zh=f"这个会话已由 {agent} 接待。")
        else:
            super().__init__(
                "You do not hold this chat, or it has timed out. Take it first.",
                zh="你没有在接待这个会话，或者已经超时。请先接入。",
            )


_COLUMNS = [HANDOVERS.c[field.name] for field in fields(Handover)]
_IS_OPEN = HANDOVERS.c.status.in_([WAITING, CLAIMED, LEFT])


def _handover(row: Any) -> Handover:
    return Handover(*row)


class Handovers:
    """Every change of a patient's row, each in a transaction that holds the row."""

    def __init__(self, records: Records, *, queue_seconds: float, idle_seconds: float) -> None:
        self._records = records
        self._queue_seconds = queue_seconds
        self._idle_seconds = idle_seconds

    @contextmanager
    def _changing(self, sender: str, *, create: bool = False) -> Iterator[Handover]:
        """Lock a patient's row, yield it, and store what the block has changed."""
        own = HANDOVERS.c.sender == sender
        with self._records.begin() as connection:
            if create:
                dialect = sqlite if self._records.is_local else postgresql
                blank = asdict(Handover(sender, time.time()))
                connection.execute(dialect.insert(HANDOVERS).on_conflict_do_nothing(), blank)
            # Writing first locks the row in both databases; SQLite has no SELECT FOR UPDATE.
            connection.execute(HANDOVERS.update().where(own).values(sender=sender))
            row = connection.execute(sa.select(*_COLUMNS).where(own)).first()
            handover = _handover(row) if row else Handover(sender)
            yield handover
            connection.execute(HANDOVERS.update().where(own).values(asdict(handover)))

    def get(self, sender: str) -> Handover | None:
        """Return the row of a patient who is in the queue, or once was."""
        rows = self._records.rows(sa.select(*_COLUMNS).where(HANDOVERS.c.sender == sender))
        return _handover(rows[0]) if rows else None

    def queue(self, most: int) -> list[Handover]:
        """Return the open chats: live ones before messages, then by urgency, then by age."""
        ranks = {reason: rank for rank, reason in enumerate(_REASONS)}
        urgency = sa.case(ranks, value=HANDOVERS.c.reason)
        query = (
            sa.select(*_COLUMNS)
            .where(_IS_OPEN)
            .order_by(HANDOVERS.c.status == LEFT, urgency, HANDOVERS.c.time)
        )
        return list(map(_handover, self._records.rows(query.limit(most))))

    def finished(self, most: int) -> list[Handover]:
        """Return the chats that were dealt with, the latest first."""
        is_finished = (HANDOVERS.c.status == CLOSED) & (HANDOVERS.c.channel != "")
        query = sa.select(*_COLUMNS).where(is_finished).order_by(HANDOVERS.c.time.desc())
        return list(map(_handover, self._records.rows(query.limit(most))))

    def live(self) -> list[Handover]:
        """Return the patients who may write to staff, or hear from them, at any moment."""
        now = time.time()
        is_fresh = _IS_OPEN & (HANDOVERS.c.time > now - SECONDS_A_DAY)
        is_live = is_fresh | (HANDOVERS.c.deadline > 0) | (HANDOVERS.c.writing_until > now)
        return list(map(_handover, self._records.rows(sa.select(*_COLUMNS).where(is_live))))

    def raise_alarm(self, sender: str, channel: str, level: str, text: str) -> None:
        """Queue an emergency or a crisis. The patient is not asked to wait for an agent."""
        with self._changing(sender, create=True) as handover:
            handover.enter(WAITING, level, channel, text)
            handover.writing_until = 0
            if handover.status == CLAIMED:
                handover.is_unanswered = True

    def request(self, sender: str, channel: str, text: str) -> None:
        """Queue a patient who asks for a person, and is told to wait."""
        with self._changing(sender, create=True) as handover:
            handover.enter(WAITING, REQUEST, channel, text)
            handover.writing_until = 0
            handover.deadline = handover.deadline or time.time() + self._queue_seconds

    def ask_for_message(self, sender: str) -> None:
        """Take the patient's next message as one for staff."""
        with self._changing(sender, create=True) as handover:
            handover.writing_until = time.time() + _WRITING_SECONDS

    def leave_message(self, sender: str, channel: str, text: str) -> None:
        """Queue a patient who has left a message."""
        with self._changing(sender, create=True) as handover:
            handover.enter(LEFT, REQUEST, channel, text)
            handover.writing_until = 0
            handover.is_unanswered = True

    def note_patient_wrote(self, sender: str) -> None:
        """Give the agent the full time to reply, counted from the first unanswered message."""
        with self._changing(sender) as handover:
            if handover.status == CLAIMED and not handover.is_unanswered:
                handover.is_unanswered = True
                handover.deadline = time.time() + self._idle_seconds

    def note_seen(self, sender: str) -> None:
        """Remember that a patient's web chat is still open."""
        now = time.time()
        is_stale = (HANDOVERS.c.sender == sender) & (HANDOVERS.c.last_seen < now - _SEEN_SECONDS)
        if self._records.rows(sa.select(HANDOVERS.c.sender).where(is_stale)):
            with self._records.begin() as connection:
                connection.execute(HANDOVERS.update().where(is_stale).values(last_seen=now))

    def withdraw(self, sender: str) -> None:
        """Follow a patient who wants no person after all. An alarm or a message stays queued."""
        with self._changing(sender) as handover:
            handover.writing_until = 0
            if handover.is_urgent and handover.is_owed:
                handover.let_go(WAITING)
            elif handover.status in (WAITING, CLAIMED):
                handover.let_go(LEFT if handover.is_unanswered else CLOSED)

    def claim(self, sender: str, agent: str) -> bool:
        """Give a chat to the first agent who asks, and tell whether they have newly got it."""
        with self._changing(sender) as handover:
            if not handover.channel or handover.agent not in ("", agent):
                raise NotYoursError(handover.agent)
            is_new = handover.status != CLAIMED
            if handover.status == CLOSED:
                handover.time = time.time()
            handover.is_unanswered = handover.is_owed
            handover.status = CLAIMED
            handover.agent = agent
            handover.writing_until = 0
            handover.deadline = time.time() + self._idle_seconds
        return is_new

    def note_reply(self, sender: str, agent: str) -> Handover:
        """Start the time-out anew. It fails unless this agent holds the chat."""
        with self._changing(sender) as handover:
            if handover.agent != agent:
                raise NotYoursError(handover.agent)
            handover.is_unanswered = False
            handover.deadline = time.time() + self._idle_seconds
        return handover

    def put_back(self, sender: str, agent: str) -> Handover:
        """Return an agent's chat to the queue, for a colleague."""
        with self._changing(sender) as handover:
            if handover.agent != agent:
                raise NotYoursError(handover.agent)
            handover.let_go(WAITING)
            handover.deadline = time.time() + self._queue_seconds
        return handover

    def close(self, sender: str, agent: str) -> bool:
        """End a chat that no other agent holds, and tell whether the patient was expecting one."""
        with self._changing(sender) as handover:
            if handover.agent not in ("", agent):
                raise NotYoursError(handover.agent)
            was_expecting = handover.expects_agent
            handover.let_go(CLOSED)
        return was_expecting

    def time_out(self, sender: str) -> Handover | None:
        """End a wait that is overdue. Of several workers, only one gets the row back."""
        with self._changing(sender) as handover:
            if not handover.is_overdue:
                return None
            if not handover.is_owed:
                handover.let_go(CLOSED)
            else:
                handover.let_go(WAITING if handover.is_urgent else LEFT)
        return handover
