"""Stores whether an answer helped, and offers the next candidates if it did not."""

from __future__ import annotations

from dataclasses import replace

from ._alarm import respond_after_alarm
from ._base import KnowledgeAction
from ._memory import Events, Exchange
from ._turn import Turn
from .answer_question import respond_to_last_reply


class ActionRecordFeedback(KnowledgeAction):
    """Follows the intents `feedback_helpful` and `feedback_unhelpful`."""

    def name(self) -> str:
        """Return the name that stories use."""
        return "action_record_feedback"

    def respond(self, turn: Turn) -> Events:
        """Record the verdict on the answer that the button names, or else on the last."""
        if events := respond_to_last_reply(turn):
            return events
        is_typed_after_crisis = turn.memory.last.is_only_crisis and not turn.named_entry
        if is_typed_after_crisis and (events := respond_after_alarm(turn)):
            return events
        store = turn.answerer.store
        judged = turn.memory.last_answered(turn.named_entry) or Exchange(answered=turn.named_entry)
        helped = turn.intent == "feedback_helpful"
        if store.get(judged.answered):
            sender = turn.tracker.sender_id
            turn.feedback.vote(sender, judged.question, judged.answered, helped=helped)
        if helped:
            turn.say("utter_glad_it_helped")
            return turn.memory.keep()
        others = [entry for entry in map(store.get, judged.others) if entry]
        if not others:
            turn.say("utter_no_others")
            return turn.memory.keep()
        turn.offer("utter_offer_others", others)
        offering = replace(judged, answered="", others=[entry.id for entry in others])
        return turn.memory.keep([offering])
