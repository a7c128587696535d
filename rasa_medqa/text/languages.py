"""The languages that there are resources for. Each is a module with the names of `chinese`."""

from __future__ import annotations

from types import ModuleType

from rasa_medqa.errors import MedqaError

from . import chinese, english

Language = ModuleType
LANGUAGES: dict[str, Language] = {"zh": chinese, "en": english}


def get_language(code: str) -> Language:
    """Return a language's resources."""
    if code not in LANGUAGES:
        raise MedqaError(f"There is no language {code!r}. There are: {', '.join(LANGUAGES)}.")
    return LANGUAGES[code]
