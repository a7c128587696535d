"""Gives the answer to a question that the bot has offered."""

from __future__ import annotations

from rasa_medqa.answering.dialogue.choices import is_choice

from ._base import KnowledgeAction
from ._memory import Events
from ._turn import Turn
from .answer_question import respond_to_last_reply, respond_to_question


class ActionChooseEntry(KnowledgeAction):
    """Takes a pressed button, or a typed number."""

    def name(self) -> str:
        """Return the name that stories use."""
        return "action_choose_entry"

    def respond(self, turn: Turn) -> Events:
        """Answer with the chosen entry."""
        entry = turn.answerer.store.get(turn.named_entry)
        if entry and not entry.awaits_review:
            return turn.say_chosen(entry)
        if events := respond_to_last_reply(turn):
            return events
        if not turn.named_entry and not is_choice(turn.text, turn.language):
            # The classifier takes any number for a choice, a blood pressure too.
            return respond_to_question(turn)
        turn.say("utter_nothing_to_choose")
        return turn.memory.keep()
