"""Replies to what a patient writes next, after triage has sent them to help."""

from __future__ import annotations

from dataclasses import replace

from rasa_medqa.answering.dialogue.conversation import Conversation
from rasa_medqa.answering.dialogue.first_aid import changes_subject, first_aid_for, is_overdose
from rasa_medqa.answering.dialogue.followups import Context

from ._memory import Events, Exchange
from ._turn import Turn

# After so many follow-ups, a patient whose alarm was false gets ordinary replies again.
_MOST_FOLLOW_UPS = 10


def _is_open_alarm(exchange: Exchange) -> bool:
    return exchange.alarm and exchange.follow_ups < _MOST_FOLLOW_UPS


def respond_to_called_off_alarm(turn: Turn) -> Events | None:
    """Answer the message that raised the alarm, if the patient says that it is no emergency."""
    memory = turn.memory
    is_called_off = turn.language.dialogue.no_emergency.fullmatch(turn.message.sentence.text)
    if not is_called_off or not memory.last.alarm or not memory.question:
        return None
    if is_overdose(memory.question):
        # The answer would be the usual dose.
        turn.say("utter_emergency")
        return memory.keep()
    last = memory.last
    memory.is_at_risk = last.follows_self_harm
    context = Context(patient=memory.patient)
    events = turn.say_replies(Conversation(turn.answerer).replies(memory.question, context))
    was_self_harm = last.is_only_crisis or (last.self_harm and not last.follows_self_harm)
    turn.say("utter_possible_crisis" if was_self_harm else "utter_possible_emergency")
    return events


def remind_of_alarm(turn: Turn) -> None:
    """Precede the reply on another subject with one more call to get help."""
    last = turn.memory.last
    if _is_open_alarm(last) and not last.is_only_crisis:
        turn.say("utter_emergency_reminder")


def respond_after_alarm(turn: Turn) -> Events | None:
    """Give first aid where an entry has it, and otherwise send the patient to help again."""
    memory = turn.memory
    last = memory.last
    alarm = memory.question
    if not alarm or not _is_open_alarm(last):
        return None
    if changes_subject(turn.message, alarm, turn.answerer):
        return None
    patient = turn.message.patient.after(memory.patient)
    exchange = Exchange()
    if last.is_only_crisis:
        turn.say("utter_crisis_reminder")
    elif found := first_aid_for(turn.message, alarm, patient, turn.answerer):
        turn.say("utter_emergency_reminder")
        exchange = turn.say_result(found)
    else:
        turn.say("utter_ask_dispatcher")
    still_open = replace(
        exchange,
        question=last.question,
        understood=[],
        alarm=True,
        is_only_crisis=last.is_only_crisis,
        follows_self_harm=last.follows_self_harm,
        follow_ups=last.follow_ups + 1,
    )
    return memory.keep([still_open], topic="", patient=patient)
