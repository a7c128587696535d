"""A message, analysed once. Follow-ups merge two of these, and parse nothing again."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.language import Language
from rasa_medqa.text.negation import denials
from rasa_medqa.text.normalise import normalise, verbatim_form
from rasa_medqa.text.patients import Patient, read_patient
from rasa_medqa.text.quantities import AGE, Quantity, read_quantities
from rasa_medqa.text.sentence import Sentence, Span, Token

from .shared_words import Words

CONDITION_TYPES = ("disease", "symptom")
SUBJECT_TYPES = (*CONDITION_TYPES, "drug", "test", "treatment", "food", "term")
# The part of speech of the tokens that describe the patient.
PATIENT_TAG = "patient"


@dataclass(frozen=True)
class Question:
    """What `analyse` has read from a message, or from an entry's question."""

    # What was typed.
    text: str
    # What is searched for. It leaves out what is denied, and holds what earlier turns add.
    sentence: Sentence
    # The standard names of the terms that are denied.
    denied: frozenset[str] = frozenset()
    quantities: tuple[Quantity, ...] = ()
    patient: Patient = field(default_factory=Patient)
    # The people named beside the patient.
    others: tuple[Patient, ...] = ()
    # Something about the patient comes from earlier turns, and not from `text`.
    has_earlier_patient: bool = False

    @property
    def language(self) -> Language:
        """The language that it was read in."""
        return self.sentence.language

    @cached_property
    def verbatim(self) -> str:
        """The typed text, without what cannot change its meaning."""
        return verbatim_form(self.text)

    @cached_property
    def words(self) -> Words:
        """Its words, for comparing with another text's."""
        return Words(self.sentence)

    @cached_property
    def subjects(self) -> dict[str, str]:
        """The type of each disease, drug or other subject, by its standard name."""
        tokens = self.sentence.tokens
        return {token.term: token.term_type for token in tokens if token.term_type in SUBJECT_TYPES}

    @cached_property
    def aspects(self) -> frozenset[str]:
        """What is asked about the subject, such as `diet`."""
        cues = self.language.questions.aspects
        return frozenset(name for name, cue in cues.items() if cue.search(self.sentence.text))

    @property
    def is_about_medicine(self) -> bool:
        """Whether it names a drug, or asks which one to take."""
        return self.has_subject(["drug"]) or "medicine" in self.aspects

    def has_subject(self, types: Iterable[str]) -> bool:
        """Tell whether it names a subject of one of these types."""
        return not set(self.subjects.values()).isdisjoint(types)

    def with_tokens(self, tokens: Iterable[Token]) -> Question:
        """Return the same question, searched for in other words."""
        return replace(self, sentence=self.sentence.rebuilt(tokens))

    def for_patient(self, patient: Patient, *, named: bool) -> Question:
        """Return the question as asked for this patient. If `named`, its words say so too."""
        is_added = self.has_earlier_patient or patient != self.patient
        question = replace(self, patient=patient, has_earlier_patient=is_added)
        if not named:
            return question
        tokens = [token for token in self.sentence.tokens if token.pos != PATIENT_TAG]
        if name := self.language.patients.group_names.get(patient.group):
            tokens.insert(0, Token(name, 0, 0, PATIENT_TAG))
        return question.with_tokens(tokens)

    def to_json(self) -> list[list[str]]:
        """Return its words, for a slot."""
        return [
            [token.text, token.pos, token.term, token.term_type] for token in self.sentence.tokens
        ]

    @classmethod
    def from_json(cls, text: str, words: Iterable[list[str]], language: Language) -> Question:
        """Rebuild a question from what `to_json` returned."""
        tokens = [Token(word, 0, 0, *rest) for word, *rest in words]
        return cls(text, Sentence("", (), language).rebuilt(tokens))


def _overlaps(token: Token | Quantity, stretches: Iterable[tuple[int, int]]) -> bool:
    return any(start < token.end and token.start < end for start, end in stretches)


def _with_patient_tag(token: Token, stretches: Iterable[tuple[int, int]]) -> Token:
    """Tag a token that lies where the patient is described, unless it is a subject."""
    if token.term_type not in SUBJECT_TYPES and _overlaps(token, stretches):
        return replace(token, pos=PATIENT_TAG)
    return token


def analyse(tokenizer: Tokenizer, text: str) -> Question:
    """Read a message's terms, denials, quantities and patient."""
    sentence = tokenizer(text)
    language = tokenizer.language
    quantities = read_quantities(sentence.text, language)
    mention = read_patient(sentence.text, quantities, language)
    tokens = [_with_patient_tag(token, mention.stretches) for token in sentence.tokens]
    sentence = replace(sentence, tokens=tuple(tokens))

    terms = {
        Span(token.start, token.end, token.term_type): token.term for token in tokens if token.term
    }
    denied = denials(sentence.text, terms, language)
    kept = [token for token in tokens if not _overlaps(token, denied.values())]
    # A denial with no other subject beside it is the subject: 还没得糖尿病，怎么预防.
    if not any(token.term_type in SUBJECT_TYPES for token in kept):
        kept = tokens
        denied = {}
    dismissed = [found.span() for found in language.questions.dismissal.finditer(sentence.text)]
    set_aside = [*mention.set_aside, *dismissed]
    kept = [token for token in kept if not _overlaps(token, set_aside)] or kept
    if len(kept) < len(tokens):
        sentence = sentence.rebuilt(kept)
    # Ages are compared as audiences.
    measures = [
        quantity
        for quantity in quantities
        if quantity.dimension != AGE and not _overlaps(quantity, mention.ages)
    ]
    return Question(
        text=text,
        sentence=sentence,
        denied=frozenset(terms[span] for span in denied),
        quantities=tuple(measures),
        patient=mention.patient,
        others=tuple(mention.others),
    )


def subject_token(name: str, kind: str) -> Token:
    """Return a token for a subject that an earlier turn or a photo has named."""
    return Token(normalise(name), 0, 0, "n", name, kind)
