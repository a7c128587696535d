"""Checks the parts of a bot's files that Rasa reads, for what would silently have no effect."""

from __future__ import annotations

import logging
from urllib.parse import urlsplit

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.yaml import read_yaml
from rasa_medqa.project.folder import Project
from rasa_medqa.project.misplaced import BLOCK, RASA_KEYS
from rasa_medqa.project.variables import bare_variables, expanded

# Why `medqa serve` ignores these keys of Rasa's.
_IGNORED = {
    "nlu": "parses messages with its own model",
    "models": "trains its model from the project's files",
    "action_endpoint": "runs the project's actions itself",
}
# Rasa's own stores wait for their server on the event loop.
_BLOCKING_STORES = {
    "tracker_store": ("sql", "redis", "mongod", "dynamo"),
    "lock_store": ("redis",),
}
logger = logging.getLogger(__name__)


def check_configuration(project: Project) -> None:
    """Refuse what cannot have been meant, and warn of what is ignored."""
    for path in (project.root / "config.yml", project.root / "credentials.yml"):
        for key in read_yaml(path):
            if str(key).lower() in (BLOCK, "alert_webhook"):
                raise MedqaError(f"{path}: `{key}` belongs in endpoints.yml.")
    _check_credentials(project)
    for key, block in read_yaml(project.root / "endpoints.yml").items():
        if warning := _warning_about(key, block):
            logger.warning("endpoints.yml: %s", warning)


def _check_credentials(project: Project) -> None:
    """Refuse `$NAME`, which Rasa would take for the secret itself, and an empty variable."""
    path = project.root / "credentials.yml"
    for channel, options in read_yaml(path).items():
        if not isinstance(options, dict):
            continue
        for name, value in options.items():
            place = f"{path}: {name} of {channel}"
            if bare := bare_variables(str(value)):
                raise MedqaError(f"{place} should give its variable as ${{{bare[0]}}}.")
            expanded(str(value), place)  # Only for the error that it may raise.


def _is_on_this_machine(block: object) -> bool:
    url = str(block.get("url")) if isinstance(block, dict) else ""
    return urlsplit(url).hostname in ("localhost", "127.0.0.1")


def _warning_about(key: str, block: object) -> str:
    if key == BLOCK or not block:
        return ""
    if key not in RASA_KEYS:
        return f"neither Rasa nor `medqa serve` reads `{key}`."
    # Every project names a local action server, for plain `rasa run`.
    if key == "action_endpoint" and _is_on_this_machine(block):
        return ""
    if key in _IGNORED:
        return f"`medqa serve` ignores `{key}`, since it {_IGNORED[key]}."
    kind = str(block.get("type")).lower() if isinstance(block, dict) else ""
    if kind in _BLOCKING_STORES.get(key, ()):
        return (
            f"while the server of `{key}` hangs, so does the bot, even for an emergency. "
            "database_url and redis_url under `medqa:` do not have that fault."
        )
    return ""
