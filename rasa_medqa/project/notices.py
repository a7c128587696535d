"""The wording of what a patient is told about their chat with staff, outside any Rasa turn."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from .template import starter_responses

# The payloads of the patient's two buttons. They never reach Rasa, so they need no intents.
LEAVE_MESSAGE = "/leave_message"
BACK_TO_BOT = "/back_to_bot"
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Notices:
    """A domain's responses, with the starter's for those that it lacks."""

    def __init__(self, responses: Mapping[str, Sequence[Any]], language: str) -> None:
        self._responses = {**starter_responses(language), **responses}

    def reply(self, response: str, **values: str) -> dict[str, Any]:
        """Return a response's text and buttons. Braces in the values stay as they are."""
        first = self._responses[response][0]
        text = _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), first.get("text", ""))
        return {"text": text, "buttons": first.get("buttons", []), "utter_action": response}

    def commands(self) -> dict[str, str]:
        """Map each text that presses one of the patient's two buttons to its payload."""
        commands: dict[str, str] = {}
        for payload in (LEAVE_MESSAGE, BACK_TO_BOT):
            commands[payload] = payload
            # The gate widens the slash of a payload that the project's domain does not have.
            commands[payload.replace("/", "／")] = payload
        for variants in self._responses.values():
            for button in variants[0].get("buttons") or ():
                if button.get("payload") in (LEAVE_MESSAGE, BACK_TO_BOT):
                    commands[button["title"].casefold()] = button["payload"]
        return commands
