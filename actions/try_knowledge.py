"""Lets the knowledge base answer a message before the rule for its intent does."""

from __future__ import annotations

from rasa_sdk.events import ActionReverted
from rasa_sdk.executor import CollectingDispatcher

from rasa_medqa.answering.dialogue import wording
from rasa_medqa.answering.dialogue.conversation import Conversation, Reply
from rasa_medqa.answering.dialogue.followups import Context

from ._age_limits import say_replies_or_alarm
from ._alarm import remind_of_alarm, respond_after_alarm
from ._base import KnowledgeAction
from ._memory import Events
from ._photo import respond_about_photo
from ._turn import Turn
from .answer_question import note_patient, respond_to_last_reply

# From this confidence, offering the entry serves the user better than small talk does.
_GOOD_ENTRY = 0.15
# The classifier has never seen a clinic's services, and takes many questions about them for these.
_OFTEN_MISTAKEN = ("request_human", "ask_bot", "chitchat", "report_complaint")
# The other intents are short replies, which some entry often resembles a little.
_GOOD_ENTRY_AGAINST_A_REPLY = 0.5
_COURTESIES = ("greet", "goodbye", "thanks", "affirm", "deny", "feedback_helpful")


def _is_misread(turn: Turn) -> bool:
    """Tell whether the intent's own reply would be wrong, even if no entry fits."""
    if turn.intent == "report_complaint":
        return wording.states_symptom(turn.message)
    return turn.intent == "request_human" and not wording.asks_for_person(turn.message)


def _knowledge_wins(turn: Turn, replies: list[Reply]) -> bool:
    """Tell whether the knowledge base's reply serves the user better than the intent's own."""
    if any(candidate.is_verbatim for candidate in replies[0].result.candidates):
        return True
    if wording.only_asks_for_person(turn.message) or wording.is_vague(turn.message):
        return False
    least = _GOOD_ENTRY if turn.intent in _OFTEN_MISTAKEN else _GOOD_ENTRY_AGAINST_A_REPLY
    return _is_misread(turn) or any(reply.result.confidence >= least for reply in replies)


class ActionTryKnowledge(KnowledgeAction):
    """`KnowledgePolicy` runs it. Without a good entry it takes itself back, and the rules go on."""

    def name(self) -> str:
        """Return the name that the policy uses."""
        return "action_try_knowledge"

    def respond(self, turn: Turn) -> Events:
        """Reply as `action_answer_question` would, or not at all."""
        if events := respond_to_last_reply(turn):
            return events
        message = turn.message
        # After words of self-harm, a goodbye is no small talk.
        is_courtesy = turn.intent in _COURTESIES and not turn.memory.last.is_only_crisis
        is_small_talk = is_courtesy or wording.only_asks_for_person(message)
        if not is_small_talk and (events := respond_after_alarm(turn)):
            return events
        context = Context(patient=turn.memory.patient)
        is_question = message.language.questions.question.search(message.sentence.text)
        is_follow_up = is_question or wording.is_detail(message)
        if is_follow_up and turn.intent not in _COURTESIES:
            if events := respond_about_photo(turn):
                return events
            context = turn.memory.context()
        replies = Conversation(turn.answerer).replies(message, context)
        if events := note_patient(turn, replies):
            return events
        if not _knowledge_wins(turn, replies):
            return [ActionReverted()]
        remind_of_alarm(turn)
        return say_replies_or_alarm(turn, replies)

    def fail(self, dispatcher: CollectingDispatcher) -> Events:
        """Leave the turn to the rules, since a greeting needs no knowledge base."""
        return [ActionReverted()]
