"""Reads YAML, with errors that name the line."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError

from rasa_medqa.errors import MedqaError


class _Constructor(SafeConstructor):
    """Leaves `${NAME}` as it is. Once Rasa is imported, ruamel's own would replace it."""


_Constructor.add_constructor("!env_var", SafeConstructor.construct_scalar)


def read_yaml(path: Path) -> dict[str, Any]:
    """Return the mapping in a YAML file; an absent or empty file has none."""
    yaml = YAML(typ="safe")
    yaml.Constructor = _Constructor
    try:
        content = yaml.load(path.read_text("utf-8-sig")) if path.exists() else None
    except UnicodeError:
        raise MedqaError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        problem = getattr(error, "problem", None) or error
        raise MedqaError(f"{place}: {problem}.") from None
    if not isinstance(content or {}, dict):
        raise MedqaError(f"{path} should hold names with values.")
    return dict(content or {})
