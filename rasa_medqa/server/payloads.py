"""Rasa obeys any typed `/intent{...}`. Here only what a button could send keeps that power."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

# `{name}`, but not the doubled braces that stand for a brace itself.
_PLACEHOLDER = re.compile(r"(?<!\{)\{\w+\}")
# What may fill a placeholder: the inside of a JSON string, as long as an escaped entry id.
_STRING = r'(?:[^"\\]|\\.){0,1200}'
# The web chat opens with the first, and the actions make buttons of the second.
_OWN_PAYLOADS = ("/greet", '/choose_entry{{"entry_id": "{entry_id}"}}')


def _payloads(response: Mapping[str, Any]) -> list[str]:
    buttons = [*(response.get("buttons") or ()), *(response.get("quick_replies") or ())]
    return [str(button.get("payload") or "") for button in buttons]


def _pattern(payload: str) -> str:
    """Return a regular expression for a payload, whatever fills its placeholders."""
    patterns = []
    for part in _PLACEHOLDER.split(payload):
        plain = part.replace("{{", "{").replace("}}", "}")
        with_any_spacing = re.escape(plain).replace(r"\ ", " *")
        patterns.append(with_any_spacing)
    return _STRING.join(patterns)


class Payloads:
    """The buttons of a domain's responses, and further intents that take no entities."""

    def __init__(self, responses: Mapping[str, Sequence[Any]], intents: Sequence[str] = ()) -> None:
        payloads = [*_OWN_PAYLOADS, *(f"/{intent}" for intent in intents)]
        for variants in responses.values():
            for variant in variants:
                payloads += _payloads(variant)
        self._allowed = re.compile("|".join(map(_pattern, payloads)))

    def defused(self, text: str) -> str:
        """Return the text, with a full-width slash if it must be read as plain words."""
        if text.lstrip().startswith("/") and not self._allowed.fullmatch(text):
            return text.replace("/", "／", 1)
        return text


def restored_if_offered(text: str, tracker: Any) -> str:
    """Undo `defused` for a button that the bot has shown in this conversation."""
    if not text.startswith("／"):
        return text
    payload = text.replace("／", "/", 1)
    replies = (event.data for event in tracker.events if event.type_name == "bot")
    return payload if any(payload in _payloads(reply) for reply in replies) else text
