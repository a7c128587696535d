"""All that the code must know about a language. `zh` and `en` fill it in.

Every pattern and function reads normalised text.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

Pattern = re.Pattern[str]


@dataclass(frozen=True, kw_only=True)
class Negation:
    """How a mention is denied. `text.negation` applies these."""

    # A denial never reaches past one of these.
    clause_break: Pattern
    # What stands just before a denied mention: "no", "never had".
    denied_before: Pattern
    # The same, for a later member of a list: "no fever, cough or".
    denied_list: Pattern
    # A denial that also covers a second mention with nothing between the two.
    denied_run: Pattern
    # A denial within the mention itself.
    denied_inside: Pattern
    # What follows a complaint that has ended: "is gone".
    denied_after: Pattern
    # What follows such an ending when the complaint has come back.
    relapse: Pattern
    # What turns such an ending into a question: "is gone?".
    asked_after: Pattern
    # What follows a mention that a comma joins to a denied list.
    list_goes_on: Pattern
    # What only looks like a denial.
    not_a_denial: Pattern
    # What follows a mention and undoes its denial: "never had pain like this".
    undone_after: Pattern
    # A denial, with the words that follow it as its first group.
    after_denial: Pattern
    # Mentions of getting better, whose denial means that the complaint goes on.
    relief: Pattern


@dataclass(frozen=True, kw_only=True)
class Numbers:
    """How quantities are written. `text.quantities` joins the strings into one pattern."""

    in_words: str
    # The least and the most that a number in words may mean, or None if it is no number.
    value_of: Callable[[str], tuple[float, float] | None]
    # What the words around a unit add to the whole number, given the filler, unit and rest.
    fraction_of: Callable[[str, str, str], float]
    # The numbers that count even without a unit, which "one" and "a" do not.
    stands_alone: Pattern
    # Phrases that begin like a quantity and are none.
    idioms: Pattern
    # Each unit's dimension, and its size in that dimension's base unit.
    units: Mapping[str, tuple[str, float]]
    # What may stand between a number and its unit, and what may follow the unit.
    filler: str
    rest: str
    range_joint: str
    at_least_before: str
    at_most_before: str
    at_least_after: str
    at_most_after: str


@dataclass(frozen=True)
class Person:
    """A way to name a patient, with the ages in days that it suggests."""

    name: str
    pattern: Pattern
    youngest: float
    oldest: float


@dataclass(frozen=True, kw_only=True)
class Patients:
    """How a patient is described. `text.patients` applies these."""

    people: Sequence[Person]
    # What follows a person who only advises or helps.
    bystander: Pattern
    # What stands before a person who is said not to be the patient.
    before_ruled_out: Pattern
    # What follows a person who is well again.
    recovered: Pattern
    # How the writer says that it is about them, whoever else is named.
    writer_is_patient: Pattern
    # What makes a length of time an age, standing before it or after it, and what forbids that.
    before_age: Pattern
    after_age: Pattern
    not_after_age: Pattern
    # What makes a bare number an age in years.
    before_years: Pattern
    # What follows an age that the patient once had.
    past_age: Pattern
    # Words near a weight that is not the patient's.
    not_weight: Pattern
    pregnant: Pattern
    not_pregnant: Pattern
    nursing: Pattern
    # The usual word for each of `Patient.group`.
    group_names: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Questions:
    """How questions are put, and what they ask."""

    sentence: Pattern
    # A sign that a sentence asks something.
    question: Pattern
    # Where a second question starts without punctuation.
    question_joint: Pattern
    # A clause that says what is not being asked: "don't tell me about prevention,".
    dismissal: Pattern
    # Words that open a question and change nothing.
    openers: Sequence[str]
    # The cue for each thing that a question may ask about its subject, such as `diet`.
    aspects: Mapping[str, Pattern]
    # Sides that exclude each other. A pattern's group, if it has one, is what the side is said of.
    opposites: Sequence[Sequence[Pattern]]


@dataclass(frozen=True, kw_only=True)
class Dialogue:
    """How follow-ups, choices and complaints are worded."""

    # A word that points at the last turn: "it", "that".
    back_reference: Pattern
    # A whole message that repeats the last question: "what about children?"
    same_again: Pattern
    # What marks an entry as first aid, in a wording or at the start of its answer.
    first_aid: Pattern
    # What an entry on taking too much medicine is about.
    overdose: str
    # The plainest question for first aid.
    asks_for_first_aid: str
    # A whole message that only states a condition: "but I have an ulcer".
    own_condition: Pattern
    # What such a message asks about the medicine of the turn before.
    may_take: str
    # Makes a baby's age of a length of time, which stands for {}.
    as_age: str
    # A length of time that, said of a child, is their age: "only ten months".
    states_age: Pattern
    # Words that could be asked of any subject: "how is it treated".
    generic: Pattern
    # Words that say nothing of the complaint: "hello", "a bit".
    filler: Pattern
    # Words for being unwell, and for where, that name no symptom.
    vague: Pattern
    location: Pattern
    duration: Pattern
    # A duration of about two weeks or more.
    long_lasting: Pattern
    # A whole message that says "I don't know".
    unsure: Pattern
    # What turns a complaint into a question.
    what_to_do: str
    # A whole message that picks an offer. Its group is digits or in `ordinals`, where -1 is last.
    choice: Pattern
    ordinals: Mapping[str, int]
    # A whole message that rejects every offer.
    none_of_these: Pattern
    asks_for_person: Pattern
    # A whole message that calls off an alarm.
    no_emergency: Pattern
    # The plainest of those words, which count beside other clauses too.
    no_emergency_clause: Pattern
    # The question that ends a complaint: "what should I do".
    asks_for_help: Pattern
    # That a complaint is back, or worse.
    worsening: Pattern
    # After an alarm, words that call it false or turn to another subject: "false alarm".
    # "My mistake" is not among them, since it more often corrects a detail.
    moving_on: Pattern
    # After an alarm, words that go on from it: "he", "too", or a guess at the cause.
    same_emergency: Pattern
    # A symptom that may be part of an emergency, as a headache may and hair loss may not.
    acute_sign: Pattern


@dataclass(frozen=True, kw_only=True)
class Labels:
    """How medicine boxes are printed and asked about. `text.products` applies most of these."""

    # A name that ends in a dosage form, and that form alone: "extended-release tablets".
    product: Pattern
    dosage_form: Pattern
    # The part of a name that leaves the drug the same: "hydrochloride".
    salt: Pattern
    # A sign that a product is not swallowed.
    other_route: Pattern
    # A first line that belongs to the name below it: "children's".
    name_prefix: Pattern
    # What announces the name in small print.
    name_field: Pattern
    # What shares a line with a name: a strength, a count or a trade mark's sign.
    clutter: Pattern
    # Signs that a line is a sentence and no name, and that it warns of other medicines.
    prose: Pattern
    warning: Pattern
    # What only a package says.
    package_mark: Pattern
    # Words in a message that point at the photo, and questions that need no such word.
    pointer: Pattern
    how_to_take: Pattern
    # A sign that a message asks about taking another medicine as well.
    together: Pattern
    # A word for medicines in general.
    medicine: Pattern
    # The words for each way that a test may come out: high, low, positive, negative.
    results: Sequence[Pattern]


@dataclass(frozen=True, kw_only=True)
class RedFlags:
    """How the phrases of triage rules are matched."""

    # What must stand at both ends of a phrase, and what `*` stands for within one.
    flag_edge: str
    flag_gap: str
    # Signs that a phrase may not describe something that is happening now.
    not_now: Pattern


@dataclass(frozen=True, kw_only=True)
class Measurements:
    """How readings and doses are reported. `text.readings` and `text.doses` apply these."""

    # What each measure is called. `pressure` is a blood pressure of either kind.
    names: Mapping[str, Pattern]
    # All that may stand between a name and its value, and between a value and a later name.
    link: Pattern
    link_back: Pattern
    # What else a message that only reports a reading may say: whose it is, and "is that normal".
    beside_reading: Pattern
    # What shows that a number is no reading, standing before it or after it.
    not_before_value: Pattern
    not_after_value: Pattern
    # What follows a small number that counts things.
    after_count: Pattern
    # What joins the two numbers of a blood pressure, and what says that a reading has fallen.
    pressure_joint: Pattern
    fallen: Pattern
    fever: Pattern
    # Exercise, which explains a fast pulse.
    exertion: Pattern
    # Signs that a temperature is a body's, and that it is not.
    body_heat: Pattern
    other_heat: Pattern
    # A clause about somebody other than the baby whom the message names.
    not_the_baby: Pattern
    # What shows that a few days are an age, and not the length of an illness.
    birth: Pattern
    # Signs that a number is supposed or long past, and that the text is back in the present.
    unreal: Pattern
    present: Pattern

    # That something was swallowed, said before the amount or after it.
    taken: Pattern
    taken_after: Pattern
    # Where the list of what was swallowed ends.
    end_of_taken: Pattern
    at_once: Pattern
    # Signs that an amount is a total over days, and that it may be one.
    over_days: Pattern
    in_total: Pattern
    # Signs that a box or a bottle was used up in the usual way.
    used_up: Pattern
    medicine: Pattern
    # What is counted like tablets and harms nobody by the dozen: sweets, herbal pellets.
    not_medicine: Pattern
    # The units that count more than tablets.
    vague_count: Pattern
    insulin: Pattern
    injected: Pattern
    # That too much was injected, and that an amount is the excess itself.
    too_much: Pattern
    excess: Pattern
    # That one amount was taken in place of another, and what leads up to the right one.
    mistaken_dose: Pattern
    before_meant_dose: Pattern


@dataclass(frozen=True, kw_only=True)
class Paging:
    """For platforms that allow one reply to a message."""

    # What the user types for the next page.
    commands: Sequence[str]
    more: str
    still_working: str


@dataclass(frozen=True, kw_only=True)
class Documents:
    """How leaflets and package inserts are laid out. `knowledge.documents` applies these."""

    # The marks that open a heading, by the name of their series. Each may also open a list item.
    heading_marks: Mapping[str, Pattern]
    # The marks of lists, which open headings only where there are no others.
    item_marks: Mapping[str, Pattern]
    # The numbers with which a series starts again.
    first_number: Pattern
    # What opens a question and its answer: "Q:" and "A:".
    question_mark: Pattern
    answer_mark: Pattern
    # Headings that are known by their words, each with the ways in which patients ask for it.
    standard_headings: Mapping[Pattern, Sequence[str]]
    # A word that marks a line as a heading, though it also holds a word of warning.
    heading_word: Pattern
    # A heading that says nothing about the subject.
    empty_heading: Pattern
    # A heading whose text qualifies what stands above it.
    caution_heading: Pattern
    # A heading whose text answers no patient.
    unwanted_heading: Pattern
    # What a title has besides its subject.
    title_padding: Pattern
    organisation: Pattern
    # Where an insert names its drug, as the first group.
    drug_name: Pattern
    # The label of a document's number or date.
    control_label: Pattern
    # Whole lines that are no content: page numbers, good wishes.
    furniture: Pattern
    # The start of a slip for the patient to sign.
    receipt: Pattern
    caption: Pattern
    dose: Pattern
    warning: Pattern
    sentence_end: Pattern
    # In characters.
    longest_heading: int
    longest_section: int
    # What joins a title and a heading, and how the later parts of a section and a source are named.
    heading_joint: str
    continued: str
    page: str
    part: str
    picture: str


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Language:
    """There is one instance for each language, so they compare and hash by identity."""

    code: str
    # Whether spaces part the words.
    has_spaces: bool
    list_separator: str
    # In characters. An answer longer than a reply comes a passage at a time.
    longest_message: int
    longest_reply: int
    # What the small networks read at each step: a character, or a word.
    unit: Pattern
    # The lengths of the character runs by which spellings are compared.
    spelling_grams: tuple[int, int]

    is_written_in: Callable[[str], bool]
    word_edges: Callable[[str], list[int]]
    part_of_speech: Callable[[str], str]
    # A word's inverse document frequency in general text, scaled from 0 to 1.
    idf: Callable[[str], float]
    is_common: Callable[[str], bool]
    # The parts by which two texts are compared: characters, or stems.
    units: Callable[[str], list[str]]
    search_word: Callable[[str], str]
    search_grams: Callable[[list[str]], list[str]]
    # The search terms of a long text, found quickly and without the lexicon.
    passage_terms: Callable[[str], list[str]]

    negation: Negation
    numbers: Numbers
    patients: Patients
    questions: Questions
    dialogue: Dialogue
    labels: Labels
    red_flags: RedFlags
    measurements: Measurements
    paging: Paging
    documents: Documents

    @property
    def word_separator(self) -> str:
        """What joins two words."""
        return " " if self.has_spaces else ""
