"""Reads numbers with their units, in digits or in words. Triage, answers and dialogue share it."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from functools import cache

from .language import Language

# Age is one dimension, and a length of time is another. Both are held in days.
AGE = "age"
DAYS_A_YEAR = 365.25
_DIGITS = r"\d{1,9}(?:,\d{3})*(?:\.\d{1,6})?"
# Two values this close are one, however their units were converted.
_TOLERANCE = 0.005


@dataclass(frozen=True)
class Quantity:
    """An amount from `low` to `high`, in its dimension's base unit. A bare number has no dimension.

    "38.5 or more" has an infinite `high`. `step` is the size of the unit that it was written in.
    """

    low: float
    high: float
    dimension: str
    start: int
    end: int
    step: float = 1.0
    is_limit: bool = False

    def agrees_with(self, other: Quantity) -> bool:
        """Tell whether the two could be the same amount."""
        if self.dimension and other.dimension and self.dimension != other.dimension:
            return False
        margin = _TOLERANCE * min(abs(self.low), abs(other.low))
        return self.low <= other.high + margin and other.low <= self.high + margin


@cache
def _pattern(language: Language) -> re.Pattern[str]:
    numbers = language.numbers
    number = f"(?:{numbers.in_words}|{_DIGITS})"
    units = "|".join(map(re.escape, sorted(numbers.units, key=len, reverse=True)))
    return re.compile(
        rf"(?:(?P<at_least>{numbers.at_least_before})|(?P<at_most>{numbers.at_most_before}))? ?"
        rf"(?P<minus>(?<![\da-z.)])[-−](?=\d))?(?<![\d.])(?P<first>{number})"
        rf"(?: ?(?:{numbers.range_joint}) ?(?P<second>{number}))?"
        rf"(?:(?P<filler>{numbers.filler})(?P<unit>{units})(?![a-z])(?P<rest>{numbers.rest})?)?"
        rf"(?:(?P<and_more>{numbers.at_least_after})|(?P<or_less>{numbers.at_most_after}))?"
    )


def _values(written: str, language: Language) -> tuple[float, float] | None:
    if re.fullmatch(_DIGITS, written):
        value = float(written.replace(",", ""))
        return value, value
    return language.numbers.value_of(written)


def _quantity(found: re.Match[str], language: Language) -> Quantity | None:
    numbers = language.numbers
    first = _values(found["first"], language)
    second = _values(found["second"], language) if found["second"] else first
    if not first or not second:
        return None
    if not found["unit"] and not numbers.stands_alone.fullmatch(found["first"]):
        return None
    low = first[0]
    high = max(first[1], second[1])
    if found["minus"]:
        low, high = -high, -low
    dimension, step = numbers.units.get(found["unit"], ("", 1.0))
    fraction = numbers.fraction_of(found["filler"] or "", found["unit"] or "", found["rest"] or "")
    low = (low + fraction) * step
    high = (high + fraction) * step
    if found["at_least"] or found["and_more"]:
        high = math.inf
    elif found["at_most"] or found["or_less"]:
        low = 0.0
    is_limit = any(found.group("at_least", "and_more", "at_most", "or_less"))
    # The pattern may have taken a space before the number.
    start = found.end() - len(found[0].lstrip())
    return Quantity(low, high, dimension, start, found.end(), step, is_limit)


def read_quantities(text: str, language: Language) -> list[Quantity]:
    """Return the quantities of a normalised text, in order."""
    quantities = []
    for found in _pattern(language).finditer(text):
        if language.numbers.idioms.match(text, found.start("first")):
            continue
        if quantity := _quantity(found, language):
            quantities.append(quantity)
    return quantities
