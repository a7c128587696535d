"""Replies to what a patient writes next, after triage has sent them to help."""

from __future__ import annotations

from dataclasses import replace

from rasa_medqa.answering.answerer import Result
from rasa_medqa.answering.dialogue.conversation import Conversation
from rasa_medqa.answering.dialogue.first_aid import (
    changes_subject,
    continues_emergency,
    first_aid_for,
    is_overdose,
    with_offers_of,
)
from rasa_medqa.answering.dialogue.followups import Context
from rasa_medqa.answering.question import Question, analyse
from rasa_medqa.text.patients import SELF, Patient

from ._memory import Events, Exchange
from ._turn import Turn

# After so many follow-ups, a patient whose alarm was false gets ordinary replies again.
_MOST_FOLLOW_UPS = 10


def _is_open_alarm(exchange: Exchange) -> bool:
    return exchange.alarm and exchange.follow_ups < _MOST_FOLLOW_UPS


def _whole_alarm(turn: Turn) -> Question:
    """Return the messages that first and last raised the alarm, read as one."""
    last = turn.memory.last
    texts = filter(None, (last.first_alarm, last.question))
    longest = turn.language.longest_message
    return analyse(turn.answerer.tokenizer, ", ".join(text[:longest] for text in texts))


def respond_to_called_off_alarm(turn: Turn) -> Events | None:
    """Answer what the patient asked last, if they say that it is no emergency."""
    memory = turn.memory
    words = turn.language.dialogue
    text = turn.message.sentence.text
    says_only_that = words.no_emergency.fullmatch(text)
    is_called_off = says_only_that or words.no_emergency_clause.search(text)
    if not is_called_off or not memory.last.alarm or not memory.question:
        return None
    if is_overdose(_whole_alarm(turn)):
        # The answer would be the usual dose.
        turn.say("utter_emergency")
        return memory.keep()
    last = memory.last
    memory.is_at_risk = last.follows_self_harm
    question = memory.question
    context = Context(patient=memory.patient)
    explanation = analyse(turn.answerer.tokenizer, words.no_emergency_clause.sub(" ", text))
    if not says_only_that and explanation.subjects:
        # 不是急症，我是说鼻子堵 puts the question anew.
        question = explanation
    elif last.pending_question:
        question = analyse(turn.answerer.tokenizer, last.pending_question)
        if not question.subjects:
            context = replace(context, question=memory.question, is_open=True)
    events = turn.say_replies(Conversation(turn.answerer).replies(question, context))
    was_self_harm = last.is_only_crisis or (last.self_harm and not last.follows_self_harm)
    turn.say("utter_possible_crisis" if was_self_harm else "utter_possible_emergency")
    return events


def remind_of_alarm(turn: Turn) -> None:
    """Precede the reply on another subject with one more call to get help."""
    last = turn.memory.last
    if _is_open_alarm(last) and not last.is_only_crisis:
        turn.say("utter_emergency_reminder")


def _asks_something(message: Question) -> bool:
    is_question = message.language.questions.question.search(message.sentence.text)
    return bool(is_question or message.subjects)


def _leaves_alarm(turn: Turn, alarm: Question) -> bool:
    message = turn.message
    if turn.memory.last.is_only_crisis:
        stays = message.is_about_medicine
    else:
        stays = continues_emergency(message, alarm)
    return not stays and changes_subject(message, alarm, turn.answerer)


def _first_aid(turn: Turn, alarm: Question, patient: Patient) -> Result | None:
    """Return first aid for the emergency. That for its latest turn for the worse comes first."""
    found = first_aid_for(turn.message, alarm, patient, turn.answerer)
    latest = turn.memory.question
    if not turn.memory.last.first_alarm or not latest or (found and found.decision == "answer"):
        return found
    return with_offers_of(first_aid_for(turn.message, latest, patient, turn.answerer), found)


def respond_after_alarm(turn: Turn) -> Events | None:
    """Give first aid where an entry has it, and otherwise send the patient to help again."""
    memory = turn.memory
    last = memory.last
    if not _is_open_alarm(last):
        return None
    message = turn.message
    alarm = _whole_alarm(turn)
    if _leaves_alarm(turn, alarm):
        return None
    patient = memory.patient.after(alarm.patient)
    # In 我该怎么办, "I" is whoever helps.
    if message.patient.person != SELF:
        patient = message.patient.after(patient)
    exchange = Exchange()
    if last.is_only_crisis:
        turn.say("utter_crisis_reminder")
    elif found := _first_aid(turn, alarm, patient):
        turn.say("utter_emergency_reminder")
        exchange = turn.say_result(found)
        if found.decision != "answer":
            # An offer may miss the point. The way out comes last, so that "1" picks first aid.
            turn.say("utter_if_no_emergency")
    else:
        turn.say("utter_ask_dispatcher")
    still_open = replace(
        exchange,
        question=last.question,
        understood=[],
        alarm=True,
        first_alarm=last.first_alarm,
        pending_question=turn.text if _asks_something(message) else last.pending_question,
        is_only_crisis=last.is_only_crisis,
        follows_self_harm=last.follows_self_harm,
        follow_ups=last.follow_ups + 1,
    )
    return memory.keep([still_open], topic="", patient=patient)
