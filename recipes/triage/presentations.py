"""Tells each presentation of a table in many ways: as a case report, as notes, or as a message.

All levels share the wording and the padding, so only complaints and findings tell them apart.
"""

from __future__ import annotations

import random
from collections.abc import Mapping
from dataclasses import dataclass

_ADULT = 18
_DURATIONS = {
    "minutes": ("20 minutes", "half an hour", "45 minutes", "the last hour"),
    "hours": ("2 hours", "three hours", "6 hours", "the past 12 hours", "one day"),
    "days": ("1 day", "2 days", "two days", "3 days", "the last four days", "5 days", "a week"),
    "weeks": ("10 days", "2 weeks", "three weeks", "a month"),
    "months": ("6 weeks", "2 months", "several months", "six months", "a year"),
}
# A patient may deny any of these that their own presentation does not mention.
_DENIED = [
    "fever",
    "chills",
    "chest pain",
    "shortness of breath",
    "trouble breathing",
    "vomiting",
    "diarrhea",
    "rash",
    "cough",
    "weakness",
    "numbness",
    "confusion",
    "fainting",
    "neck stiffness",
    "bleeding",
    "weight loss",
    "headache",
    "injury",
    "recent travel",
    "sick contacts",
    "change in vision",
    "abdominal pain",
    "sore throat",
    "allergies",
]
_BACKGROUND = [
    "Vaccinations are up to date",
    "There are no known drug allergies",
    "The family history is unremarkable",
    "Nothing like this runs in the family",
    "The appendix was removed years ago",
    "There are two cats at home",
    "The family is worried",
    "Nobody else at home smokes",
    "A checkup last year was normal",
    "Rest and fluids have been tried",
    "A grandfather had a stroke at 80",
    "The only supplement is vitamin D",
    "A relative came along to the visit",
    "It is hard to sleep",
    "It feels awful",
]
_ADULT_HISTORY = [
    "high blood pressure",
    "high cholesterol",
    "well-controlled diabetes",
    "an underactive thyroid",
    "obesity",
    "seasonal allergies",
    "arthritis",
    "reflux",
    "depression",
    "mild asthma",
    "a heart attack ten years ago",
]
_KEPT_SHARE = 0.75
_EXTRA_SHARE = 0.5


@dataclass(frozen=True)
class _Patient:
    """One draw from a presentation."""

    age: int
    is_female: bool
    complaint: str
    duration: str
    findings: list[str]
    denied: list[str]
    history: list[str]
    background: list[str]
    examination: str

    def pick(self, female: str, male: str) -> str:
        return female if self.is_female else male


def _listed(items: list[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _patient(row: Mapping[str, str], draw: random.Random) -> _Patient:
    ages, _, sex = row["ages"].partition(" ")
    youngest, oldest = map(int, ages.split("-"))
    age = draw.randint(youngest, oldest)
    # The first finding decides the level, so it is always told.
    deciding, *others = row["findings"].split("|")
    findings = [deciding] + [one for one in others if draw.random() < _KEPT_SHARE]
    draw.shuffle(findings)
    mentioned = " ".join(row.values())
    deniable = [one for one in _DENIED if one.split()[-1][:5] not in mentioned]
    return _Patient(
        age=age,
        is_female=(sex or draw.choice("fm")) == "f",
        complaint=draw.choice(row["complaints"].split("|")),
        duration=draw.choice(_DURATIONS[row["onset"]]),
        findings=findings,
        denied=draw.sample(deniable, draw.choice([0, 0, 1, 2, 3])),
        history=draw.sample(_ADULT_HISTORY, draw.choice([0, 0, 1, 2]) if age > 2 * _ADULT else 0),
        background=draw.sample(_BACKGROUND, draw.choice([0, 0, 1, 2])),
        examination=row["examination"],
    )


def _report(patient: _Patient, draw: random.Random) -> str:
    noun = patient.pick("woman", "man") if patient.age >= _ADULT else patient.pick("girl", "boy")
    who = f"A {patient.age}-year-old {noun}"
    if patient.history:
        who += f" with a history of {_listed(patient.history)}"
    verb = draw.choice(["presents with", "is brought in with", "reports", "has had", "calls about"])
    pronoun = patient.pick("She", "He")
    sentences = [f"{who} {verb} {patient.complaint} for {patient.duration}"]
    has = draw.choice([f"{pronoun} also has", f"{pronoun} describes", "The history includes"])
    middle = [f"{has} {_listed(patient.findings)}", *patient.background]
    if patient.denied:
        denies = draw.choice([f"{pronoun} denies", f"{pronoun} has no", "There is no"])
        middle.append(f"{denies} {_listed(patient.denied, 'or')}")
    sentences += draw.sample(middle, len(middle))
    if draw.random() < _KEPT_SHARE:
        shows = draw.choice(["Examination shows", "Physical examination reveals", "On exam:"])
        sentences.append(f"{shows} {patient.examination}")
    return ". ".join(sentences) + "."


def _notes(patient: _Patient, draw: random.Random) -> str:
    sex = draw.choice([patient.pick("female", "male"), patient.pick("F", "M")])
    who = draw.choice([f"{patient.age}-year-old {sex}", f"{patient.age} y/o {sex}"])
    notes = patient.findings + [f"no {one}" for one in patient.denied]
    notes += [f"has {one}" for one in patient.history]
    draw.shuffle(notes)
    if draw.random() < _EXTRA_SHARE:
        notes = [draw.choice([note, f'"{note}"']) for note in notes]
    opening = [f"{patient.complaint} for {patient.duration}", who]
    draw.shuffle(opening)
    return f"{opening[0]}. " + draw.choice(["; ", "; ", ", ", ". "]).join([opening[1], *notes])


def _message(patient: _Patient, draw: random.Random) -> str:
    if patient.age >= _ADULT and draw.random() < _KEPT_SHARE:
        opening = draw.choice([f"I'm {patient.age} and I've had", "I have had"])
        has = "I have"
    else:
        child = patient.pick("daughter", "son")
        adult = patient.pick("sister", "brother")
        relative = child if patient.age < _ADULT else adult
        opening = f"My {relative}, {patient.age}, has had"
        has = patient.pick("She has", "He has")
    sentences = [f"{opening} {patient.complaint} for {patient.duration}"]
    sentences.append(draw.choice([has, "Also", "There's"]) + f" {_listed(patient.findings)}")
    if patient.denied:
        sentences.append(f"No {_listed(patient.denied, 'or')}")
    questions = ["What should we do?", "Can it wait?", "Is this serious?", "What can be taken?", ""]
    return ". ".join([*sentences, *patient.background[:1], draw.choice(questions)]).strip()


def told(row: Mapping[str, str], draw: random.Random) -> str:
    """Return one telling of a row of the table."""
    style = draw.choice([_report, _notes, _message])
    return style(_patient(row, draw), draw)
