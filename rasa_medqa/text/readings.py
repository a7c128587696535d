"""Reads vital signs and laboratory values: which measure each number belongs to."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from .clauses import CLAUSE_END, clause_at, sentence_at
from .language import Language
from .negation import denials
from .patients import ages_in
from .quantities import Quantity
from .sentence import Span

# For each measure, the dimensions that it is written in, and the values that a person can have.
_MEASURES: dict[str, tuple[tuple[str, ...], float, float]] = {
    "glucose": (("mmol/l", "mg/dl"), 0.5, 90),
    "pressure": (("mmhg",), 40, 320),
    "systolic": (("mmhg",), 40, 320),
    "diastolic": (("mmhg",), 20, 220),
    "oxygen": (("percent",), 40, 100),
    "potassium": (("mmol/l",), 1, 12),
    "haemoglobin": (("g/l", "dose"), 15, 250),
    "pulse": (("times",), 20, 300),
    "temperature": (("degrees", "fahrenheit"), 30, 45),
}
_MG_DL_A_MMOL_L = 18.0
# Without a unit, the size of a number tells its unit.
_MOST_GLUCOSE_MMOL_L = 40
_MOST_HAEMOGLOBIN_G_DL = 22
_LEAST_FAHRENHEIT = 86
# "A fever", with no number, counts as this.
_FEVER = 38.0
_LEAST_CALLED_FEVER = 36.0
_LEAST_RACING_PULSE = 100
# A whole number up to this may count things, as in "my sugar is high and I had 2 beers".
_MOST_COUNTED = 20
# One blood pressure below this may be the diastolic one.
_LEAST_LONE_SYSTOLIC = 100
# Two numbers with a slash and no name are a blood pressure if the first is this high.
_LEAST_UNNAMED_SYSTOLIC = 160
# "80-120" is a blood pressure's two numbers, and "150-160" is a range.
_LEAST_PULSE_PRESSURE = 25
# How many characters may part a name from its value.
_NAME_REACH = 60
# How many of those may belong to unknown words.
_MOST_UNKNOWN = 5
# A comma or a space, which leaves no room for the name of another measure.
_AGE_REACH = 1


@dataclass(frozen=True)
class Reading:
    """A value in its measure's usual unit, at `place` in the text.

    It is not `certain` if the words leave open that it means something else.
    """

    measure: str
    value: float
    place: int
    certain: bool = True


def possible_values(measure: str) -> tuple[float, float]:
    """Return the least and the most that a measure is ever read as. A dose may be of any size."""
    if measure not in _MEASURES:
        return 0, math.inf
    _, least, most = _MEASURES[measure]
    return least, most


def _in_usual_unit(measure: str, value: float, dimension: str) -> float:
    is_mg_dl = dimension == "mg/dl" or (not dimension and value > _MOST_GLUCOSE_MMOL_L)
    if measure == "glucose" and is_mg_dl:
        return value / _MG_DL_A_MMOL_L
    if measure == "haemoglobin" and dimension != "g/l":
        # "9 g" is read as a dose, in milligrams, and means 9 g/dL.
        grams = value / 1000 if dimension == "dose" else value
        return grams * 10 if grams <= _MOST_HAEMOGLOBIN_G_DL else grams
    if measure == "temperature" and (dimension == "fahrenheit" or value >= _LEAST_FAHRENHEIT):
        return (value - 32) / 1.8
    return value


def _reading(measure: str, quantity: Quantity, *, certain: bool = True) -> Reading | None:
    """Return the quantity as a reading of the measure, if it can be one."""
    dimensions, least, most = _MEASURES[measure]
    if quantity.dimension and quantity.dimension not in dimensions:
        return None
    written = quantity.low or quantity.high
    value = round(_in_usual_unit(measure, written, quantity.dimension), 2)
    if not least <= value <= most:
        return None
    return Reading(measure, value, quantity.start, certain)


def _names(text: str, language: Language) -> list[Span]:
    """Return the measures that a text names. Of two names that overlap, the longer counts."""
    found = []
    for measure, pattern in language.measurements.names.items():
        found += [Span(*match.span(), measure) for match in pattern.finditer(text)]
    names: list[Span] = []
    for name in sorted(found, key=lambda name: (name.start, -name.end)):
        if not names or name.start >= names[-1].end:
            names.append(name)
    return names


class _Reader:
    """Gives each quantity of one text to the measure that is named beside it."""

    def __init__(self, text: str, quantities: Sequence[Quantity], language: Language) -> None:
        self._text = text
        self._words = language.measurements
        self._ages = list(ages_in(text, quantities, language))
        ages = {age.start for age in self._ages}
        self._quantities = [one for one in quantities if one.start not in ages]
        blanked = list(text)
        for quantity in quantities:
            blanked[quantity.start : quantity.end] = " " * (quantity.end - quantity.start)
        self._without_quantities = "".join(blanked)
        # The "hr" of "24 hr" is no name.
        self._names = [name for name in _names(text, language) if blanked[name.start] != " "]

    def readings(self) -> Iterator[Reading]:
        """Yield the readings in order."""
        paired = None
        successors = [*self._quantities[1:], None]
        for quantity, following in zip(self._quantities, successors, strict=False):
            if quantity is paired or not self._may_be_reading(quantity):
                continue
            reading = self._after_name(quantity)
            if not reading or not reading.certain:
                reading = self._before_name(following or quantity, quantity) or reading
            if following and (pair := self._pair(quantity, following, reading)):
                paired = following
                yield from pair
                continue
            if reading and reading.measure == "pressure":
                yield from self._lone_pressure(quantity, reading)
            elif reading := reading or self._unnamed_temperature(quantity):
                yield reading

    def _may_be_reading(self, quantity: Quantity) -> bool:
        before = self._text[max(0, quantity.start - _NAME_REACH) : quantity.start]
        if self._words.not_before_value.search(before):
            return False
        if quantity.dimension:
            return True
        if self._words.not_after_value.match(self._text, quantity.end):
            return False
        may_be_count = quantity.low.is_integer() and quantity.low <= _MOST_COUNTED
        return not (may_be_count and self._words.after_count.match(self._text, quantity.end))

    def _named(self, name: Span, quantity: Quantity, *, certain: bool = True) -> Reading | None:
        reading = _reading(name.type, quantity, certain=certain)
        if reading and name.type == "pulse" and reading.value >= _LEAST_RACING_PULSE:
            is_resting = not self._words.exertion.search(sentence_at(self._text, quantity.start))
            return replace(reading, certain=certain and is_resting)
        if not reading or name.type != "temperature":
            return reading
        # In "fever, 32" the number is an age.
        if self._words.fever.match(self._text, name.start):
            return reading if reading.value >= _LEAST_CALLED_FEVER else None
        if self._words.other_heat.search(clause_at(self._text, quantity.start)):
            return replace(reading, certain=False)
        return reading

    def _after_name(self, quantity: Quantity) -> Reading | None:
        """Read a value that follows its name: "sugar was 2.8"."""
        earlier = [name for name in self._names if name.end <= quantity.start]
        if not earlier or quantity.start - earlier[-1].end > _NAME_REACH:
            return None
        name = earlier[-1]
        unknown = self._words.link.sub("", self._without_quantities[name.end : quantity.start])
        if not unknown:
            return self._named(name, quantity)
        # After a pause or another number, unknown words are likely another test's name.
        gap = self._text[name.end : quantity.start]
        if len(unknown) > _MOST_UNKNOWN or CLAUSE_END.search(gap) or re.search(r"\d", gap):
            return None
        return self._named(name, quantity, certain=False)

    def _before_name(self, following: Quantity, quantity: Quantity) -> Reading | None:
        """Read a value that its name follows: "2.8 on my glucometer", "180/120 pressure"."""
        is_pair = self._words.pressure_joint.fullmatch(self._text, quantity.end, following.start)
        end = following.end if is_pair else quantity.end
        name = next((name for name in self._names if name.start >= end), None)
        if not name or not self._words.link_back.fullmatch(self._text, end, name.start):
            return None
        # In "age 68 glucose 5.6" the name has a value of its own.
        later = next((one for one in self._quantities if one.start >= name.end), None)
        if later and self._after_name(later):
            return None
        return self._named(name, quantity)

    def _pair(self, first: Quantity, second: Quantity, named: Reading | None) -> list[Reading]:
        """Read two numbers as a blood pressure, whichever comes first."""
        if named and named.measure not in ("pressure", "systolic"):
            return []
        joint = self._text[first.end : second.start]
        # The parser takes "over 80" for a range.
        if second.high == math.inf and not joint.strip():
            joint = "/"
        if not self._words.pressure_joint.fullmatch(joint):
            return []
        if not named and ("/" not in joint or first.low < _LEAST_UNNAMED_SYSTOLIC):
            return []
        lower, higher = sorted((first, second), key=lambda quantity: quantity.low)
        certain = named.certain if named else True
        systolic = _reading("systolic", higher, certain=certain)
        diastolic = _reading("diastolic", lower, certain=certain)
        if not systolic or not diastolic:
            return []
        # Two systolic readings in a row: 170, 160.
        if "/" not in joint and higher.low - lower.low < _LEAST_PULSE_PRESSURE:
            return [systolic]
        return [systolic, diastolic]

    def _lone_pressure(self, quantity: Quantity, reading: Reading) -> Iterator[Reading]:
        """Read a blood pressure that has one number, or two written as a range: 80-120."""
        if quantity.low and _LEAST_PULSE_PRESSURE <= quantity.high - quantity.low < math.inf:
            yield replace(reading, measure="systolic", value=quantity.high)
            return
        has_fallen = self._words.fallen.search(clause_at(self._text, quantity.start))
        is_systolic = reading.value >= _LEAST_LONE_SYSTOLIC or bool(has_fallen)
        yield replace(reading, measure="systolic", certain=reading.certain and is_systolic)

    def _goes_with_age(self, quantity: Quantity) -> bool:
        """Degrees may stand anywhere. A bare number must follow the age: 宝宝六周大 38.5."""
        if quantity.dimension:
            return bool(self._ages)
        return any(0 <= quantity.start - age.end <= _AGE_REACH for age in self._ages)

    def _unnamed_temperature(self, quantity: Quantity) -> Reading | None:
        """Read 量了38度1, 宝宝20天38.5℃ and "she feels hot, 101.5"."""
        if not quantity.dimension and quantity.low.is_integer():
            return None
        if self._words.other_heat.search(clause_at(self._text, quantity.start)):
            return None
        is_body = self._words.body_heat.search(sentence_at(self._text, quantity.start))
        if not is_body and not self._goes_with_age(quantity):
            return None
        reading = _reading("temperature", quantity)
        return reading if reading and reading.value >= _FEVER else None


def read_readings(text: str, quantities: Sequence[Quantity], language: Language) -> list[Reading]:
    """Return the readings of a normalised text, whose quantities are given.

    Glucose and potassium are in mmol/L, haemoglobin in g/L, and temperature in degrees Celsius.
    """
    readings = list(_Reader(text, quantities, language).readings())
    for found in language.measurements.fever.finditer(text):
        if not denials(text, [Span(*found.span(), "symptom")], language):
            readings.append(Reading("temperature", _FEVER, found.start()))
    return readings
