"""Sends a message with a photo to `action_caption_image`, whatever its text."""

from __future__ import annotations

from collections.abc import Iterable
from typing import ClassVar

from pydantic import StrictInt
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.shared.core.domain import Domain
from rasa.shared.core.events import ActionExecuted, Event
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_medqa.project.photos import has_photo

from ._reflex_policy import LISTEN, PolicyOptions, ReflexPolicy, Turn, leaving_form

_ACTION = "action_caption_image"


class _Options(PolicyOptions):
    # Below triage, which reads the text that came with the photo.
    priority: StrictInt = 95


@DefaultV1Recipe.register(
    DefaultV1Recipe.ComponentType.POLICY_WITHOUT_END_TO_END_SUPPORT, is_trainable=True
)
class PhotoPolicy(ReflexPolicy):
    """Ends any form and runs the photo's action.

    A rule cannot do this: the text keeps its own intent, and a form would swallow it.
    """

    NEEDS: ClassVar[tuple[str, ...]] = (_ACTION,)
    OPTIONS = _Options

    def _react(
        self, turn: Turn, tracker: DialogueStateTracker, domain: Domain
    ) -> tuple[str, Iterable[Event]] | None:
        if not has_photo(turn.message.as_dict()):
            return None
        if not turn.actions:
            return _ACTION, leaving_form(tracker)
        # An action that left no event has failed, and `CourtesyPolicy` apologises for that.
        failed = turn.actions == [_ACTION] and isinstance(turn.events[-1], ActionExecuted)
        return None if failed else (LISTEN, [])
