"""Finds settings that stand where nothing would read them.

endpoints.yml may also hold blocks of Rasa's and of a designer's own, so a key that is merely
unknown is no error.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from rasa_medqa.errors import MedqaError

BLOCK = "medqa"
RASA_KEYS = (
    "action_endpoint",
    "tracker_store",
    "lock_store",
    "event_broker",
    "nlg",
    "nlu",
    "models",
)
# No other block has a use for these. Somebody's own store may well take a `database_url`.
_OURS_ALONE = ("alert_webhook", "rest_token", "console_token", "open_rest")
# From this ratio of difflib's, a key counts as a typo.
_LEAST_SIMILARITY = 0.8


def _meant(key: object, names: Collection[str]) -> str:
    """Return the name of which a key is a likely misspelling, if there is one."""
    matches = get_close_matches(str(key).lower(), names, n=1, cutoff=_LEAST_SIMILARITY)
    return matches[0] if matches else ""


def refuse_misplaced(path: Path, content: Mapping[str, Any], settings: Collection[str]) -> None:
    """Name a setting outside `medqa:`, and a misspelling of that key."""
    for key, value in content.items():
        if key == BLOCK:
            continue
        if key not in RASA_KEYS:
            if _meant(key, [BLOCK]) or str(key).lower().endswith(BLOCK):
                raise MedqaError(f"{path}: `{key}` should be spelt `{BLOCK}`.")
            if setting := _meant(key, settings):
                spelling = "" if setting == key else f", as {setting}"
                raise MedqaError(f"{path}: {key} should be indented under `{BLOCK}:`{spelling}.")
        if not isinstance(value, dict):
            continue
        out_of_place = settings if key == "action_endpoint" else _OURS_ALONE
        for name in value:
            if name == BLOCK:
                raise MedqaError(
                    f"{path}: `{BLOCK}:` is under `{key}:`, and should not be indented."
                )
            if name in out_of_place:
                raise MedqaError(f"{path}: {name} is under `{key}:`, and belongs under `{BLOCK}:`.")
