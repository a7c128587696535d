"""Reads who a text is about: their age, weight, pregnancy and nursing."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from .language import Language, Person
from .quantities import AGE, DAYS_A_YEAR, Quantity

ADULT_DAYS = 18 * DAYS_A_YEAR
NEWBORN_DAYS = 30
SELF = "self"
CHILD = "child"
# Past this, "the baby is 40 months" is more likely a length of time than an age.
_OLDEST_IN_MONTHS_DAYS = 3 * DAYS_A_YEAR
_YOUNGEST_MOTHER_DAYS = 14 * DAYS_A_YEAR
_OLDEST_YEARS = 110
_LIGHTEST_ADULT_KG = 35
# How far before or after a quantity its cue may stand, in characters.
_CUE_REACH = 24
# The same, for a word such as "lost", which shows that a weight is not the patient's.
_REACH_BEFORE_WEIGHT = 8
_REACH_AFTER_WEIGHT = 4

Stretch = tuple[int, int]
# A person, and where a text names them.
Naming = tuple[Person, Stretch]


@dataclass(frozen=True)
class Patient:
    """What is known of the patient. Their age lies from `youngest` up to `oldest`, in days.

    `person` tells patients apart: `self`, `child`, or a relative. `words` is how they were named.
    """

    person: str = ""
    words: str = ""
    youngest: float = 0.0
    oldest: float = math.inf
    has_exact_age: bool = False
    weight: float | None = None
    pregnant: bool = False
    nursing: bool = False

    @property
    def is_known(self) -> bool:
        """Whether anything is known."""
        return self != Patient()

    @property
    def has_age(self) -> bool:
        """Whether anything is known of their age."""
        return self.youngest > 0 or self.oldest < math.inf

    @property
    def is_child(self) -> bool:
        """Whether they are known to be under age."""
        return self.oldest <= ADULT_DAYS

    @property
    def group(self) -> str:
        """`newborn`, `infant`, `child`, `pregnant` or `nursing`, which need advice of their own."""
        if self.pregnant or self.nursing:
            return "pregnant" if self.pregnant else "nursing"
        if self.oldest <= NEWBORN_DAYS:
            return "newborn"
        if self.oldest <= DAYS_A_YEAR:
            return "infant"
        return "child" if self.is_child else ""

    def to_json(self) -> dict[str, Any]:
        """Return what is known, which leaves out the infinity that JSON cannot hold."""
        unknown = vars(Patient())
        return {name: value for name, value in vars(self).items() if value != unknown[name]}

    def is_another_than(self, earlier: Patient) -> bool:
        """Tell whether this cannot be the patient who was named earlier."""
        if self.person and earlier.person and self.person != earlier.person:
            return True
        return self.youngest >= earlier.oldest or earlier.youngest >= self.oldest

    def after(self, earlier: Patient) -> Patient:
        """Return this patient with what earlier turns said, unless they were about another."""
        if not self.is_known:
            return earlier
        if self.is_another_than(earlier):
            return self
        return Patient(
            person=self.person or earlier.person,
            words=self.words if self._says_more_than(earlier) else earlier.words,
            youngest=max(self.youngest, earlier.youngest),
            oldest=min(self.oldest, earlier.oldest),
            has_exact_age=self.has_exact_age or earlier.has_exact_age,
            weight=self.weight or earlier.weight,
            pregnant=self.pregnant or (earlier.pregnant and not self.nursing),
            nursing=self.nursing or earlier.nursing,
        )

    def _says_more_than(self, earlier: Patient) -> bool:
        return self.has_exact_age or self.pregnant or self.nursing or not earlier.words


@dataclass(frozen=True)
class PatientMention:
    """The patient of one text, the other people in it, and the stretches that describe them."""

    patient: Patient
    others: list[Patient]
    stretches: list[Stretch]
    ages: list[Stretch]
    # Where somebody is said not to be the patient.
    set_aside: list[Stretch]


def _is_age(text: str, quantity: Quantity, language: Language) -> bool:
    """Tell 宝宝8个月 and "my son is 5" from 咳嗽8个月."""
    if quantity.dimension == AGE:
        return not language.patients.past_age.match(text, quantity.end)
    before = text[max(0, quantity.start - _CUE_REACH) : quantity.start]
    if not quantity.dimension:
        return bool(language.patients.before_years.search(before)) and quantity.low < _OLDEST_YEARS
    if quantity.dimension != "time" or not 1 <= quantity.step < DAYS_A_YEAR:
        return False
    if quantity.low > _OLDEST_IN_MONTHS_DAYS:
        return False
    if language.patients.after_age.match(text, quantity.end):
        return True
    if language.patients.not_after_age.match(text, quantity.end):
        return False
    return bool(language.patients.before_age.search(before))


def age_span(quantity: Quantity) -> tuple[float, float]:
    """Return the days from which, and up to which, an age holds. A bare number is in years.

    A five-year-old may be a day short of six, but "under five" ends at five.
    """
    scale = 1.0 if quantity.dimension else DAYS_A_YEAR
    low = quantity.low * scale
    high = quantity.high * scale
    step = quantity.step * scale
    if not quantity.is_limit:
        # Rounded first, or 4.9999… years would count as four.
        whole_steps = math.floor(round(high / step, 3))
        high = (whole_steps + 1) * step
    return low, high


def ages_in(text: str, quantities: Sequence[Quantity], language: Language) -> list[Quantity]:
    """Return the ages among a text's quantities, each as the span of days that it stands for."""
    ages = []
    for quantity in quantities:
        if _is_age(text, quantity, language):
            low, high = age_span(quantity)
            ages.append(replace(quantity, low=low, high=high, dimension=AGE))
    return ages


