"""Reads how much medicine somebody has taken at once, and how much insulin."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .clauses import CLAUSE_END, around, clause_at, sentence_at
from .language import Language
from .patients import ages_in
from .quantities import Quantity, read_quantities
from .readings import Reading

# What was taken over this many days or more is a course of treatment.
_COURSE_DAYS = 2
# How far past "took" the amounts may stand, in characters.
_TAKEN_REACH = 60
# How far past a bare number its medicine may stand: "30 of my sleeping pills".
_MEDICINE_REACH = 24
# More than this of a named medicine is its strength, as in "ibuprofen 400".
_MOST_BARE_TABLETS = 150
# The dimensions in which a dose is prescribed.
_PRESCRIBED_IN = ("tablets", "dose", "volume")
# A mistake is told with two amounts. A third leaves open which is which.
_MEANT_AND_TAKEN = 2


def _counts_tablets(text: str, quantity: Quantity, language: Language) -> bool:
    if quantity.dimension:
        return quantity.dimension == "tablets"
    if quantity.low > _MOST_BARE_TABLETS:
        return False
    _, clause_end = around(text, quantity.end, CLAUSE_END)
    following = text[quantity.end : min(clause_end, quantity.end + _MEDICINE_REACH)]
    medicine = language.measurements.medicine.search(following)
    if not medicine:
        return False
    # Only the strength may stand between the two: "30 500mg aspirins".
    between = read_quantities(following[: medicine.start()], language)
    if any(other.dimension != "dose" for other in between):
        return False
    return not language.measurements.not_after_value.match(following)


def _swallowed(
    text: str, quantities: Sequence[Quantity], language: Language
) -> Iterator[list[Quantity]]:
    """Yield the amounts of each act of swallowing."""
    words = language.measurements
    for verb in words.taken.finditer(text):
        stop = words.end_of_taken.search(text, verb.end(), verb.end() + _TAKEN_REACH)
        end = stop.start() if stop else verb.end() + _TAKEN_REACH
        yield [one for one in quantities if verb.end() <= one.start < end]
    for quantity in quantities:
        if words.taken_after.match(text, quantity.end):
            yield [quantity]


def _is_course(text: str, place: int, times: Sequence[Quantity], language: Language) -> bool:
    start, end = around(text, place, CLAUSE_END)
    if language.measurements.at_once.search(text, start, end):
        return False
    if language.measurements.over_days.search(text, start, end):
        return True
    return any(start <= time.start < end and time.low >= _COURSE_DAYS for time in times)


def _is_harmless(text: str, count: Quantity, language: Language) -> bool:
    """Tell whether what is counted is a food. What is named after the count comes first."""
    words = language.measurements
    start, end = around(text, count.start, CLAUSE_END)
    for stretch in (text[count.end : end], text[start : count.start]):
        food = words.not_medicine.search(stretch)
        medicine = words.medicine.search(stretch)
        if food and medicine:
            # A medicine outranks a food, unless its name is part of the food's: 山药.
            return food.end() >= medicine.end() > food.start()
        if food or medicine:
            return bool(food)
    return False


def _tablets(text: str, counted: Sequence[Quantity], language: Language) -> Reading | None:
    words = language.measurements
    first = counted[0]
    clause = clause_at(text, first.start)
    if _is_harmless(text, first, language):
        return None
    is_vague = words.vague_count.search(text[first.start : first.end])
    is_medicine = not is_vague or words.medicine.search(sentence_at(text, first.start))
    may_be_total = words.in_total.search(clause) and not words.at_once.search(clause)
    total = sum(quantity.low or quantity.high for quantity in counted)
    return Reading("tablets", total, first.start, bool(is_medicine) and not may_be_total)


def _packs(text: str, amount: Quantity, language: Language) -> Reading | None:
    """Read 两板布洛芬都吃了. It is never certain, since a course of treatment is told alike."""
    words = language.measurements
    clause = clause_at(text, amount.start)
    if not words.medicine.search(clause) or _is_harmless(text, amount, language):
        return None
    if not words.at_once.search(clause) or words.used_up.search(sentence_at(text, amount.start)):
        return None
    return Reading("packs", amount.low, amount.start, certain=False)


def _counts_units(text: str, quantity: Quantity, language: Language) -> bool:
    """A bare number counts units if it comes straight after a word such as "injected"."""
    if quantity.dimension:
        return quantity.dimension == "units"
    verbs = language.measurements.injected.finditer(text, 0, quantity.start)
    return any(not text[verb.end() : quantity.start].strip() for verb in verbs)


def _insulin(text: str, quantities: Sequence[Quantity], language: Language) -> Iterator[Reading]:
    words = language.measurements
    is_named = words.insulin.search(text)
    is_too_much = words.too_much.search(text)
    # Units that were injected by mistake are all but always insulin, even if it is not named.
    if not is_named and not (is_too_much and words.injected.search(text)):
        return
    amounts = [one for one in quantities if _counts_units(text, one, language)]
    if not is_named:
        amounts = [amount for amount in amounts if amount.dimension]
    for amount in amounts:
        if words.injected.search(clause_at(text, amount.start)):
            yield Reading("insulin", amount.low, amount.start)
    if not amounts or not is_too_much:
        return
    # "20 extra units" is the excess itself, and "40 units instead of 10" gives both doses.
    for amount in amounts:
        if words.excess.search(clause_at(text, amount.start)):
            yield Reading("extra_insulin", amount.low, amount.start)
            return
    largest = max(amounts, key=lambda amount: amount.low)
    usual = min(amount.low for amount in amounts)
    # Without a second, smaller dose, all of it may be too much.
    excess = largest.low - usual if largest.low > usual else largest.low
    yield Reading("extra_insulin", excess, largest.start)


def _times_the_dose(
    text: str, quantities: Sequence[Quantity], language: Language
) -> Iterator[Reading]:
    """Read 该喂4毫升，喂成了20毫升 as 5. Too small a dose, told alike, is not read."""
    words = language.measurements
    if not words.mistaken_dose.search(text) or not words.medicine.search(text):
        return
    for dimension in _PRESCRIBED_IN:
        amounts = [one for one in quantities if one.dimension == dimension and one.low]
        if len(amounts) != _MEANT_AND_TAKEN:
            continue
        meant, taken = amounts
        if words.before_meant_dose.search(text, 0, taken.start):
            taken, meant = amounts
        if taken.low > meant.low:
            yield Reading("times_the_dose", taken.low / meant.low, taken.start)


def read_doses(text: str, quantities: Sequence[Quantity], language: Language) -> list[Reading]:
    """Return what a text says was swallowed or injected, and by how much that was too much."""
    ages = {age.start for age in ages_in(text, quantities, language)}
    amounts = [one for one in quantities if one.start not in ages]
    times = [one for one in amounts if one.dimension == "time"]
    doses = [*_insulin(text, amounts, language), *_times_the_dose(text, amounts, language)]
    for taken in _swallowed(text, amounts, language):
        if not taken or _is_course(text, taken[0].start, times, language):
            continue
        counted = [one for one in taken if _counts_tablets(text, one, language)]
        if counted and (tablets := _tablets(text, counted, language)):
            doses.append(tablets)
        for amount in taken:
            if amount.dimension == "dose":
                doses.append(Reading("milligrams", amount.low, amount.start))
            if amount.dimension == "packs" and (packs := _packs(text, amount, language)):
                doses.append(packs)
    return doses
