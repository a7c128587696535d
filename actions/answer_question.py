"""Answers the user's message from the knowledge base."""

from __future__ import annotations

from rasa_medqa.answering.dialogue.choices import chosen_position, is_choice, rejects_all
from rasa_medqa.answering.dialogue.conversation import Conversation, Reply
from rasa_medqa.answering.dialogue.followups import Context
from rasa_medqa.answering.dialogue.wording import is_detail, subject_words

from ._age_limits import say_replies_or_alarm
from ._alarm import remind_of_alarm, respond_after_alarm, respond_to_called_off_alarm
from ._base import KnowledgeAction
from ._memory import Events, Exchange
from ._photo import respond_about_photo
from ._turn import Turn

# From this confidence in the intent, an out-of-scope message is told so.
_SURELY_OUT_OF_SCOPE = 0.85
# An entry with this confidence is offered, even for such a message.
_WORTH_OFFERING = 0.2


def respond_to_last_reply(turn: Turn) -> Events | None:
    """Handle a message that picks an offer, rejects them all, or calls off an alarm."""
    memory = turn.memory
    offered = memory.offered()
    position = chosen_position(turn.text, len(offered), turn.language)
    if position is not None and (entry := turn.answerer.store.get(offered[position])):
        return turn.say_chosen(entry)
    if offered and is_choice(turn.text, turn.language):
        turn.say("utter_nothing_to_choose")
        return memory.keep()
    if offered and rejects_all(turn.text, turn.language):
        turn.say("utter_none_fits")
        return memory.keep([Exchange()], topic="")
    return respond_to_called_off_alarm(turn)


def note_patient(turn: Turn, replies: list[Reply]) -> Events | None:
    """Acknowledge a message that only says who the patient is, unless it answers a question."""
    patient = turn.message.patient
    if not patient.is_known or not is_detail(turn.message):
        return None
    result = replies[0].result
    is_stored = any(candidate.is_verbatim for candidate in result.candidates)
    if is_stored or (turn.memory.question and result.decision != "abstain"):
        return None
    turn.say("utter_patient_noted")
    return turn.memory.keep(patient=patient.after(turn.memory.patient))


def respond_to_question(turn: Turn) -> Events:
    """Answer, offer up to three questions, or say that no entry fits."""
    for respond in (respond_to_last_reply, respond_after_alarm, respond_about_photo):
        if events := respond(turn):
            return events
    remind_of_alarm(turn)
    confidence = turn.tracker.latest_message["intent"].get("confidence", 0)
    is_out_of_scope = turn.intent == "out_of_scope" and confidence >= _SURELY_OUT_OF_SCOPE
    context = turn.memory.context()
    if is_out_of_scope and subject_words(turn.message) and not context.is_open:
        # Joined to the last topic, even the weather would find its entries.
        context = Context(patient=context.patient)
    replies = Conversation(turn.answerer).replies(turn.message, context)
    if events := note_patient(turn, replies):
        return events
    if is_out_of_scope and all(reply.result.confidence < _WORTH_OFFERING for reply in replies):
        turn.feedback.record(turn.tracker.sender_id, turn.text, "", "declined")
        turn.say("utter_out_of_scope")
        return turn.memory.keep()
    return say_replies_or_alarm(turn, replies)


class ActionAnswerQuestion(KnowledgeAction):
    """Answers, offers up to three questions, or says that it does not know."""

    def name(self) -> str:
        """Return the name that stories use."""
        return "action_answer_question"

    def respond(self, turn: Turn) -> Events:
        """Reply to each question in the last message."""
        return respond_to_question(turn)