def _weight(text: str, quantities: Sequence[Quantity], language: Language) -> Quantity | None:
    for quantity in quantities:
        start = max(0, quantity.start - _REACH_BEFORE_WEIGHT)
        around = text[start : quantity.end + _REACH_AFTER_WEIGHT]
        if quantity.dimension == "weight" and not language.patients.not_weight.search(around):
            return quantity
    return None


def _people(text: str, language: Language) -> list[Naming]:
    """Return the people who may be the patient, in order. Those who only advise are left out."""
    found: list[Naming] = []
    for person in language.patients.people:
        for match in person.pattern.finditer(text):
            if not language.patients.bystander.match(text, match.end()):
                found.append((person, match.span()))
    return sorted(found, key=_leftmost_then_longest)


def _leftmost_then_longest(naming: Naming) -> tuple[int, int]:
    _, (start, end) = naming
    return start, -end


def _set_aside(people: Sequence[Naming], text: str, language: Language) -> dict[Naming, Stretch]:
    """Return those who are said not to be the patient, with the words that say so."""
    words = language.patients
    # Somebody who is well again stays the patient, unless the writer takes their place.
    is_writers_turn = words.writer_is_patient.search(text)
    found = {}
    for person, (start, end) in people:
        recovery = words.recovered.match(text, end)
        if denial := words.before_ruled_out.search(text, max(0, start - _CUE_REACH), start):
            found[person, (start, end)] = (denial.start(), end)
        elif recovery and is_writers_turn and person.name != SELF:
            found[person, (start, end)] = (start, recovery.end())
    return found


def _likeliest(people: Sequence[Naming], text: str, language: Language) -> list[Naming]:
    """Return the namings of the patient. "I" is mostly just the writer, so others come first."""
    words = language.patients
    themselves = [(person, span) for person, span in people if person.name == SELF]
    if words.writer_is_patient.search(text):
        writer = next(person for person in words.people if person.name == SELF)
        return themselves or [(writer, (0, 0))]
    return [naming for naming in people if naming not in themselves] or themselves


