"""Sorts each reply to the complaint form into what, who and how long."""

from __future__ import annotations

from rasa_sdk.events import SlotSet

from rasa_medqa.answering.dialogue import complaints, wording

from ._base import KnowledgeAction
from ._memory import Events, Exchange
from ._turn import Turn
from .start_complaint import SLOTS


class ValidateComplaintForm(KnowledgeAction):
    """Reads each reply for all three slots, since it need not answer what was asked."""

    def name(self) -> str:
        """Return the name that stories use."""
        return "validate_complaint_form"

    def respond(self, turn: Turn) -> Events:
        """Fill the slots that the reply speaks of, and end the form once it can be answered."""
        requested = turn.tracker.get_slot("requested_slot")
        # The slot stays empty after one of the form's `ignored_intents`, which the rules handle.
        if requested not in SLOTS or not turn.tracker.get_slot(requested):
            return []
        reply = turn.message
        so_far = turn.memory.question or reply.with_tokens([])
        complaint = complaints.with_reply(so_far, reply)
        slots = {slot: turn.tracker.get_slot(slot) for slot in SLOTS}
        # "I don't know" closes a question. Any other reply beside the point leaves it open.
        if not complaints.is_unsure(reply) and requested != "duration":
            slots[requested] = None
        if complaints.describes_complaint(reply):
            slots["complaint"] = complaint.text
        slots["patient"] = complaint.patient.words or slots["patient"]
        if requested == "patient" and not complaints.duration_in(reply):
            slots["patient"] = slots["patient"] or turn.text
        slots["duration"] = complaints.duration_in(reply) or slots["duration"]

        exchange = Exchange(complaint.text, understood=complaint.to_json(), vague=True)
        events = turn.memory.keep([exchange], patient=complaint.patient)
        events += [SlotSet(slot, value) for slot, value in slots.items()]
        if slots["patient"] and wording.states_symptom(complaint):
            events.append(SlotSet("requested_slot", None))
        return events
