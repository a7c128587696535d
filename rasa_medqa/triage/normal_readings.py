"""Recognises a message that only reports normal readings, since the model cannot read numbers."""

from __future__ import annotations

from rasa_medqa.text.language import Language
from rasa_medqa.text.quantities import read_quantities
from rasa_medqa.text.readings import Reading, read_readings

# A longer message says more than that, and need not be parsed again.
_LONGEST = 80
# For an adult at rest. A model-written estimate, well inside the starter's limits.
_NORMAL = {
    "glucose": (4.0, 10.0),
    "systolic": (90, 140),
    "diastolic": (55, 90),
    "oxygen": (95, 100),
    "potassium": (3.5, 5.3),
    "haemoglobin": (110, 175),
    "pulse": (55, 100),
    "temperature": (35.8, 37.3),
}


def _is_normal(reading: Reading) -> bool:
    least, most = _NORMAL[reading.measure]
    return least <= reading.value <= most


def has_only_normal_readings(text: str, language: Language) -> bool:
    """Tell whether a normalised message gives normal readings, and at most asks about them."""
    if len(text) > _LONGEST:
        return False
    quantities = read_quantities(text, language)
    readings = read_readings(text, quantities, language)
    if not readings or not all(map(_is_normal, readings)):
        return False
    words = language.measurements
    places = {reading.place for reading in readings}
    rest = text
    for quantity in reversed(quantities):
        if quantity.start in places:
            rest = f"{rest[: quantity.start]} {rest[quantity.end :]}"
    for pattern in (*words.names.values(), words.beside_reading):
        rest = pattern.sub(" ", rest)
    # A fall to a normal value may not have ended there.
    if words.fallen.search(rest):
        return False
    rest = words.link.sub(" ", rest)
    return not any(character.isalnum() for character in rest)