def _as_patient(naming: Naming, text: str) -> Patient:
    person, (start, end) = naming
    return Patient(person.name, text[start:end], person.youngest, person.oldest)


def _condition(text: str, language: Language) -> tuple[Stretch | None, Stretch | None]:
    """Return where the text says that the patient is pregnant, and where that she is nursing."""
    words = language.patients
    pregnant = None if words.not_pregnant.search(text) else words.pregnant.search(text)
    nursing = words.nursing.search(text)
    return pregnant.span() if pregnant else None, nursing.span() if nursing else None


def read_patient(text: str, quantities: Sequence[Quantity], language: Language) -> PatientMention:
    """Read the patient of a normalised text, whose quantities are given."""
    everybody = _people(text, language)
    set_aside = _set_aside(everybody, text, language)
    people = [naming for naming in everybody if naming not in set_aside]
    ages = ages_in(text, quantities, language)
    weight = _weight(text, quantities, language)
    pregnant, nursing = _condition(text, language)
    age_stretches = [(age.start, age.end) for age in ages]
    stretches = [span for _, span in people] + age_stretches
    stretches += filter(None, (pregnant, nursing))
    if weight:
        stretches.append((weight.start, weight.end))

    candidates = people
    if pregnant or nursing:
        # Her baby is named, and is not the patient.
        candidates = [(person, span) for person, span in people if person.name != CHILD]
    chosen = _likeliest(candidates, text, language)
    names_child = any(person.name == CHILD for person, _ in everybody)
    is_about_child = any(person.name == CHILD for person, _ in chosen)
    if pregnant or nursing or (names_child and chosen and not is_about_child):
        # A small age or weight is then the child's, and not the patient's.
        ages = [age for age in ages if age.low >= _YOUNGEST_MOTHER_DAYS]
        if weight and weight.low < _LIGHTEST_ADULT_KG:
            weight = None
    patient = _merged(chosen, text, weight.low if weight else None)
    if ages:
        patient = _with_age(patient, ages, text, language)
    if condition := pregnant or nursing:
        patient = replace(
            patient,
            words=text[condition[0] : condition[1]],
            youngest=patient.youngest if ages else max(patient.youngest, ADULT_DAYS),
            pregnant=bool(pregnant),
            nursing=bool(nursing),
        )
    others = _others(people, patient, text)
    return PatientMention(patient, others, stretches, age_stretches, list(set_aside.values()))


def _merged(namings: Sequence[Naming], text: str, weight: float | None) -> Patient:
    """Join the namings that can be one person. 孩子上小学 narrows 孩子."""
    patient = Patient(weight=weight)
    for naming in namings:
        named = _as_patient(naming, text)
        if named.is_another_than(patient):
            continue
        if named.oldest - named.youngest < patient.oldest - patient.youngest:
            # The narrower naming gives the words.
            patient = replace(patient, words="")
        patient = named.after(patient)
    return patient


def _others(people: Sequence[Naming], patient: Patient, text: str) -> list[Patient]:
    """Return the people who are not the patient."""
    is_mother = patient.pregnant or patient.nursing
    others = []
    for naming in people:
        other = _as_patient(naming, text)
        # A son of forty is one person, though his age is not a child's.
        if other.is_another_than(patient) and (other.person != patient.person or is_mother):
            others.append(other)
    return others


def _with_age(patient: Patient, ages: Sequence[Quantity], text: str, language: Language) -> Patient:
    """A stated age outranks what a word suggests: a son may be forty."""
    fitting = [age for age in ages if age.low < patient.oldest and patient.youngest < age.high]
    age = (fitting or ages)[0]
    person = patient.person
    if not person and age.high <= ADULT_DAYS:
        person = CHILD
    words = language.word_separator.join(filter(None, (text[age.start : age.end], patient.words)))
    return replace(
        patient, person=person, words=words, youngest=age.low, oldest=age.high, has_exact_age=True
    )
