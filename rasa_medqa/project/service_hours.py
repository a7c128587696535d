"""When a clinic's agents take chats, by the server's clock."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

EXAMPLE = "Mon-Fri 08:00-12:00 13:30-17:30, Sat 08:00-12:00"
_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAY = "|".join(_DAYS)
_CLOCK = r"(?:[01]?\d|2[0-3]):[0-5]\d"
_SPAN = re.compile(rf"({_CLOCK})-({_CLOCK}|24:00)")
_DAY_RANGE = rf"(?P<first>{_DAY})(?:-(?P<last>{_DAY}))?"
_RULE = re.compile(rf"(?:{_DAY_RANGE} +)?(?P<spans>(?:{_SPAN.pattern} *)+)")
_MINUTES_A_DAY = 24 * 60
_MINUTES_A_WEEK = len(_DAYS) * _MINUTES_A_DAY


@dataclass(frozen=True)
class _Shift:
    """In minutes; `start` counts from the beginning of Monday."""

    start: int
    length: int


def _minutes(clock: str) -> int:
    hours, minutes = clock.split(":")
    return 60 * int(hours) + int(minutes)


def _minute_of_week(moment: datetime) -> int:
    return moment.weekday() * _MINUTES_A_DAY + 60 * moment.hour + moment.minute


def _shifts(rule: str) -> list[_Shift]:
    found = _RULE.fullmatch(rule.strip())
    if not found:
        raise ValueError(f"not days and hours: {rule}")
    first = _DAYS.index(found["first"] or "mon")
    last = _DAYS.index(found["last"] or found["first"] or "sun")
    # A range such as Sat-Mon runs into the next week.
    day_count = (last - first) % len(_DAYS) + 1
    days = [(first + step) % len(_DAYS) for step in range(day_count)]
    shifts = []
    for opens, closes in _SPAN.findall(found["spans"]):
        length = _minutes(closes) - _minutes(opens)
        if length <= 0:  # A night shift ends on the next day.
            length += _MINUTES_A_DAY
        shifts += [_Shift(day * _MINUTES_A_DAY + _minutes(opens), length) for day in days]
    return shifts


class ServiceHours:
    """Hours written like `EXAMPLE`. Hours without days hold daily, and no text means always."""

    def __init__(self, text: str) -> None:
        rules = re.split("[,，]", text.lower() or "00:00-24:00")
        self._shifts = [shift for rule in rules for shift in _shifts(rule)]

    def is_open(self, moment: datetime) -> bool:
        """Tell whether a moment lies in a shift."""
        minute = _minute_of_week(moment)
        return any((minute - s.start) % _MINUTES_A_WEEK < s.length for s in self._shifts)

    def next_opening(self, moment: datetime) -> datetime:
        """Return when the next shift begins."""
        minute = _minute_of_week(moment)
        wait = min((shift.start - minute) % _MINUTES_A_WEEK for shift in self._shifts)
        return moment.replace(second=0, microsecond=0) + timedelta(minutes=wait)
