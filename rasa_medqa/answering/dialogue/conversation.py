"""Answers each question of a message, in the light of what was said before."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rasa_medqa.answering.answerer import Answerer, Result
from rasa_medqa.answering.question import CONDITION_TYPES, Question, analyse, subject_token
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.text.patients import Patient
from rasa_medqa.text.questions import split_questions
from rasa_medqa.text.sentence import Token

from .followups import Context, for_patient, repeated, with_risk_factor, within_topic
from .wording import names_condition, subject_words

_MOST_QUESTIONS = 3
# A message with no more words of its own than this may still lean on the last one.
_MOST_OWN_WORDS = 4
# From this confidence, a message stands alone, and its best entry gives the topic.
_PLAUSIBLE = 0.3
# From this confidence, an answer stands alone even if the message does not name its subject.
_CERTAIN = 0.85


@dataclass(frozen=True)
class Reply:
    """One question's result, and the topic after it."""

    result: Result
    topic: str


def topic_of(entry: Entry, answerer: Answerer) -> str:
    """Return what follow-ups to an entry refer to."""
    return entry.topic or next(iter(answerer.read_entry(entry).question.subjects), "")


def topic_token(topic: str, answerer: Answerer) -> Token | None:
    """Return a topic as a word of a question."""
    term = answerer.tokenizer.lexicon.get(topic)
    if term:
        return subject_token(term.name, term.type)
    return subject_token(topic, "") if topic else None


def _adds_nothing(later: Result, earlier: Result) -> bool:
    """Tell whether a result only repeats an earlier one. Giving what was offered is no repeat."""
    if "abstain" in (later.decision, earlier.decision):
        return later.decision == earlier.decision
    is_better = later.decision == "answer" and earlier.decision != "answer"
    return later.candidates[0].entry.id == earlier.candidates[0].entry.id and not is_better


def _stands_alone(result: Result) -> bool:
    """Tell whether a message finds an entry by itself, on no subject that it leaves out."""
    if result.confidence < _PLAUSIBLE:
        return False
    stored = result.candidates[0].stored.question
    is_same_subject = not stored.subjects.keys().isdisjoint(result.question.subjects)
    if result.decision == "answer":
        return is_same_subject or not stored.subjects or result.confidence >= _CERTAIN
    return not stored.subjects and not result.question.subjects


def _share_of_own_words_in(result: Result, message: Question) -> float:
    """Return how many of a follow-up's own words the best entry uses, from 0 to 1."""
    words = subject_words(message)
    text = result.candidates[0].stored.text
    return sum(word.text in text for word in words) / len(words) if words else 1.0


def _is_off_subject(result: Result) -> bool:
    """Tell whether the best entry's question and topic name none of the question's subjects."""
    return bool(result.question.subjects) and not result.candidates[0].signals["on_subject"]


def _only_if_on_medicine(result: Result) -> Result:
    """Turn an answer into an offer unless it names the medicine that was asked about."""
    if result.decision != "answer":
        return result
    drugs = {name for name, kind in result.question.subjects.items() if kind == "drug"}
    is_on_medicine = not drugs.isdisjoint(result.candidates[0].stored.question.subjects)
    return result if is_on_medicine else replace(result, decision="suggest")


def _refers_back(message: Question) -> bool:
    return bool(message.language.dialogue.back_reference.search(message.sentence.text))


def _is_independent(message: Question, alone: Result, context: Context) -> bool:
    """Tell whether a message needs nothing from the turns before it."""
    if any(candidate.is_verbatim for candidate in alone.candidates):
        return True
    if context.is_open:
        return names_condition(message) and _stands_alone(alone)
    if names_condition(message):
        return True
    own_words = subject_words(message)
    if not own_words:
        return False
    is_long = len(own_words) > _MOST_OWN_WORDS
    return _stands_alone(alone) or (is_long and not _refers_back(message))


def _discount_topic_match(merged: Result, alone: Result, context: Context) -> Result:
    """Return the result of a message joined to the topic, unless the topic alone explains it.

    A topic finds its own entries again, whatever the new words ask. Such a result gives way to
    the message's own, and the entry that was just given is only offered.
    """
    message = alone.question
    share = _share_of_own_words_in(merged, message)
    is_repeat = merged.candidates[0].entry.id == context.answered
    if context.is_open or (_refers_back(message) and share == 1):
        return merged
    is_unrelated = not _refers_back(message) and not message.subjects and (is_repeat or share == 0)
    if is_unrelated and merged.decision != "answer":
        return alone
    if is_repeat and merged.decision == "answer":
        return replace(merged, decision="suggest")
    return merged


