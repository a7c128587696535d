"""Replies when a message cannot be read or an action has failed, where Rasa would be silent."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any, ClassVar

from pydantic import StrictInt
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.shared.core.domain import Domain
from rasa.shared.core.events import ActionExecuted, Event, UserUtteranceReverted
from rasa.shared.core.generator import TrackerWithCachedStates
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_medqa.project.folder import Project
from rasa_medqa.project.photos import has_photo
from rasa_medqa.project.template import OWN_ACTIONS, TRY_KNOWLEDGE
from rasa_medqa.text.languages import LANGUAGES

from ._options import LanguageOptions, language_in_training
from ._reflex_policy import LISTEN, PolicyOptions, ReflexPolicy, Turn

_NO_TEXT = "utter_no_text"
_TOO_LONG = "utter_too_long"
_UNAVAILABLE = "utter_unavailable"
_UNKNOWN_BUTTON = "utter_nothing_to_choose"
# `medqa serve` widens the slash of a payload that it does not accept.
_REFUSED_PAYLOAD = re.compile(r"\s*／([\w-]+)\s*(\{.*)?", re.DOTALL)

logger = logging.getLogger(__name__)


def _own_action_has_failed(turn: Turn) -> bool:
    """Our actions leave an event unless they fail. Only `action_try_knowledge` may be silent."""
    if not turn.actions or turn.actions[-1] == TRY_KNOWLEDGE:
        return False
    return turn.actions[-1] in OWN_ACTIONS and isinstance(turn.events[-1], ActionExecuted)


def _refused_intent(text: str, domain: Domain) -> str | None:
    """Return the intent of a payload that was not accepted, which a form would take for words."""
    payload = _REFUSED_PAYLOAD.fullmatch(text)
    if not payload:
        return None
    intent, entities = payload.groups()
    return intent if entities or intent in domain.intents else None


class _Options(PolicyOptions, LanguageOptions):
    # Above every policy but those for triage and photos.
    priority: StrictInt = 90


@DefaultV1Recipe.register(
    DefaultV1Recipe.ComponentType.POLICY_WITHOUT_END_TO_END_SUPPORT, is_trainable=True
)
class CourtesyPolicy(ReflexPolicy):
    """Refuses an empty or overlong message or an unknown button, and apologises for a failure.

    A refused message is taken back, so a form goes on where it was.
    """

    NEEDS: ClassVar[tuple[str, ...]] = (_NO_TEXT, _TOO_LONG, _UNAVAILABLE)
    OPTIONS = _Options
    _options: _Options

    @classmethod
    def fingerprint_addon(cls, config: dict[str, Any]) -> str:
        """Rasa's cache does not see the language."""
        return language_in_training()

    def _learn(self, trackers: list[TrackerWithCachedStates]) -> dict[str, Any]:
        return {"language": self._options.language_code(self._context)}

    @cached_property
    def _longest_message(self) -> int:
        # A model of the first release kept no language.
        code = self._learnt.get("language") or Project().language_code()
        # Most other languages need about as many letters as English does.
        return LANGUAGES.get(code, LANGUAGES["en"]).longest_message

    def _refusal(self, text: str, domain: Domain) -> str | None:
        """Return the response to a message that is not to be acted on."""
        if text.strip() and len(text) > self._longest_message:
            return _TOO_LONG
        if not any(map(str.isalnum, text)):
            return _NO_TEXT
        if _refused_intent(text, domain):
            return _UNKNOWN_BUTTON if _UNKNOWN_BUTTON in domain.responses else _NO_TEXT
        return None

    def _react(
        self, turn: Turn, tracker: DialogueStateTracker, domain: Domain
    ) -> tuple[str, Iterable[Event]] | None:
        # A turn of a test story has no channel, and its actions do not run.
        if not turn.message.input_channel:
            return None
        text = turn.message.text or ""
        refusal = self._refusal(text, domain)
        if refusal and not has_photo(turn.message.as_dict()):
            if turn.actions:
                return LISTEN, [UserUtteranceReverted()]
            if intent := _refused_intent(text, domain):
                logger.warning(
                    "A payload for the intent %s was refused: it is no button of the domain or of "
                    "this conversation's last turns. The setting button_intents allows others.",
                    intent,
                )
            return refusal, []
        if _UNAVAILABLE in turn.actions:
            return LISTEN, []
        if _own_action_has_failed(turn):
            return _UNAVAILABLE, []
        return None
