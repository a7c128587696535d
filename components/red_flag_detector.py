"""Marks messages that may be an emergency or a risk of self-harm."""

from __future__ import annotations

import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar

from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_medqa import pretrained
from rasa_medqa.files.atomic import read_versioned, write_versioned
from rasa_medqa.project.folder import Project
from rasa_medqa.project.template import RED_FLAGS
from rasa_medqa.text.languages import LANGUAGES
from rasa_medqa.triage.detector import Triage
from rasa_medqa.triage.rules import flags_from_json

from ._base import Component, Kinds, data_file, file_fingerprint

_FORMAT = 1


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.INTENT_CLASSIFIER, is_trainable=True)
class RedFlagDetector(Component):
    """Sets `triage` and `triage_kind`, for `TriagePolicy`. It needs no other component."""

    OPTIONS: ClassVar[Kinds] = {"red_flags": str}
    _triage: Triage

    @staticmethod
    def get_default_config() -> dict[str, Any]:
        """Without `red_flags`: the project's red_flags.csv, or else the starter's."""
        return {"red_flags": None}

    @classmethod
    def fingerprint_addon(cls, config: dict[str, Any]) -> str:
        """Train again when the red flags change."""
        return file_fingerprint(data_file(config.get("red_flags"), RED_FLAGS))

    def train(self, training_data: TrainingData) -> Resource:
        """Put the red flags and the shipped network into the model."""
        flags = Project().red_flags(data_file(self._config["red_flags"], RED_FLAGS))
        with self._storing() as folder:
            write_versioned(folder / "red_flags.json", _FORMAT, {"flags": list(map(asdict, flags))})
            for code in LANGUAGES:
                shutil.copytree(pretrained.of("triage", code), folder / code)
            self._read(folder)
        return self._resource

    def _read(self, folder: Path) -> None:
        self._triage = Triage(
            flags_from_json(read_versioned(folder / "red_flags.json", _FORMAT)["flags"]),
            {code: folder / code for code in LANGUAGES if (folder / code).exists()},
        )

    def process(self, messages: list[Message]) -> list[Message]:
        """Assess each message."""
        for message in messages:
            assessment = self._triage.assess(str(message.get("text") or ""))
            message.set("triage", assessment.level, add_to_output=True)
            message.set("triage_kind", assessment.kind, add_to_output=True)
        return messages