class Conversation:
    """Finds the reading of a message that the knowledge base answers best."""

    def __init__(self, answerer: Answerer) -> None:
        self._answerer = answerer

    def anticipate(self, text: str) -> None:
        """Begin the search that `replies` will start with, unless an earlier turn alters it."""
        tokenizer = self._answerer.tokenizer
        message = analyse(tokenizer, text[: tokenizer.language.longest_message])
        self._answerer.head_start.begin(for_patient(message, message.patient.after(Patient())))

    def replies(self, message: Question, context: Context) -> list[Reply]:
        """Return a reply for each distinct question in a message."""
        return [self._settled(reply) for reply in self._replies(message, context)]

    def _settled(self, reply: Reply) -> Reply:
        """Let the selector settle a suggestion. It is slow, so it sees only the winning reading."""
        result = self._answerer.settle(reply.result)
        if result.decision == reply.result.decision or result.decision != "answer":
            return replace(reply, result=result)
        return Reply(result, topic_of(result.candidates[0].entry, self._answerer) or reply.topic)

    def _replies(self, message: Question, context: Context) -> list[Reply]:
        """Reply to the message as a whole, unless its questions fare better one by one."""
        whole = self.reply(message, context)
        description, parts = split_questions(message.text, message.language)
        if len(parts) < 2 or any(found.is_verbatim for found in whole.result.candidates):
            return [whole]
        # Every part keeps the patient, wherever in the message they were named.
        context = replace(context, patient=whole.result.question.patient)
        replies = self._part_by_part(description, parts[:_MOST_QUESTIONS], context)
        answered = [reply for reply in replies if reply.result.decision == "answer"]
        topics = {reply.topic for reply in replies if names_condition(reply.result.question)}
        has_several_questions = len(answered) > 1 or len(topics) > 1
        only_a_part_is_answered = bool(answered) and whole.result.decision != "answer"
        if has_several_questions or only_a_part_is_answered:
            return replies
        return [whole]

    def _part_by_part(
        self, description: str, parts: Sequence[str], context: Context
    ) -> list[Reply]:
        """Reply to each part as a follow-up to the one before. The description joins the first."""
        first, *rest = parts
        replies: list[Reply] = []
        for text in (description + first, *rest):
            reply = self.reply(analyse(self._answerer.tokenizer, text), context)
            context = self.context_after(reply)
            if not any(_adds_nothing(reply.result, earlier.result) for earlier in replies):
                replies.append(reply)
        return replies

    def context_after(self, reply: Reply) -> Context:
        """Return what a reply leaves for the next question."""
        result = reply.result
        answered = result.candidates[0].entry.id if result.decision == "answer" else ""
        topic = topic_token(reply.topic, self._answerer)
        return Context(result.question, topic, result.question.patient, answered)

    def reply(self, message: Question, context: Context) -> Reply:
        """Answer one question."""
        patient = message.patient.after(context.patient)
        if again := repeated(message, context, patient):
            return self.with_topic(self._answerer.answer(again), context.topic)
        if at_risk := with_risk_factor(message, context, patient):
            result = _only_if_on_medicine(self._answerer.answer(at_risk))
            return self.with_topic(result, context.topic)
        alone = self._answerer.answer(for_patient(message, patient))
        if _is_independent(message, alone, context):
            return self.with_topic(alone, None)
        merged = self._best(within_topic(message, context, patient))
        if merged and not subject_words(message):
            return self.with_topic(merged, context.topic)
        # Alone, 要隔离几天 finds some disease's entry, but not one that the user has named.
        to_beat = alone.confidence if _stands_alone(alone) else min(alone.confidence, _PLAUSIBLE)
        if not merged or merged.confidence <= to_beat:
            return self.with_topic(alone, None if message.subjects else context.topic)
        return self.with_topic(_discount_topic_match(merged, alone, context), context.topic)

    def _best(self, readings: Sequence[Question]) -> Result | None:
        """Return the first answer on the subject, or else the best result, on it if possible."""
        results = []
        for reading in readings:
            result = self._answerer.answer(reading)
            if result.decision == "answer" and not _is_off_subject(result):
                return result
            results.append(result)
        plausible = [result for result in results if result.confidence >= _PLAUSIBLE]
        on_subject = [result for result in plausible if not _is_off_subject(result)]
        return max(on_subject or results, key=lambda result: result.confidence, default=None)

    def with_topic(self, result: Result, earlier: Token | None) -> Reply:
        """Return a result with the topic after it, which is `earlier` if it has none of its own."""
        subjects = result.question.subjects
        conditions = [name for name, kind in subjects.items() if kind in CONDITION_TYPES]
        earlier_topic = earlier.term if earlier else ""
        topic = next(iter(conditions or subjects), earlier_topic)
        # A disease or drug that the user named outranks a guess. A symptom may be an aside.
        is_open_to_guess = not topic or subjects.get(topic) == "symptom"
        if result.decision == "answer" or (is_open_to_guess and result.confidence >= _PLAUSIBLE):
            topic = topic_of(result.candidates[0].entry, self._answerer) or topic
        return Reply(result, topic)
