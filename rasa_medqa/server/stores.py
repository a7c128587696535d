"""A tracker store and a lock store for Rasa. endpoints.yml may name them for plain `rasa run`."""

from __future__ import annotations

import asyncio
import hashlib
import logging
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any
from weakref import WeakValueDictionary

from rasa.core.lock_store import LockStore
from rasa.core.tracker_store import TrackerStore
from rasa.shared.core import events as rasa_events
from rasa.shared.core.trackers import DialogueStateTracker
from redis.asyncio import Redis
from redis.exceptions import LockError

from rasa_medqa.errors import UnavailableError
from rasa_medqa.project.folder import Project
from rasa_medqa.records.conversations import Conversations, Events
from rasa_medqa.records.short_lived import REDIS_TIMEOUT_SECONDS, calling_redis

# A worker that dies holds its conversation no longer than this. One that lives renews its lock.
_LOCK_SECONDS = 10
_RENEWAL_SECONDS = 2
_LOCK_POLL_SECONDS = 0.01
# A reminder that is due may still be waiting for its conversation.
_REMINDER_GRACE_SECONDS = 600
logger = logging.getLogger(__name__)


class _Window(DialogueStateTracker):
    """The recent part of a conversation, of whose events the first `stored` are saved already."""

    stored = 0


def _pending_reminders(tracker: DialogueStateTracker) -> list[Any]:
    """Return the reminders still to come. Rasa drops one whose event it no longer finds."""
    if not any(isinstance(event, rasa_events.ReminderScheduled) for event in tracker.events):
        return []
    latest = {
        event.name: event
        for event in tracker.applied_events()
        if isinstance(event, rasa_events.ReminderScheduled)
    }
    oldest = time.time() - _REMINDER_GRACE_SECONDS
    return [event for event in latest.values() if event.trigger_date_time.timestamp() > oldest]


def _state(tracker: DialogueStateTracker) -> Events:
    """Return the few events that bring an empty tracker to where this one stands."""
    state = [
        rasa_events.SlotSet(name, slot.value)
        for name, slot in tracker.slots.items()
        if slot.has_been_set
    ]
    state += _pending_reminders(tracker)
    if tracker.active_loop_name:
        state.append(rasa_events.ActiveLoop(tracker.active_loop_name))
    if tracker.is_paused():
        state.append(rasa_events.ConversationPaused())
    state.append(rasa_events.ActionExecuted("action_listen"))
    return [event.as_dict() for event in state]


class ConversationStore(TrackerStore):
    """Keeps every turn, and gives Rasa the last few with the slots and the form as they stand."""

    def __init__(self, domain: Any = None, event_broker: Any = None, **_: Any) -> None:
        super().__init__(domain, event_broker)
        project = Project()
        self._conversations = Conversations(project.records())
        self._turns = project.settings().history_turns

    def _tracker(self, sender_id: str, events: Events) -> _Window:
        tracker = _Window(sender_id, self.domain.slots)
        for event in rasa_events.deserialise_events(events):
            tracker.update(event)
        tracker.stored = len(tracker.events)
        return tracker

    def init_tracker(self, sender_id: str) -> DialogueStateTracker:
        """Return an empty conversation."""
        return self._tracker(sender_id, [])

    async def retrieve(self, sender_id: str) -> DialogueStateTracker | None:
        """Return the recent part of a conversation."""
        events = await asyncio.to_thread(self._conversations.recent, sender_id, self._turns)
        return self._tracker(sender_id, events) if events else None

    async def retrieve_full_tracker(self, conversation_id: str) -> DialogueStateTracker | None:
        """Return a whole conversation."""
        events = await asyncio.to_thread(self._conversations.events, conversation_id)
        return self._tracker(conversation_id, events) if events else None

    async def save(self, tracker: DialogueStateTracker) -> None:
        """Store the new events. The user has their reply by now, so a failure is only logged."""
        new = list(tracker.events)[getattr(tracker, "stored", 0) :]
        if not new:
            return
        if self.event_broker:
            for event in new:
                self.event_broker.publish({"sender_id": tracker.sender_id, **event.as_dict()})
        events = [event.as_dict() for event in new]
        state = _state(tracker)
        try:
            await asyncio.to_thread(self._conversations.append, tracker.sender_id, events, state)
            tracker.stored = len(tracker.events)
        except UnavailableError as error:
            logger.error("A turn was answered but not stored. %s", error)

    async def keys(self) -> Iterable[str]:
        """Return every sender."""
        return await asyncio.to_thread(self._conversations.senders)


class AtomicLockStore(LockStore):
    """Takes a sender's messages in turn: by a queue in a worker, and a Redis lock across them."""

    def __init__(self, endpoint_config: Any = None) -> None:
        self._url = Project().settings().redis_url
        self._redis: Any = None
        if self._url:
            self._redis = Redis.from_url(
                self._url,
                socket_timeout=REDIS_TIMEOUT_SECONDS,
                socket_connect_timeout=REDIS_TIMEOUT_SECONDS,
            )
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def lock(self, conversation_id: str, *_: Any, **__: Any) -> AsyncIterator[None]:
        """Hold a conversation. While Redis is down it is held in this worker alone."""
        queue = self._queues.setdefault(conversation_id, asyncio.Lock())
        async with queue:
            shared = await self._shared_lock(conversation_id)
            if not shared:
                yield
                return
            renewing = asyncio.create_task(self._keep_renewing(shared))
            try:
                yield
            finally:
                renewing.cancel()
                with self._best_effort():
                    await shared.release()

    async def _shared_lock(self, conversation_id: str) -> Any:
        if not self._redis:
            return None
        name = f"medqa:lock:{hashlib.sha256(conversation_id.encode()).hexdigest()[:32]}"
        lock = self._redis.lock(name, _LOCK_SECONDS, sleep=_LOCK_POLL_SECONDS, thread_local=False)
        try:
            with calling_redis(self._url):
                await lock.acquire()
        except UnavailableError as error:
            logger.warning("%s This worker locks alone.", error)
            return None
        return lock

    async def _keep_renewing(self, lock: Any) -> None:
        while True:
            await asyncio.sleep(_RENEWAL_SECONDS)
            with self._best_effort():
                await lock.reacquire()

    @contextmanager
    def _best_effort(self) -> Iterator[None]:
        """Go on if Redis fails, or if the lock has run out, which is no fault of Redis."""
        with suppress(UnavailableError), calling_redis(self._url), suppress(LockError):
            yield
