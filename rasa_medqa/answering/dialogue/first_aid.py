"""What may be said after an alarm. Everyday advice must not pass for what to do in an emergency."""

from __future__ import annotations

from dataclasses import replace

from rasa_medqa.answering.answerer import MOST_SUGGESTIONS, Answerer, Result
from rasa_medqa.answering.question import CONDITION_TYPES, Question, analyse
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.text.doses import read_doses
from rasa_medqa.text.language import Language
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.patients import Patient
from rasa_medqa.text.quantities import read_quantities

from .followups import for_patient, joined
from .wording import is_detail, subject_words

# In a message that raised an alarm, so much medicine is an overdose.
_TOO_MANY_TABLETS = 5
_TOO_MANY_PACKS = 0.5
# An answer that sends its reader to help within so many characters is about an emergency.
_OPENING_CHARACTERS = 60
# The least confidence at which an entry on first aid is offered.
_WORTH_OFFERING = 0.05
# An entry this sure, on what the message alone asks, shows that the patient has moved on.
_SURELY_ANOTHER_SUBJECT = 0.85


def is_first_aid(entry: Entry, language: Language) -> bool:
    """Tell whether an entry is about what to do in an emergency."""
    opening = " ".join([*entry.wordings, entry.answer[:_OPENING_CHARACTERS]])
    return bool(language.dialogue.first_aid.search(normalise(opening)))


def is_on_medicine(entry: Entry, answerer: Answerer) -> bool:
    """Tell whether an entry may say which medicine to take, or how much."""
    question = answerer.read_entry(entry).question
    # First aid for swallowed pills speaks of medicine, but recommends none unless it names one.
    if is_first_aid(entry, question.language):
        return question.has_subject(["drug"])
    return question.is_about_medicine


def is_overdose(alarm: Question) -> bool:
    """Tell whether a message that raised an alarm says that too much has been taken."""
    text = normalise(alarm.text)
    language = alarm.language
    quantities = read_quantities(text, language)
    # Elsewhere half a bottle may be a course of treatment, but not in an alarm.
    packs = [quantity.low for quantity in quantities if quantity.dimension == "packs"]
    has_packs = any(count >= _TOO_MANY_PACKS for count in packs)
    if has_packs and language.measurements.medicine.search(text):
        return True
    doses = read_doses(text, quantities, language)
    return any(dose.measure == "tablets" and dose.value >= _TOO_MANY_TABLETS for dose in doses)


def changes_subject(message: Question, alarm: Question, answerer: Answerer) -> bool:
    """Tell whether a message has left the alarm behind."""
    language = message.language
    # An overdose cannot be taken back, since the next answer would be the usual dose.
    if language.dialogue.retraction.match(message.sentence.text) and not is_overdose(alarm):
        return True
    # In an emergency, "may he take aspirin?" and "he is ten months old" are about the emergency.
    if message.is_about_medicine or is_detail(message) or not subject_words(message):
        return False
    new_types = {kind for name, kind in message.subjects.items() if name not in alarm.subjects}
    is_question = language.questions.question.search(message.sentence.text)
    if is_question and not new_types.isdisjoint(CONDITION_TYPES):
        return True
    alone = answerer.answer(for_patient(message, message.patient))
    if alone.decision != "answer" or alone.confidence < _SURELY_ANOTHER_SUBJECT:
        return False
    best = alone.candidates[0]
    if is_first_aid(best.entry, language) and not message.subjects:
        return False
    return best.stored.question.subjects.keys() <= message.subjects.keys()


def _only_first_aid(result: Result, answerer: Answerer) -> Result | None:
    fitting = [
        candidate
        for candidate in result.candidates
        if candidate.confidence >= _WORTH_OFFERING
        and is_first_aid(candidate.entry, result.question.language)
        and not is_on_medicine(candidate.entry, answerer)
    ]
    if not fitting:
        return None
    is_sure = result.decision == "answer" and fitting[0] is result.candidates[0]
    decision = result.decision if is_sure else "suggest"
    return replace(result, decision=decision, suggestions=fitting[:MOST_SUGGESTIONS])


def first_aid_for(
    message: Question, alarm: Question, patient: Patient, answerer: Answerer
) -> Result | None:
    """Return first aid for a follow-up read together with the alarm, or else read alone."""
    if is_overdose(alarm):
        # The medicine's name would find the entry on how to take it.
        alarm = analyse(answerer.tokenizer, alarm.language.dialogue.overdose)
    if own := _only_first_aid(answerer.answer(joined(alarm, message, patient)), answerer):
        return own
    # Such as what to do until the ambulance comes. That may not suit this emergency, so it is
    # given only when it is surely what was asked.
    general = _only_first_aid(answerer.answer(for_patient(message, patient)), answerer)
    return general if general and general.decision == "answer" else None
