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
    redis_url: str = ""
    photo_minutes: int = 60
    captioner: str = ""
    resnet_folder: str = ""
    vision_url: str = ""
    vision_model: str = ""
    vision_key: str = ""


_WEB = r"https?://[^\s/]+(?:/\S*)?", "an http or https address"
_FORMS = {
    "device": ("|".join(DEVICES), f"one of {', '.join(DEVICES)}"),
    "alert_webhook": _WEB,
    "vision_url": _WEB,
    "redis_url": (r"(?:rediss?|unix)://\S+", "a redis:// or rediss:// address"),
}
_BY_TYPE = {bool: ("True|False|true|false", "true or false"), int: (r"[1-9]\d{0,8}", "a whole number above 0")}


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
    if not isinstance(given, dict):
        raise MedqaError(f"{path}: `medqa` should hold names with values.")
    kinds = {field.name: type(field.default) for field in fields(Settings)}
    values: dict[str, Any] = {}
    for name, value in given.items():
        if name not in kinds:
            raise MedqaError(f"{path}: `medqa` has no setting {name}. It has: {', '.join(kinds)}.")
        text = "" if value is None else os.path.expandvars(str(value)).strip()
        if unset := re.search(r"\$\{(\w+)\}", text):
            raise MedqaError(f"{path}: {name} needs the environment variable {unset[1]}.")
        if text:
            form, wanted = _FORMS.get(name) or _BY_TYPE.get(kinds[name], (".+", "one line"))
            if not re.fullmatch(form, text):
                raise MedqaError(f"{path}: {name} should be {wanted}.")
            values[name] = text.lower() == "true" if kinds[name] is bool else kinds[name](text)
    return Settings(**values)
