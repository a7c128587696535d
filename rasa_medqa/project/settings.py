"""The operator's settings, under `medqa:` in endpoints.yml."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from rasa_medqa.errors import MedqaError
from rasa_medqa.networks.devices import DEVICES


@dataclass(frozen=True, kw_only=True)
class Settings:
    """docs/operators.md describes each."""

    device: str = "auto"
    alert_webhook: str = ""


def read_yaml(path: Path) -> dict[str, Any]:
    """Return the mapping in a YAML file; an absent or empty file has none."""
    try:
        content = YAML(typ="safe").load(path.read_text("utf-8-sig")) if path.exists() else None
    except UnicodeError:
        raise MedqaError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        raise MedqaError(
            f"{path}{f', line {mark.line + 1}' if mark else ''}: {problem or error}."
        ) from None
    if not isinstance(content or {}, dict):
        raise MedqaError(f"{path} should hold names with values.")
    return dict(content or {})


def read_settings(path: Path) -> Settings:
    """Read and check the settings. `${NAME}` stands for an environment variable, as in Rasa."""
    given = read_yaml(path).get("medqa") or {}
    names = [field.name for field in fields(Settings)]
    if not isinstance(given, dict) or not set(given) <= set(names):
        raise MedqaError(f"{path}: `medqa` takes only {' and '.join(names)}.")
    settings = Settings(
        **{name: os.path.expandvars(str(v)) for name, v in given.items() if v is not None}
    )
    if settings.device not in DEVICES:
        raise MedqaError(f"{path}: device should be one of {', '.join(DEVICES)}.")
    if settings.alert_webhook and not re.fullmatch(
        r"https?://[^\s$/]+(?:/\S*)?", settings.alert_webhook
    ):
        raise MedqaError(f"{path}: alert_webhook should be an http or https address.")
    return settings
