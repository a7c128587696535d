"""Decides whether a patient's message is for the bot or for staff, and ends overdue waits.

Each worker keeps in memory the few patients who have to do with staff, so that anybody else's
turn asks no database.
"""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakValueDictionary

from rasa_medqa.channels.photos import store_photo
from rasa_medqa.errors import MedqaError
from rasa_medqa.project.folder import Project
from rasa_medqa.project.live_chat import CAN_PUSH, LiveChat
from rasa_medqa.project.notices import BACK_TO_BOT, LEAVE_MESSAGE, Notices
from rasa_medqa.project.photos import IMAGE_FAULT, IMAGE_ID
from rasa_medqa.records.alerts import TEST_CHANNEL
from rasa_medqa.records.handovers import CLAIMED, Handover
from rasa_medqa.records.staff_messages import NOTICE, PATIENT, SENT, UNFETCHED

from .delivery import Delivery

if TYPE_CHECKING:
    from rasa.core.channels.channel import UserMessage

# How soon a worker learns of what another has done, and of a wait that is overdue.
_WATCH_SECONDS = 1
# A message waits this long for the queue's database. Then the bot takes it.
_DEADLINE_SECONDS = 3
# They are this module's own, so that a database that hangs starves nothing else.
_THREADS = 4
# An alarm that could not be queued is tried again, for five minutes or more.
_ALARM_ATTEMPTS = 60
_ALARM_PAUSE_SECONDS = 5
# The web chat sends this by itself when it opens.
_OPENING = "/greet"
Result = TypeVar("Result")
Json = dict[str, Any]
logger = logging.getLogger(__name__)


