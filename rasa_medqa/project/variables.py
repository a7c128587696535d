"""Environment variables in settings. One that is unset or empty is never taken for a value."""

from __future__ import annotations

import os
import re

from rasa_medqa.errors import MedqaError

_VARIABLE = re.compile(r"\$\{(?P<braced>[^}]*)\}|\$(?P<bare>\w+)", re.ASCII)
_USUAL_NAME = re.compile("[A-Z_][A-Z0-9_]+")


def _is_variable(match: re.Match[str]) -> bool:
    """Tell a variable from a `$` that stands for itself, as in the password pa$sword."""
    name = match["bare"]
    if name is None or name in os.environ:
        return True
    is_whole_value = match[0] == match.string.strip() and not name[0].isdigit()
    return is_whole_value or bool(_USUAL_NAME.fullmatch(name))


def bare_variables(text: str) -> list[str]:
    """Return the names that a text gives as `$NAME`, without braces."""
    matches = _VARIABLE.finditer(text)
    return [match["bare"] for match in matches if match["bare"] and _is_variable(match)]


def expanded(text: str, place: str) -> str:
    """Replace `${NAME}` and `$NAME`. `place` names the file and the setting, for an error."""

    def value_of(match: re.Match[str]) -> str:
        if not _is_variable(match):
            return match[0]
        name = match["bare"] or match["braced"]
        if not os.environ.get(name, "").strip():
            state = "empty" if name in os.environ else "not set"
            raise MedqaError(f"{place} needs the environment variable {name}, which is {state}.")
        return os.environ[name]

    return _VARIABLE.sub(value_of, text)
