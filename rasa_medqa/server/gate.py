"""What every message passes before Rasa.

Triage comes first. An emergency gets its reply and its alert here, and waits for nothing else.
Any other message gets a turn with a deadline, and an apology if that is refused or fails.
"""

from __future__ import annotations

import asyncio
import copy
import logging
import re
import time
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from rasa.core.channels.channel import CollectingOutputChannel, UserMessage
from rasa.core.nlg import TemplatedNaturalLanguageGenerator
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_medqa.channels.photos import store_photo
from rasa_medqa.channels.rest import readable
from rasa_medqa.channels.screening import ScreeningHandler
from rasa_medqa.errors import UnavailableError
from rasa_medqa.private_logs import HIDDEN_TEXT
from rasa_medqa.project.folder import Project
from rasa_medqa.project.template import starter_responses
from rasa_medqa.records.alerts import TEST_CHANNEL
from rasa_medqa.records.database import OUTCOMES
from rasa_medqa.triage.assessed import note_assessment, noted_assessment
from rasa_medqa.triage.levels import ALARMS, EMERGENCY, NONE, POSSIBLE, Assessment
from rasa_medqa.triage.replies import alarm_responses, warning_response

from .action_server import ActionServer
from .metrics import ERRORS, OUTCOME, TRIAGE, Outcome, timed
from .payloads import Payloads
from .rates import Rates
from .takeover import Takeover
from .triage_lanes import TriageLanes
from .unstored_alarms import UnstoredAlarms

if TYPE_CHECKING:
    from rasa.core.agent import Agent

# `Payloads.defused` gives a payload that is no button of the domain a full-width slash, so that
# Rasa reads it as words. A custom action may have made that button, and its JSON is not for triage.
_DEFUSED_PAYLOAD = re.compile(r"／[A-Za-z0-9_]+\{.*\}")
logger = logging.getLogger(__name__)


