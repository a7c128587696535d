"""Replies about the print in a photo, when it comes and for as long as it is the topic."""

from __future__ import annotations

from dataclasses import replace

from rasa_medqa.answering.dialogue.followups import Context
from rasa_medqa.answering.dialogue.labels import REPORT, Label
from rasa_medqa.answering.dialogue.photo_questions import PhotoQuestions
from rasa_medqa.answering.dialogue.wording import is_detail

from ._memory import Events, Exchange
from ._turn import Turn


def photo_questions(turn: Turn, label: Label) -> PhotoQuestions:
    """Return what can be asked about a photo, for the patient whom the bot knows of."""
    return PhotoQuestions(turn.answerer, label, turn.message.patient.after(turn.memory.patient))


def offer_questions(turn: Turn, label: Label, exchange: Exchange) -> Events:
    """Offer the stored questions on a photo's names, or say that there are none."""
    entries = photo_questions(turn, label).offers()
    if not entries:
        turn.say("utter_photo_no_questions")
    elif label.kind == REPORT:
        turn.offer("utter_photo_report_questions", entries)
    else:
        turn.offer("utter_photo_questions", entries)
    offering = replace(exchange, others=[entry.id for entry in entries])
    patient = turn.message.patient.after(turn.memory.patient)
    return turn.memory.keep([offering], label.topic, patient)


def answer_about(turn: Turn, label: Label, context: Context) -> Events:
    """Answer the message as a question about a photo, or else offer what there is on it."""
    replies = photo_questions(turn, label).replies(turn.message, context)
    result = replies[0].result
    if result.decision != "abstain":
        return turn.say_replies(replies)
    turn.feedback.record(turn.tracker.sender_id, turn.text, "", "declined")
    return offer_questions(turn, label, Exchange(turn.text, understood=result.question.to_json()))


def respond_about_photo(turn: Turn) -> Events | None:
    """Handle a message that follows a photo, unless it starts a new subject."""
    memory = turn.memory
    label = memory.label
    only_names_patient = is_detail(turn.message) and not memory.question
    if not label or only_names_patient:
        return None
    if not photo_questions(turn, label).is_about_photo(turn.message, came_with_it=False):
        return None
    return answer_about(turn, label, memory.context())
