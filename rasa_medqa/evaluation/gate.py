"""Decides whether a new matcher does no worse than the live one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .faq import Trial, operating_point


@dataclass(frozen=True)
class Check:
    """One count of test questions, for both matchers."""

    name: str
    live: int
    new: int
    is_worse: bool


def compare(
    live: Sequence[Trial], live_threshold: float, new: Sequence[Trial], new_threshold: float
) -> list[Check]:
    """Compare right entries ranked first, right answers given, and wrong answers given."""
    old, now = operating_point(live, live_threshold), operating_point(new, new_threshold)
    first = [sum(bool(trial.right) for trial in trials) for trials in (live, new)]
    right = [point.answers - point.wrong for point in (old, now)]
    return [
        Check("ranked_first", first[0], first[1], first[1] < first[0]),
        Check("right_answers", right[0], right[1], right[1] < right[0]),
        Check("wrong_answers", old.wrong, now.wrong, now.wrong > old.wrong),
    ]
