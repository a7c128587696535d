"""What every evaluation returns."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from rasa_medqa.errors import MedqaError

T = TypeVar("T")


@dataclass(frozen=True)
class Report:
    """Figures from 0 to 1, and one prediction for each test row."""

    figures: dict[str, float]
    predictions: list[dict[str, Any]]


def share(outcomes: Iterable[object]) -> float:
    """Return the share of true values, or 0 if there are no values."""
    values = list(map(bool, outcomes))
    return sum(values) / len(values) if values else 0.0


def f_score(right: int, found: int, wanted: int) -> dict[str, float]:
    """Return F1, precision and recall."""
    return {
        "f1": 2 * right / max(found + wanted, 1),
        "precision": right / max(found, 1),
        "recall": right / max(wanted, 1),
    }


def some(rows: Iterable[T], path: Path) -> list[T]:
    """Return the rows, refusing a file without any."""
    listed = list(rows)
    if not listed:
        raise MedqaError(f"{path} holds no rows for this task.")
    return listed
