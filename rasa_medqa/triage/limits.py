"""The limits on doses and readings that a clinician edits in a spreadsheet."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from rasa_medqa.files.tables import Row, read_table
from rasa_medqa.text.clauses import clause_at, standing_at
from rasa_medqa.text.doses import read_doses
from rasa_medqa.text.language import Language
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.patients import Patient, read_patient
from rasa_medqa.text.quantities import read_quantities
from rasa_medqa.text.readings import Reading, possible_values, read_readings
from rasa_medqa.text.units import DAYS_A_MONTH

from .levels import EMERGENCY, POSSIBLE, SAME_DAY, Finding
from .phrases import Phrases, pattern_of, read_phrases
from .rules import LEVEL_NAMES

# Each column, with the other headers that it may have.
_COLUMNS = {
    "level": ("级别", "等级"),
    "measure": ("指标",),
    "at_most": ("不高于",),
    "at_least": ("不低于",),
    "under_months": ("月龄小于",),
    "from_months": ("月龄不小于",),
    "with": ("同时出现", "伴随"),
}
# Each measure, with its Chinese name.
_MEASURES = {
    "tablets": "片数",
    "packs": "盒数",
    "milligrams": "毫克数",
    "times_the_dose": "剂量倍数",
    "insulin": "胰岛素",
    "extra_insulin": "多打的胰岛素",
    "glucose": "血糖",
    "systolic": "收缩压",
    "diastolic": "舒张压",
    "oxygen": "血氧",
    "potassium": "血钾",
    "haemoglobin": "血红蛋白",
    "pulse": "心率",
    "temperature": "体温",
}
# In 孩子3天了一直发烧, so few days are likelier the length of the illness than an age.
_DOUBTFUL_AGE_DAYS = 11
# Ages in days and in months are rounded differently.
_AGE_MARGIN_DAYS = 0.01
# Triage runs on the server's event loop, so a message of nothing but numbers must not hold it up.
_MOST_NUMBERS = 200

T = TypeVar("T")
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Limit:
    """Fires on a value of `at_most` or less, or of `at_least` or more.

    It holds for a patient of the given age. `company` is the column `with`: if it has any phrases,
    the message must hold one of them.
    """

    level: str
    measure: str
    at_most: float | None = None
    at_least: float | None = None
    under_months: float | None = None
    from_months: float | None = None
    company: Phrases = ()

    def is_passed_by(self, reading: Reading) -> bool:
        """Tell whether a reading lies at the limit or beyond it."""
        too_low = self.at_most is not None and reading.value <= self.at_most
        too_high = self.at_least is not None and reading.value >= self.at_least
        return reading.measure == self.measure and (too_low or too_high)

    def holds_for(self, patient: Patient) -> bool:
        """Tell whether the patient is of the limit's age. An unknown age counts as an adult's."""
        oldest_months = (patient.oldest - _AGE_MARGIN_DAYS) / DAYS_A_MONTH
        if self.under_months is not None and oldest_months >= self.under_months:
            return False
        return self.from_months is None or oldest_months >= self.from_months


def _both_ends(items: list[T]) -> list[T]:
    half = _MOST_NUMBERS // 2
    return items if len(items) <= _MOST_NUMBERS else items[:half] + items[-half:]


def findings(
    limits: Sequence[Limit], text: str, language: Language, earlier: Patient | None = None
) -> Iterator[Finding]:
    """Yield what the limits say of the doses and readings in a normalised message.

    `earlier` is the patient as other messages have described them.
    """
    words = language.measurements
    quantities = _both_ends(read_quantities(text, language))
    readings = read_readings(text, quantities, language) + read_doses(text, quantities, language)
    if not readings:
        return
    named_patient = read_patient(text, quantities, language).patient.after(earlier or Patient())
    is_age_certain = named_patient.oldest > _DOUBTFUL_AGE_DAYS or bool(words.birth.search(text))
    for reading in _both_ends(readings):
        standing = standing_at(text, reading.place, language)
        if standing == "unreal":
            continue
        is_somebody_else = words.not_the_baby.search(clause_at(text, reading.place))
        patient = Patient() if is_somebody_else else named_patient
        for limit in limits:
            if not limit.is_passed_by(reading) or not limit.holds_for(patient):
                continue
            if limit.company and not pattern_of(limit.company).search(text):
                continue
            certain = reading.certain and standing == "current"
            if limit.under_months is not None:
                certain = certain and is_age_certain
            if limit.level == EMERGENCY:
                yield Finding(EMERGENCY, limit.measure, certain)
            elif certain:
                yield Finding(POSSIBLE, SAME_DAY, certain)


def _number(row: Row, column: str) -> float | None:
    text = normalise(row.text(column))
    if not text:
        return None
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        wanted = "a number without a unit or a comma, such as 2.8 or 7500"
        raise row.error(f"'{column}' is {text!r}, and should be {wanted}")
    return number


def _measure(row: Row) -> str:
    written = normalise(row.text("measure", required=True))
    for name, chinese_name in _MEASURES.items():
        if written in (name, chinese_name):
            return name
    raise row.error(f"'measure' should be one of {', '.join(_MEASURES)}")


def _limit(row: Row) -> Limit:
    level = LEVEL_NAMES.get(normalise(row.text("level", required=True)), "")
    if level not in (EMERGENCY, POSSIBLE):
        raise row.error("'level' should be emergency or possible")
    measure = _measure(row)
    at_most = _number(row, "at_most")
    at_least = _number(row, "at_least")
    if at_most is None and at_least is None:
        raise row.error("it needs 'at_most' or 'at_least'")
    if at_most is not None and at_least is not None and at_most >= at_least:
        raise row.error("'at_most' should be below 'at_least', or every value would fire")
    least, most = possible_values(measure)
    for value in (at_most, at_least):
        if value is not None and not least <= value <= most:
            raise row.error(
                f"{measure} lies between {least} and {most}, so {value:g} must be in another unit"
            )
    return Limit(
        level=level,
        measure=measure,
        at_most=at_most,
        at_least=at_least,
        under_months=_number(row, "under_months"),
        from_months=_number(row, "from_months"),
        company=read_phrases(row, "with"),
    )


def read_limits(path: Path) -> list[Limit]:
    """Read the limits; a faulty row is an error, since skipping it could cost a life."""
    limits = [_limit(row) for row in read_table(path, _COLUMNS, ["level", "measure"])]
    if not limits:
        logger.warning("%s has no rows, so triage checks no doses or readings.", path)
    return limits


def limits_from_json(rows: Iterable[Mapping[str, Any]]) -> list[Limit]:
    """Rebuild limits from `dataclasses.asdict` of each."""
    return [Limit(**{**row, "company": tuple(row["company"])}) for row in rows]