class Gate(ScreeningHandler):
    """Takes the channels' messages in place of Rasa's agent, and passes them on to it."""

    def __init__(
        self,
        project: Project,
        agent: Agent,
        takeover: Takeover | None = None,
        actions: ActionServer | None = None,
    ) -> None:
        self._actions = actions
        self._agent = agent
        self._takeover = takeover
        self._settings = project.settings()
        self._records = project.records()
        self._outbox = project.outbox()
        intents = self._settings.button_intents.replace(",", " ").split()
        self._payloads = Payloads(agent.domain.responses, intents)
        self._rates = Rates(self._settings.messages_per_minute)
        assess = agent.processor.triage()
        self._triage = TriageLanes(assess) if assess else None
        # Never an NLG server, which may be what has failed.
        defaults = starter_responses(project.language_code())
        self._wording = TemplatedNaturalLanguageGenerator(defaults | agent.domain.responses)
        self._turns: set[asyncio.Task[str]] = set()
        self._unstored = UnstoredAlarms()
        self._recordings: set[asyncio.Task[None]] = set()
        # For each sender, an event that is set once their latest message has left triage.
        # Only that message's task holds the event, so the entry goes when it is done.
        self._assessed: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()

    @property
    def turns_in_flight(self) -> int:
        """The turns that run or wait, with those that only record an emergency."""
        return len(self._turns)

    async def finish_turns(self) -> None:
        """Wait until every message so far is stored. An emergency's reply comes before that."""
        if self._turns:
            await asyncio.wait(self._turns)
        if self._recordings:
            await asyncio.wait(self._recordings)

    async def __call__(self, message: UserMessage) -> None:
        await self.handle_message(message)

    async def is_alarm(self, text: str) -> bool:
        return (await self._assess(self._as_read(text))).level in ALARMS

    async def handle_message(self, message: UserMessage) -> None:
        """Reply to a message. A caller that hangs up stops neither its alert nor its turn."""
        await asyncio.shield(self._reply(message))

    def _as_read(self, text: object) -> str:
        """Return a message's text as triage and Rasa get it."""
        return self._payloads.defused(readable(text).strip())

    async def _assess(self, text: str) -> Assessment:
        if not self._triage or _DEFUSED_PAYLOAD.fullmatch(text):
            # Left to the turn, which knows the buttons that the conversation was offered.
            return Assessment(NONE)
        if text.startswith("/"):
            # A button is no danger. Noting that keeps `RedFlagDetector` from reading it too.
            note_assessment(text, Assessment(NONE))
            return Assessment(NONE)
        try:
            assessment = noted_assessment(text) or await self._triage.assess(text)
        except Exception:
            logger.exception("Triage failed.")
            return Assessment(NONE)
        note_assessment(text, assessment)
        return assessment

    async def _assess_in_order(self, message: UserMessage) -> Assessment:
        """Assess a message, and keep its sender's messages in order unless it is an alarm.

        A short message may leave triage before the long one that it followed.
        """
        earlier = self._assessed.get(message.sender_id)
        done = asyncio.Event()
        self._assessed[message.sender_id] = done
        try:
            with timed("triage"):
                assessment = await self._assess(message.text)
            if earlier and assessment.level not in ALARMS:
                await earlier.wait()
        finally:
            done.set()
        return assessment

    async def _reply(self, message: UserMessage) -> None:
        message.text = self._as_read(message.text)
        # Keeps the message out of the logs, even inside an error.
        HIDDEN_TEXT.set(message.text)
        is_too_fast = self._rates.is_too_fast(message.sender_id)
        if not is_too_fast:
            self._anticipate(message.text)
        assessment = await self._assess_in_order(message)
        if assessment.level != NONE and message.input_channel != TEST_CHANNEL:
            TRIAGE.labels(assessment.level).inc()
        refusal = self._refusal(is_too_fast=is_too_fast)
        if assessment.level in ALARMS:
            await self._raise_alarm(message, assessment, refusal)
            return
        if refusal:
            await self._apologise(message, assessment, refusal)
            return
        failure = await self._start_turn(message, assessment)
        if failure:
            await self._apologise(message, assessment, failure)

    def _anticipate(self, text: str) -> None:
        """Search while triage and Rasa are at work. It may be in vain, so only an idle bot does."""
        is_typed = not text.startswith(("/", "／"))
        if self._actions and is_typed and not self._turns:
            self._actions.anticipate(text)

    def _refusal(self, *, is_too_fast: bool) -> str:
        """Count and name the reason why a message gets no turn, if there is one."""
        if not is_too_fast and self.turns_in_flight < self._settings.most_turns:
            return ""
        refusal = "rate" if is_too_fast else "capacity"
        ERRORS.labels(refusal).inc()
        return refusal

    async def _raise_alarm(self, message: UserMessage, alarm: Assessment, refusal: str) -> None:
        """Alert the staff and reply at once, even to a message that is refused a turn."""
        sender = message.sender_id
        if refusal != "rate" or self._rates.may_alert(sender):
            self._outbox.send(alarm.level, sender, message.input_channel or "", message.text)
            if self._takeover:
                self._takeover.note_alarm(message, alarm.level)
        if not refusal:
            # Rasa stores the message and ends any form. What it says has been said by then.
            unheard = copy.copy(message)
            unheard.output_channel = CollectingOutputChannel()
            turn = self._start_turn(unheard, alarm)
            turn.add_done_callback(partial(self._retry_if_failed, unheard, alarm))
        for response in alarm_responses(alarm):
            await self._say(message, response)

    def _retry_if_failed(
        self, message: UserMessage, alarm: Assessment, turn: asyncio.Task[str]
    ) -> None:
        """Keep an alarm that was not stored, or its follow-ups would get everyday replies."""

        async def attempt() -> bool:
            # This tells `TriagePolicy` that the staff have had their alert.
            note_assessment(message.text, alarm)
            failure = await self._start_turn(message, alarm)
            return not failure

        has_failed = not turn.cancelled() and bool(turn.result())
        if has_failed:
            self._unstored.add(attempt)

    async def _apologise(self, message: UserMessage, assessment: Assessment, failure: str) -> None:
        await self._say(message, "utter_too_fast" if failure == "rate" else "utter_unavailable")
        await self._warn(message, assessment)

    async def _warn(self, message: UserMessage, assessment: Assessment) -> None:
        if assessment.level == POSSIBLE:
            available = self._agent.domain.responses
            await self._say(message, warning_response(assessment.kind, available))

    def _start_turn(self, message: UserMessage, assessment: Assessment) -> asyncio.Task[str]:
        turn = asyncio.create_task(self._turn_in_time(message, assessment))
        self._turns.add(turn)
        turn.add_done_callback(self._turns.discard)
        return turn

    async def _turn_in_time(self, message: UserMessage, assessment: Assessment) -> str:
        """Run a turn, and name the kind of its failure if it fails."""
        seconds = self._settings.turn_seconds
        try:
            await asyncio.wait_for(self._turn(message, assessment), seconds)
        except asyncio.TimeoutError:
            logger.error("A turn was given up after turn_seconds (%d).", seconds)
            failure = "deadline"
        except UnavailableError as error:
            logger.error("A turn failed: %s", error)
            failure = "turn"
        except Exception:
            logger.exception("A turn failed.")
            failure = "turn"
        else:
            return ""
        ERRORS.labels(failure).inc()
        return failure

    async def _turn(self, message: UserMessage, assessment: Assessment) -> None:
        if self._takeover and assessment.level not in ALARMS and await self._takeover.took(message):
            await self._warn(message, assessment)
            return
        outcome = Outcome()
        OUTCOME.set(outcome)
        start = time.perf_counter()
        with timed("turn"):
            await self._agent.handle_message(await store_photo(message))
        if outcome.joined_alarm:
            self._note_joined_alarm(message, outcome.joined_alarm)
        # A button may be meant to do something quietly. Typed words are never ignored.
        if outcome.is_silent and not message.text.startswith("/"):
            await self._say(message, "utter_no_answer")
        if outcome.decision or outcome.triage != NONE:
            # Only the charts need it, so the reply does not wait.
            seconds = time.perf_counter() - start
            recording = asyncio.create_task(self._record(message.sender_id, outcome, seconds))
            self._recordings.add(recording)
            recording.add_done_callback(self._recordings.discard)

    def _note_joined_alarm(self, message: UserMessage, text: str) -> None:
        """Count and queue an emergency that only the turn found. It has replied and alerted."""
        if message.input_channel != TEST_CHANNEL:
            TRIAGE.labels(EMERGENCY).inc()
        if self._takeover:
            whole = copy.copy(message)
            whole.text = text
            self._takeover.note_alarm(whole, EMERGENCY)

    async def _record(self, sender: str, outcome: Outcome, seconds: float) -> None:
        row = {"decision": outcome.decision, "triage": outcome.triage, "seconds": seconds}
        with suppress(UnavailableError):
            await asyncio.to_thread(self._records.add, OUTCOMES, sender=sender, **row)

    async def _say(self, message: UserMessage, response: str) -> None:
        """Send a response without a turn, and so without the conversation's slots."""
        empty = DialogueStateTracker(message.sender_id, self._agent.domain.slots)
        reply = await self._wording.generate(response, empty, message.output_channel.name())
        reply = (reply or {"text": "Please try again later."}) | {"utter_action": response}
        await message.output_channel.send_response(message.sender_id, reply)
