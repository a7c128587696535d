"""Answers what the complaint form has gathered."""

from __future__ import annotations

from rasa_sdk.events import SlotSet

from rasa_medqa.answering.dialogue import complaints
from rasa_medqa.answering.dialogue.conversation import Conversation
from rasa_medqa.answering.question import analyse

from ._age_limits import say_replies_or_alarm
from ._base import KnowledgeAction
from ._memory import Events
from ._turn import Turn
from .start_complaint import SLOTS


class ActionAnswerComplaint(KnowledgeAction):
    """Follows the complaint form. Adds `utter_lasting_complaint` when it has gone on for long."""

    def name(self) -> str:
        """Return the name that stories use."""
        return "action_answer_complaint"

    def respond(self, turn: Turn) -> Events:
        """Ask the knowledge base what to do, and empty the form."""
        tokenizer = turn.answerer.tokenizer
        what, who, duration = (str(turn.tracker.get_slot(slot) or "") for slot in SLOTS)
        gathered = turn.memory.question if turn.memory.last.vague else None
        complaint = gathered or analyse(tokenizer, "")
        # A form without `validate_complaint_form` leaves the replies in its slots alone.
        if what not in complaint.text:
            complaint = complaints.with_reply(complaint, analyse(tokenizer, what))
        if not complaint.patient.is_known:
            complaint = complaint.for_patient(analyse(tokenizer, who).patient, named=False)

        if complaints.describes_complaint(complaint):
            result = turn.answerer.answer(complaints.complaint_question(complaint))
            result = turn.answerer.settle(result)
            reply = Conversation(turn.answerer).with_topic(result, None)
            events = say_replies_or_alarm(turn, [reply])
        else:
            turn.say("utter_complaint_unclear")
            events = turn.memory.keep([], patient=complaint.patient)
        if complaints.has_lasted(duration, turn.language):
            turn.say("utter_lasting_complaint")
        return events + [SlotSet(slot, None) for slot in SLOTS]
