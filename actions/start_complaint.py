"""Fills the complaint form with what is known already, so that it asks only the rest."""

from __future__ import annotations

from rasa_sdk.events import SlotSet

from rasa_medqa.answering.dialogue import complaints, wording

from ._base import KnowledgeAction
from ._memory import Events, Exchange
from ._turn import Turn

SLOTS = ("complaint", "patient", "duration")


class ActionStartComplaint(KnowledgeAction):
    """Runs before the complaint form. Also clears what an abandoned form has left behind."""

    def name(self) -> str:
        """Return the name that stories use."""
        return "action_start_complaint"

    def respond(self, turn: Turn) -> Events:
        """Set all three slots."""
        message = turn.message
        patient = message.patient.after(turn.memory.patient)
        what = turn.text if wording.states_symptom(message) else ""
        details = what, patient.words, complaints.duration_in(message)
        opening = Exchange(turn.text, understood=message.to_json(), vague=True)
        return [
            *turn.memory.keep([opening], topic="", patient=patient),
            *(SlotSet(slot, value or None) for slot, value in zip(SLOTS, details, strict=True)),
        ]
