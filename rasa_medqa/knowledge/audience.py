"""Whom an entry was written for, as its `audience` says or as its question implies."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from rasa_medqa.errors import MedqaError
from rasa_medqa.text.languages import LANGUAGES
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.patients import ADULT_DAYS, CHILD, NEWBORN_DAYS, Patient, age_span
from rasa_medqa.text.quantities import AGE, DAYS_A_YEAR, read_quantities

_ELDERLY_DAYS = 60 * DAYS_A_YEAR
_SEPARATORS = str.maketrans("、,;", "|||")


@dataclass(frozen=True)
class Audience:
    """People aged from `youngest` up to `oldest` days, or only the pregnant or nursing ones."""

    youngest: float = 0.0
    oldest: float = math.inf
    pregnant: bool = False
    nursing: bool = False


ANYONE = Audience()
ADULT = Audience(ADULT_DAYS)
_NAMED = {
    **dict.fromkeys(("newborn", "新生儿"), Audience(0, NEWBORN_DAYS)),
    **dict.fromkeys(("infant", "婴儿"), Audience(0, DAYS_A_YEAR)),
    **dict.fromkeys(("child", "children", "儿童", "孩子"), Audience(0, ADULT_DAYS)),
    **dict.fromkeys(("adult", "adults", "成人", "成年人"), ADULT),
    **dict.fromkeys(("elderly", "老人", "老年人"), Audience(_ELDERLY_DAYS)),
    **dict.fromkeys(("pregnant", "孕妇", "孕期"), Audience(pregnant=True)),
    **dict.fromkeys(("nursing", "哺乳期", "产妇"), Audience(nursing=True)),
    **dict.fromkeys(("anyone", "所有人", "不限"), ANYONE),
}


def _age_range(text: str) -> Audience:
    for language in LANGUAGES.values():
        for quantity in read_quantities(text, language):
            is_whole = (quantity.start, quantity.end) == (0, len(text))
            if is_whole and quantity.dimension in (AGE, "time"):
                return Audience(*age_span(quantity))
    raise MedqaError(
        f"the audience {text!r} should be newborn, infant, child, adult, elderly, pregnant, "
        "nursing, anyone, or ages such as 1-12 years"
    )


@lru_cache(256)
def read_audiences(cell: str) -> tuple[Audience, ...]:
    """Read an entry's `audience`, which may list several."""
    names = (name.strip(" .。") for name in normalise(cell).translate(_SEPARATORS).split("|"))
    return tuple(_NAMED.get(name) or _age_range(name) for name in names if name)


def implied_audiences(people: Iterable[Patient]) -> tuple[Audience, ...]:
    """Return whom a stored question names. 我 or 我爸 in one does not narrow its audience."""
    audiences = []
    for named in people:
        if named.pregnant or named.nursing:
            audiences.append(Audience(pregnant=named.pregnant, nursing=named.nursing))
        elif named.has_exact_age or (named.has_age and named.person in ("", CHILD)):
            audiences.append(Audience(named.youngest, named.oldest))
    return tuple(audiences)
