"""Hard differences between a message and an entry, which forbid giving it as the answer."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from rasa_medqa.terms.contrasts import contrast
from rasa_medqa.terms.lexicon import Lexicon
from rasa_medqa.text.language import Pattern
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.quantities import Quantity

from .question import Question
from .stored_question import StoredQuestion

# The type of each subject, by its standard name.
Subjects = Mapping[str, str]
NUMBER = "number"
DIRECTION = "direction"
SUBJECT = "subject"
DENIED = "denied"
PATIENT = "patient"
NAMES = (NUMBER, DIRECTION, SUBJECT, DENIED, PATIENT)
# Another one of these makes another question. A symptom has too many names for that.
_DECISIVE_TYPES = ("disease", "drug", "test")
# A single letter, perhaps with a number, and the characters on either side of it.
_CODE = re.compile(r"([\u3400-\u9fff]?)(?<![a-z\d])([a-z]\d*)(?![a-z'])(?=([\u3400-\u9fff]?))")
# A dose in tablets cannot be told from one in milligrams, but these are mistaken for each other.
_CONFUSABLE = ({"dose", "volume"}, {"mmol/l", "mg/dl"}, {"degrees", "fahrenheit"})


def _is_comparable(first: Quantity, second: Quantity) -> bool:
    dimensions = {first.dimension, second.dimension}
    has_bare_number = "" in dimensions
    if has_bare_number:
        return dimensions.isdisjoint({"time", "times", "money"})
    return len(dimensions) == 1 or dimensions in _CONFUSABLE


def _agrees_with_any(quantity: Quantity, others: Sequence[Quantity]) -> bool:
    return any(map(quantity.agrees_with, others))


def _numbers_differ(asked: Question, stored: Question) -> bool:
    """Tell whether the message has another amount in place of one of the stored question's."""
    ours = list(asked.quantities)
    if weight := asked.patient.weight:
        ours.append(Quantity(weight, weight, "weight", 0, 0))
    for theirs in stored.quantities:
        # Of "0.5g twice a day", only the dose is compared with a dose.
        comparable = [quantity for quantity in ours if _is_comparable(quantity, theirs)]
        if _agrees_with_any(theirs, comparable):
            continue
        if any(not _agrees_with_any(quantity, stored.quantities) for quantity in comparable):
            return True
    return False


def _sides(text: str, group: Sequence[Pattern]) -> dict[str, set[int]]:
    """Return the sides of a contrast that a text takes, by the word that each is said of."""
    sides: dict[str, set[int]] = {}
    for side, pattern in enumerate(group):
        for found in pattern.finditer(text):
            about = next(filter(None, found.groups()), "")
            sides.setdefault(about, set()).add(side)
    return sides


def _directions_differ(asked: Question, stored: Question) -> bool:
    """Tell whether the two say opposites of one thing: 偏高 and 偏低, or 手术前 and 手术后."""
    for group in asked.language.questions.opposites:
        if theirs := _sides(stored.sentence.text, group):
            ours = _sides(asked.sentence.text, group)
            if any(ours[about].isdisjoint(theirs[about]) for about in ours.keys() & theirs.keys()):
                return True
    return False


def _codes_differ(asked: Question, stored: Question) -> bool:
    """Tell whether one word comes with two letters: A套餐 and C套餐, or 维生素A and 维生素D."""
    ours = set(_CODE.findall(asked.sentence.text))
    theirs = set(_CODE.findall(stored.sentence.text))
    for before, letter, after in ours - theirs:
        for their_before, their_letter, their_after in theirs - ours:
            is_same_word = (before and before == their_before) or (after and after == their_after)
            if is_same_word and letter != their_letter:
                return True
    return False


def is_named(name: str, text: str, lexicon: Lexicon) -> bool:
    """Tell whether a text has a term in any of its spellings."""
    return any(spelling in text for spelling in lexicon.spellings_of(name))


def _unknown_to_entry(asked: Question, stored: StoredQuestion, lexicon: Lexicon) -> Subjects:
    """Return the message's subjects that the entry never mentions, not even in its answer."""
    subjects = asked.subjects.items()
    return {name: kind for name, kind in subjects if not is_named(name, stored.text, lexicon)}


def _unknown_to_message(
    asked: Question, stored: Question, unmatched: Subjects, lexicon: Lexicon
) -> Subjects:
    """Return the stored question's subjects that the message does not mention."""
    # A term's end may mention another: 慢性胃炎 names 胃炎. Its start does not: 脚气病 is not 脚气.
    # So each of the message's `unmatched` terms is searched without its first character.
    words = [
        token.text[1:] if token.term in unmatched else token.text for token in asked.sentence.tokens
    ]
    text = asked.language.word_separator.join(words)
    return {
        name: kind
        for name, kind in stored.subjects.items()
        if name not in asked.subjects and not is_named(name, text, lexicon)
    }


def _has_decisive(subjects: Subjects) -> bool:
    return any(kind in _DECISIVE_TYPES for kind in subjects.values())


def _subjects_differ(asked: Question, stored: StoredQuestion, lexicon: Lexicon) -> bool:
    """Tell whether each names a disease, drug, test or look-alike term that the other lacks."""
    ours = _unknown_to_entry(asked, stored, lexicon)
    theirs = _unknown_to_message(asked, stored.question, ours, lexicon)
    broader = {name for own in asked.subjects for name in lexicon.broader_names(own)}
    unrelated = {name: kind for name, kind in theirs.items() if name not in broader}

    # They share no subject at all: 新冠疫苗 beside an entry on 乙肝抗体, or 肩周炎 beside 颈痛.
    if ours == asked.subjects:
        if _has_decisive(ours) and _has_decisive(unrelated):
            return True
        if "disease" in ours.values() and "symptom" in unrelated.values():
            return True

    # Or one subject stands in the place of another of its kind: 布洛芬 for 阿司匹林.
    for our_name, kind in ours.items():
        # An entry on a class of diseases covers its members. One on a class of drugs does not.
        others = theirs if kind == "drug" else unrelated
        rivals = [name for name, their_kind in others.items() if their_kind == kind]
        if rivals and kind in _DECISIVE_TYPES:
            return True
        if any(contrast(normalise(our_name), normalise(rival)) for rival in rivals):
            return True
    return False


def _is_denied(asked: Question, stored: Question) -> bool:
    denied_by_user = asked.denied & (stored.subjects.keys() - asked.subjects.keys())
    denied_by_entry = stored.denied & (asked.subjects.keys() - stored.subjects.keys())
    return bool(denied_by_user or denied_by_entry)


def conflicts_of(asked: Question, stored: StoredQuestion, lexicon: Lexicon) -> list[str]:
    """Name the differences in what is asked. `fit` looks at who it is asked for."""
    found = {
        NUMBER: _numbers_differ(asked, stored.question) or _codes_differ(asked, stored.question),
        DIRECTION: _directions_differ(asked, stored.question),
        SUBJECT: _subjects_differ(asked, stored, lexicon),
        DENIED: _is_denied(asked, stored.question),
    }
    return [name for name, differs in found.items() if differs]
