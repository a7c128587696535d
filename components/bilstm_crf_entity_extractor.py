"""Tags entities with a BiLSTM-CRF."""

from __future__ import annotations

import logging
import shutil
from pathlib import Path
from typing import Any

from pydantic import StrictBool, StrictInt, StrictStr
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.nlu.extractors.extractor import EntityExtractorMixin
from rasa.nlu.tokenizers.tokenizer import Tokenizer
from rasa.shared.exceptions import InvalidConfigException
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_medqa import pretrained
from rasa_medqa.files.atomic import read_versioned, write_versioned
from rasa_medqa.models.entities.tagger import Tagger
from rasa_medqa.models.stored import DESCRIPTION, GRAPH, WEIGHTS
from rasa_medqa.project.folder import Project
from rasa_medqa.project.template import LEXICON
from rasa_medqa.terms import tokenizer
from rasa_medqa.terms.files import read_lexicon
from rasa_medqa.text.sentence import Span

from ._base import Component, data_file
from ._messages import sentence_of
from ._options import Count, LanguageOptions

_FORMAT = 1
_TYPES_FILE = "types.json"
_ALWAYS_WANTED = {"disease", "symptom", "drug", "test"}

logger = logging.getLogger(__name__)


def _span(entity: dict[str, Any]) -> Span:
    return Span(entity["start"], entity["end"], entity["entity"])


def _marked_spans(example: Message) -> list[Span]:
    return [_span(entity) for entity in example.get("entities") or []]


class _Options(LanguageOptions):
    # Without it: diseases, symptoms, drugs, tests, and what the examples mark.
    types: list[StrictStr] | None = None
    epochs: Count | None = None
    pretrained: StrictBool = True
    seed: StrictInt = 0


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.ENTITY_EXTRACTOR, is_trainable=True)
class BiLstmCrfEntityExtractor(Component, EntityExtractorMixin):
    """Adds the entities that no earlier component has found."""

    OPTIONS = _Options
    _options: _Options
    # None if the language has no shipped tagger, and the examples mark nothing to learn.
    _tagger: Tagger | None
    _types: list[str]

    @classmethod
    def required_components(cls) -> list[type]:
        """Any tokenizer will do."""
        return [Tokenizer]

    def train(self, training_data: TrainingData) -> Resource:
        """Refine the shipped tagger with the marked examples; without any, use it as it is."""
        from rasa_medqa.models.entities.training import EntityOptions, train_entities
        from rasa_medqa.models.fitting import use_training_device

        examples = [
            (sentence_of(example, self._language), _marked_spans(example))
            for example in training_data.nlu_examples
            if example.get("text")
        ]
        marked = {span.type for _, spans in examples for span in spans}
        options = self._options.dict(exclude={"types", "language"})
        with self._storing() as folder:
            base = pretrained.of("entities", self._language.code)
            if marked:
                use_training_device(Project().settings().device)
                lexicon = read_lexicon(data_file(None, LEXICON, self._language))
                train_entities(
                    examples,
                    tokenizer.Tokenizer(lexicon, self._language),
                    folder,
                    EntityOptions(complete=False, **options),
                )
            elif self._options.pretrained and base.exists():
                for name in (DESCRIPTION, GRAPH, WEIGHTS):
                    shutil.copyfile(base / name, folder / name)
            else:
                logger.warning("No example marks an entity, so %s will find none.", self.name)
            types = self._options.types or sorted(marked | _ALWAYS_WANTED)
            write_versioned(folder / _TYPES_FILE, _FORMAT, {"types": types})
            self._read(folder)
        self._check_types()
        return self._resource

    def _check_types(self) -> None:
        if not self._tagger:
            return
        for kind in self._options.types or []:
            if kind not in self._tagger.types:
                raise InvalidConfigException(
                    f"{self.name} has no examples of the type {kind!r}. It knows: "
                    f"{', '.join(self._tagger.types)}."
                )

    def _read(self, folder: Path) -> None:
        self._tagger = Tagger(folder) if (folder / DESCRIPTION).exists() else None
        self._types = read_versioned(folder / _TYPES_FILE, _FORMAT)["types"]

    def process(self, messages: list[Message]) -> list[Message]:
        """Tag each message."""
        if not self._tagger:
            return messages
        tagged = self._tagger.tag([sentence_of(message, self._language) for message in messages])
        for message, spans in zip(messages, tagged, strict=True):
            earlier = message.get("entities") or []
            taken = [_span(entity) for entity in earlier if "start" in entity]
            found = [
                {
                    "entity": span.type,
                    "start": span.start,
                    "end": span.end,
                    "value": message.get("text")[span.start : span.end],
                }
                for span in spans
                if span.type in self._types and not any(map(span.overlaps, taken))
            ]
            message.set("entities", earlier + self.add_extractor_name(found), add_to_output=True)
        return messages
