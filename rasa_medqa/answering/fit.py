"""Tells whether an entry was written for the patient."""

from __future__ import annotations

from enum import IntEnum

from rasa_medqa.knowledge.audience import ADULT, ANYONE, Audience
from rasa_medqa.text.patients import ADULT_DAYS, CHILD, SELF, Patient
from rasa_medqa.text.quantities import DAYS_A_YEAR

from .question import CONDITION_TYPES, Question
from .stored_question import StoredQuestion

_MEDICAL_TYPES = (*CONDITION_TYPES, "drug")
_OLDEST_MOTHER_DAYS = 55 * DAYS_A_YEAR
_NEVER_MOTHERS = ("father", "elder")


class Fit(IntEnum):
    """How well an entry's audience suits the patient, from worst to best."""

    # Written for somebody else.
    OTHER = 0
    # Written for a group that the patient may or may not belong to.
    UNKNOWN = 1
    # General medical advice, and the patient is a child, pregnant or nursing.
    NOT_WRITTEN_FOR = 2
    # General, and nothing speaks against it.
    GENERAL = 3
    # Written for the patient's own group.
    OWN = 4


def _mother_fit(audience: Audience, patient: Patient) -> Fit:
    if (audience.pregnant and patient.pregnant) or (audience.nursing and patient.nursing):
        return Fit.OWN
    # Mothers say 宝宝 of an unborn child too, so only a stated age rules them out.
    if audience.pregnant and patient.is_child and patient.has_exact_age:
        return Fit.OTHER
    if patient.youngest >= _OLDEST_MOTHER_DAYS or patient.person in _NEVER_MOTHERS:
        return Fit.OTHER
    return Fit.UNKNOWN


def _audience_fit(audience: Audience, patient: Patient) -> Fit:
    if audience == ANYONE:
        return Fit.GENERAL
    if audience.pregnant or audience.nursing:
        return _mother_fit(audience, patient)
    if patient.oldest <= audience.youngest or audience.oldest <= patient.youngest:
        return Fit.OTHER
    if audience == ADULT and (patient.pregnant or patient.nursing):
        return Fit.NOT_WRITTEN_FOR
    if audience == ADULT:
        return Fit.OWN if patient.youngest >= ADULT_DAYS or patient.person == SELF else Fit.GENERAL
    if audience.youngest <= patient.youngest and patient.oldest <= audience.oldest:
        return Fit.OWN
    return Fit.UNKNOWN


def _is_written_for(stored: StoredQuestion, patient: Patient) -> bool:
    return any(_audience_fit(audience, patient) == Fit.OWN for audience in stored.audiences)


def is_medical(stored: StoredQuestion) -> bool:
    """Tell advice on a condition or a medicine from opening hours and the like."""
    return stored.question.has_subject(_MEDICAL_TYPES)


def fit_of(question: Question, stored: StoredQuestion) -> Fit:
    """Return how an entry suits the patient of a question."""
    patient = question.patient
    if not stored.audiences:
        return Fit.NOT_WRITTEN_FOR if patient.group and is_medical(stored) else Fit.GENERAL
    fit = max(_audience_fit(audience, patient) for audience in stored.audiences)
    # A message that names two people may be about the other one.
    others = [other for other in question.others if other.person != SELF]
    if fit == Fit.OTHER and any(_is_written_for(stored, other) for other in others):
        return Fit.UNKNOWN
    return fit


def patient_implied_by(stored: StoredQuestion) -> Patient:
    """Return who is likely to pick an entry: a child, a mother, or nobody in particular."""
    if len(stored.audiences) != 1:
        return Patient()
    [audience] = stored.audiences
    if audience.pregnant or audience.nursing:
        return Patient(youngest=ADULT_DAYS, pregnant=audience.pregnant, nursing=audience.nursing)
    if audience.oldest <= ADULT_DAYS:
        return Patient(CHILD, youngest=audience.youngest, oldest=audience.oldest)
    return Patient(youngest=ADULT_DAYS) if audience == ADULT else Patient()