class Takeover:
    """One worker's view of the live queue. It does nothing until the clinic has an agent."""

    def __init__(self, project: Project, responses: Any, channels: Sequence[Any]) -> None:
        self.chat = LiveChat(project)
        self._notices = Notices(responses, project.language_code())
        self.delivery = Delivery(self.chat.messages, self._notices, channels)
        self._commands = self._notices.commands()
        self._threads = ThreadPoolExecutor(_THREADS, "takeover")
        self._is_stopping = False
        # A patient's messages are routed in the order in which they came.
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._tasks: set[asyncio.Task[None]] = set()
        self.has_agents = False
        # The patients who wait for staff, are with them, or have messages to get.
        self._watched: set[str] = set()
        # What this worker has noted since it last began to read the queue.
        self._noted: set[str] = set()

    async def _in_thread(self, work: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        def finished(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                logger.error("Work for the live queue failed (%s).", type(error).__name__)

        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(finished)

    def watch(self, sender: str) -> None:
        """Look at a patient's next message, without waiting for the next reading of the queue."""
        self._watched.add(sender)
        self._noted.add(sender)

    def _read_queue(self) -> tuple[bool, list[Handover], set[str]]:
        """Return whether there are agents, the live handovers, and who has messages to get."""
        chat = self.chat
        return chat.has_agents(), chat.handovers.live(), chat.messages.senders_with_undelivered()

    async def _refresh(self) -> None:
        """Read who has to do with staff, and end the waits that are overdue."""
        self._noted = set()
        try:
            self.has_agents, live, undelivered = await self._in_thread(self._read_queue)
            self._watched = {handover.sender for handover in live} | undelivered | self._noted
            for handover in live:
                if handover.is_overdue:
                    await self._time_out(handover.sender)
        except MedqaError as error:
            logger.debug("%s", error)  # The turns and /readyz report a database that is away.

    async def _time_out(self, sender: str) -> None:
        if ended := await self._in_thread(self.chat.handovers.time_out, sender):
            self._spawn(self.delivery.notify_of_time_out(ended))

    async def _keep_watch(self, is_read: asyncio.Event) -> None:
        while not self._is_stopping:
            await self._refresh()
            is_read.set()
            await asyncio.sleep(_WATCH_SECONDS)

    async def start(self) -> None:
        """Take up the chats from before a restart, and follow the queue from then on."""
        is_read = asyncio.Event()
        self._watching = asyncio.create_task(self._keep_watch(is_read))
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(is_read.wait(), _DEADLINE_SECONDS)

    def stop(self) -> None:
        """End no more waits, since their patients might not be told. Try no alarm again."""
        self._is_stopping = True

    @property
    def is_busy(self) -> bool:
        """Whether an alarm or a notice is being stored or sent."""
        return bool(self._tasks)

    def note_alarm(self, message: UserMessage, level: str) -> None:
        """Queue an emergency or a crisis in the background. Its reply waits for nothing here."""
        if message.input_channel != TEST_CHANNEL:
            channel = message.input_channel or "rest"
            self._spawn(self._queue_alarm(message.sender_id, channel, level, message.text))

    async def _queue_alarm(self, sender: str, channel: str, level: str, text: str) -> None:
        for _ in range(_ALARM_ATTEMPTS):
            try:
                if await self._in_thread(self.chat.raise_alarm, sender, channel, level, text):
                    self.watch(sender)
            except MedqaError as error:
                logger.error("An alarm could not be queued for the agents. %s", error)
            else:
                return
            if self._is_stopping:
                return
            await asyncio.sleep(_ALARM_PAUSE_SECONDS)

    def _mark_can_push(self, message: UserMessage) -> None:
        """Tell `action_request_human` that there are agents. A caller's own mark never counts."""
        if message.metadata:
            message.metadata.pop(CAN_PUSH, None)
        if self.has_agents:
            is_test = message.input_channel == TEST_CHANNEL
            can_push = self.delivery.can_push(message.sender_id) or is_test
            message.metadata = (message.metadata or {}) | {CAN_PUSH: can_push}

    async def took(self, message: UserMessage) -> bool:
        """Tell whether a message was for staff, and so gets no turn. It must be no emergency."""
        self._mark_can_push(message)
        sender = message.sender_id
        command = ""
        if self.has_agents or sender in self._watched:
            command = self._commands.get(message.text.strip(" .。!！").casefold(), "")
        if not command and sender not in self._watched:
            return False
        lock = self._locks.setdefault(sender, asyncio.Lock())
        async with lock:
            return await self._routed(await store_photo(message), command)

    async def _routed(self, message: UserMessage, command: str) -> bool:
        """Run `_route` within the deadline, send its replies, and tell if staff took it."""
        sender = message.sender_id
        try:
            routing = self._in_thread(self._route, message, command)
            is_taken, replies = await asyncio.wait_for(routing, _DEADLINE_SECONDS)
        except (MedqaError, asyncio.TimeoutError) as error:
            logger.error("The live queue failed (%s), so the bot replies.", type(error).__name__)
            return False
        if is_taken:
            self.watch(sender)
        for reply in replies:
            await message.output_channel.send_response(sender, reply)
        return is_taken

    def _route(self, message: UserMessage, command: str) -> tuple[bool, list[Json]]:
        """Return whether staff have the message, and what to send the patient first."""
        sender = message.sender_id
        handover = self.chat.handovers.get(sender) or Handover(sender)
        is_claimed = handover.status == CLAIMED
        # A pressed button is not the message that the patient meant to leave.
        is_button = message.text.startswith("/")
        is_taken = bool(command) or is_claimed or (handover.is_writing and not is_button)
        response = self._take(message, command, is_claimed=is_claimed) if is_taken else ""
        replies = [
            {"text": self.delivery.as_text(held.author, held.name, held.text)}
            for held in self.chat.messages.take_held(sender)
        ]
        if response:
            replies.append(self._notices.reply(response))
            self.chat.messages.add(sender, NOTICE, replies[-1]["text"], name=response)
        return is_taken, replies

    def _take(self, message: UserMessage, command: str, *, is_claimed: bool) -> str:
        """Act on a message for staff, and return the response that it needs, if any."""
        sender = message.sender_id
        handovers = self.chat.handovers
        metadata = message.metadata or {}
        photo = str(metadata.get(IMAGE_ID) or "")
        if command == BACK_TO_BOT:
            handovers.withdraw(sender)
            return "utter_handover_cancelled"
        if command == LEAVE_MESSAGE and not is_claimed:
            handovers.ask_for_message(sender)
            return "utter_handover_ask_message"
        if message.text == _OPENING:
            return ""
        if not photo and not message.text:
            return "utter_photo_missing" if metadata.get(IMAGE_FAULT) else "utter_no_text"
        self.chat.messages.add(sender, PATIENT, message.text, photo=photo)
        if is_claimed:
            handovers.note_patient_wrote(sender)
            return "utter_photo_missing" if metadata.get(IMAGE_FAULT) else ""
        if message.input_channel != TEST_CHANNEL:
            handovers.leave_message(sender, message.input_channel or "rest", message.text)
        return "utter_handover_message_left"

    async def updates(self, sender: str, received: Sequence[int]) -> Json:
        """Return what staff have sent to a web chat, until the page says that it has `received` it.

        The `state` tells the page whether to ask again: `open`, `idle`, or `off` without agents.
        """
        if sender not in self._watched:
            return {"state": "idle" if self.has_agents else "off", "messages": []}
        return {"state": "open", "messages": await self._in_thread(self._fetch, sender, received)}

    def _fetch(self, sender: str, received: Sequence[int]) -> list[Json]:
        self.chat.handovers.note_seen(sender)
        self.chat.messages.mark(sender, received, SENT)
        return [
            {"id": row.id, "text": self.delivery.as_text(row.author, row.name, row.text)}
            for row in self.chat.messages.having(sender, UNFETCHED)
        ]
