"""Merges a message with the question before it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rasa_medqa.answering.question import CONDITION_TYPES, PATIENT_TAG, SUBJECT_TYPES, Question
from rasa_medqa.text.patients import Patient
from rasa_medqa.text.sentence import Token

from .wording import content_tokens, is_detail, subject_words

# Of the last question's words, a follow-up carries this many, so that a chain cannot grow.
_MOST_CARRIED_WORDS = 12
_COMMA = Token(",", 0, 0, "x")


@dataclass(frozen=True)
class Context:
    """What earlier turns leave for the next one.

    `answered` is the id of the entry that was given last.
    `is_open` means that the last question still waits for its answer: it was a vague complaint.
    """

    question: Question | None = None
    topic: Token | None = None
    patient: Patient = field(default_factory=Patient)
    answered: str = ""
    is_open: bool = False


def for_patient(question: Question, patient: Patient, *, always: bool = False) -> Question:
    """Put the patient's group into the words of a medical question that does not name it."""
    language = question.language
    name = language.patients.group_names.get(patient.group, "")
    has_other_word = question.patient.group == patient.group and not question.patient.has_exact_age
    is_named = name in question.sentence.text or has_other_word
    is_medical = always or bool(question.subjects)
    return question.for_patient(patient, named=is_medical and not is_named)


def _prefixed(earlier: Sequence[Token], question: Question, patient: Patient) -> Question:
    """Return a question with words of an earlier turn before its own."""
    tokens = [token for token in earlier if token.pos != PATIENT_TAG]
    merged = question.with_tokens([*tokens, *question.sentence.tokens])
    return merged.for_patient(patient, named=True)


def _replaced_words(last: Question, question: Question) -> list[Token]:
    """Return the words of the last question whose place a new subject takes."""
    terms = [token for token in last.sentence.tokens if token.term_type in SUBJECT_TYPES]
    if question.has_subject(["food"]) and last.has_subject(CONDITION_TYPES):
        # After 痛风能吃豆腐吗, 啤酒呢 is still about gout.
        return [token for token in terms if token.term_type not in CONDITION_TYPES]
    return terms or subject_words(last)


def repeated(question: Question, context: Context, patient: Patient) -> Question | None:
    """Read 孕妇呢, 5岁 or 那高血压呢 as the last question, for that patient or on that subject."""
    last = context.question
    if not last:
        return None
    again = replace(last, text=question.text, quantities=question.quantities)
    if is_detail(question):
        return again.for_patient(patient, named=True)
    language = question.language
    subject = content_tokens(question)
    is_same_again = language.dialogue.same_again.fullmatch(question.sentence.text)
    if not is_same_again or not subject:
        return None
    asks_something_new = len(subject_words(question)) < len(subject)
    if asks_something_new:
        return None
    old_subject = _replaced_words(last, question)
    carried = [token for token in last.sentence.tokens if token not in old_subject]
    unknown_words = [token for token in subject_words(last.with_tokens(carried)) if not token.term]
    if len(unknown_words) > len(old_subject):
        carried = []
    return again.with_tokens([*subject, *carried]).for_patient(patient, named=True)


def with_risk_factor(question: Question, context: Context, patient: Patient) -> Question | None:
    """Read 我有胃溃疡, after a question on a medicine, as asking whether that is still safe."""
    words = question.language.dialogue
    earlier = context.question.sentence.tokens if context.question else ()
    drugs = [token for token in earlier if token.term_type == "drug"]
    states_condition = words.own_condition.fullmatch(question.sentence.text)
    if not drugs or not states_condition or not question.has_subject(["disease"]):
        return None
    tokens = [*question.sentence.tokens, _COMMA, *drugs, Token(words.may_take, 0, 0, "x")]
    return question.with_tokens(tokens).for_patient(patient, named=True)


def joined(earlier: Question, question: Question, patient: Patient) -> Question:
    """Return a message as the end of an earlier one that still waits for its answer."""
    return _prefixed([*earlier.sentence.tokens, _COMMA], question, patient)


def within_topic(question: Question, context: Context, patient: Patient) -> list[Question]:
    """Return the readings of a message that leans on the last one, the likelier first."""
    readings = []
    if context.question and context.is_open:
        readings.append(joined(context.question, question, patient))
    if context.topic:
        readings.append(_prefixed([context.topic], question, patient))
    if context.question and not context.is_open:
        words = subject_words(context.question)[:_MOST_CARRIED_WORDS]
        if words:
            readings.append(_prefixed(words, question, patient))
    distinct = {reading.sentence.text: reading for reading in readings}
    return list(distinct.values())
