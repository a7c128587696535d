"""What may be said after an alarm. Everyday advice must not pass for what to do in an emergency."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rasa_medqa.answering.answerer import MOST_SUGGESTIONS, Answerer, Result
from rasa_medqa.answering.candidate import Candidate
from rasa_medqa.answering.question import CONDITION_TYPES, Question, analyse
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.text.doses import read_doses
from rasa_medqa.text.language import Language
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.patients import SELF, Patient
from rasa_medqa.text.quantities import read_quantities

from .followups import for_patient, joined
from .wording import is_detail, subject_words

# In a message that raised an alarm, so much medicine is an overdose.
_TOO_MANY_TABLETS = 5
_TOO_MANY_PACKS = 0.5
# An answer that sends its reader to help within so many characters is about an emergency.
_OPENING_CHARACTERS = 60
# First aid is given only if the alarm alone finds the same entry with this confidence.
_SUITS_THE_ALARM = 0.1
# It is offered if its confidences, with the follow-up and without it, add up to this.
_WORTH_OFFERING = 0.35
# An entry this sure, on what the message alone asks, shows that the patient has moved on.
_SURELY_ANOTHER_SUBJECT = 0.85
# This is enough where the patient says that they have.
_PLAUSIBLY_ANOTHER_SUBJECT = 0.3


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


def _moves_on(message: Question) -> bool:
    return bool(message.language.dialogue.moving_on.search(message.sentence.text))


def _is_about_somebody_else(patient: Patient, in_danger: Patient) -> bool:
    """Tell a question about a child from an emergency of a grandparent, by their ages."""
    # "I" is whoever helps, and a wife's emergency may be her baby's too.
    if patient.person == SELF or in_danger.pregnant or in_danger.person == "partner":
        return False
    return patient.youngest >= in_danger.oldest or in_danger.youngest >= patient.oldest


def continues_emergency(message: Question, alarm: Question) -> bool:
    """Tell whether a message may be about the emergency, however everyday it sounds alone.

    After a stroke, "what helps her headache?" and "may he take aspirin?" are about the stroke.
    """
    # After an alarm about a medicine, the answer could be its usual dose.
    if message.is_about_medicine and (alarm.is_about_medicine or is_overdose(alarm)):
        return True
    if _moves_on(message):
        return False
    words = message.language.dialogue
    text = normalise(message.text)
    if words.same_emergency.search(text):
        return True
    if _is_about_somebody_else(message.patient, alarm.patient):
        return False
    return bool(words.acute_sign.search(text)) or message.is_about_medicine


def changes_subject(message: Question, alarm: Question, answerer: Answerer) -> bool:
    """Tell whether a message asks something that the alarm's own message did not."""
    if is_detail(message) or not subject_words(message):
        return False
    language = message.language
    new_types = {kind for name, kind in message.subjects.items() if name not in alarm.subjects}
    is_question = language.questions.question.search(message.sentence.text)
    if is_question and not new_types.isdisjoint(CONDITION_TYPES):
        return True
    alone = answerer.answer(for_patient(message, message.patient))
    if not alone.candidates:
        return False
    best = alone.candidates[0]
    if _moves_on(message):
        return bool(is_question) or best.confidence >= _PLAUSIBLY_ANOTHER_SUBJECT
    if alone.decision != "answer" or best.confidence < _SURELY_ANOTHER_SUBJECT:
        return False
    if is_first_aid(best.entry, language) and not message.subjects:
        return False
    return best.stored.question.subjects.keys() <= message.subjects.keys()


def _is_safe_first_aid(candidate: Candidate, answerer: Answerer) -> bool:
    entry = candidate.entry
    return is_first_aid(entry, answerer.tokenizer.language) and not is_on_medicine(entry, answerer)


def _best(result: Result) -> Entry:
    return result.candidates[0].entry


def _gives_first_aid(result: Result, answerer: Answerer) -> bool:
    return result.decision == "answer" and _is_safe_first_aid(result.candidates[0], answerer)


def _worth_offering(results: Sequence[Result], answerer: Answerer) -> list[Candidate]:
    """Return the first aid that several readings of one emergency find, the likeliest first."""
    totals: dict[str, float] = defaultdict(float)
    found = {}
    for result in results:
        for candidate in result.candidates:
            if _is_safe_first_aid(candidate, answerer):
                totals[candidate.entry.id] += candidate.confidence
                found[candidate.entry.id] = candidate
    likely = [entry_id for entry_id, total in totals.items() if total >= _WORTH_OFFERING]
    likely.sort(key=totals.__getitem__, reverse=True)
    return [found[entry_id] for entry_id in likely[:MOST_SUGGESTIONS]]


def first_aid_for(
    message: Question, alarm: Question, patient: Patient, answerer: Answerer
) -> Result | None:
    """Return the first aid to give or to offer for a follow-up, if any entry has it."""
    words = alarm.language.dialogue
    if is_overdose(alarm):
        # The medicine's name would find the entry on how to take it.
        alarm = analyse(answerer.tokenizer, words.overdose)
    together = answerer.answer(joined(alarm, message, patient))
    plain_question = analyse(answerer.tokenizer, words.asks_for_first_aid)
    for_alarm = answerer.answer(joined(alarm, plain_question, patient))
    # A further symptom has its own entries, which may not suit this emergency.
    suited = [found.entry for found in for_alarm.candidates if found.confidence >= _SUITS_THE_ALARM]
    if _gives_first_aid(together, answerer) and _best(together) in suited:
        return together
    # Such as what to do until the ambulance comes, or how to use a defibrillator.
    alone = answerer.answer(for_patient(message, patient))
    if not _gives_first_aid(alone, answerer):
        offers = _worth_offering([for_alarm, together], answerer)
    elif _gives_first_aid(for_alarm, answerer) and _best(for_alarm) != _best(alone):
        offers = [for_alarm.candidates[0], alone.candidates[0]]
    else:
        return alone
    if not offers:
        return None
    return replace(together, decision="suggest", suggestions=offers, depends_on_patient=False)


def with_offers_of(first: Result | None, second: Result | None) -> Result | None:
    """Offer the first aid that two readings of an emergency have found."""
    results = [result for result in (first, second) if result]
    offers: dict[str, Candidate] = {}
    for result in results:
        shown = result.candidates[:1] if result.decision == "answer" else result.suggestions
        for candidate in shown:
            offers.setdefault(candidate.entry.id, candidate)
    if not offers:
        return None
    suggestions = list(offers.values())[:MOST_SUGGESTIONS]
    return replace(results[0], decision="suggest", suggestions=suggestions)
