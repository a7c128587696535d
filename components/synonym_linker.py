"""Finds lexicon terms in running text, and gives entities their standard names."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from pydantic import StrictStr
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.nlu.extractors.extractor import EntityExtractorMixin
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_medqa.files.atomic import read_versioned, write_versioned
from rasa_medqa.project.template import LEXICON
from rasa_medqa.terms.lexicon import Lexicon
from rasa_medqa.terms.linker import DEFAULT_THRESHOLD
from rasa_medqa.terms.mentions import Mention, MentionFinder
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.sentence import Span

from ._base import Component, data_file, file_fingerprint
from ._messages import lexicon_with_nlu_data, text_of
from ._options import LanguageOptions, Share

_FORMAT = 2  # Format 1 had no broader terms, and still loads.
_TAGGER = "BiLstmCrfEntityExtractor"


class _Options(LanguageOptions):
    lexicon: StrictStr | None = None
    # At 1, only exact links are made.
    threshold: Share = DEFAULT_THRESHOLD
    # Limits the entities that it adds.
    types: list[StrictStr] | None = None


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.ENTITY_EXTRACTOR, is_trainable=True)
class SynonymLinker(Component, EntityExtractorMixin):
    """Sets each entity's `value`, `link_score` and `negated`. Place it after the extractors."""

    OPTIONS = _Options
    _options: _Options
    _finder: MentionFinder
    _synonyms: dict[str, str]

    @classmethod
    def fingerprint_addon(cls, config: dict[str, Any]) -> str:
        """Train again when the lexicon changes."""
        return file_fingerprint(data_file(config.get("lexicon"), LEXICON))

    def train(self, training_data: TrainingData) -> Resource:
        """Put the lexicon, with Rasa's synonyms and lookup tables, into the model."""
        path = data_file(self._options.lexicon, LEXICON, self._language)
        lexicon = lexicon_with_nlu_data(path, training_data)
        synonyms = {
            normalise(mention): value for mention, value in training_data.entity_synonyms.items()
        }
        with self._storing() as folder:
            write_versioned(
                folder / "lexicon.json", _FORMAT, {"terms": lexicon.to_json(), "synonyms": synonyms}
            )
            self._read(folder)
        return self._resource

    def _read(self, folder: Path) -> None:
        stored = read_versioned(folder / "lexicon.json", _FORMAT)
        self._finder = MentionFinder(
            Lexicon.from_json(stored["terms"]), self._options.threshold, self._language
        )
        self._synonyms = stored["synonyms"]

    def process(self, messages: list[Message]) -> list[Message]:
        """Link each message's entities."""
        for message in messages:
            text = text_of(message)
            placed = []
            unplaced = []
            for entity in message.get("entities") or []:
                # An entity of a button has no offsets, and one may lie beyond what is read.
                if "end" in entity and entity["end"] <= len(text):
                    placed.append(entity)
                else:
                    unplaced.append(entity)
            message.set("entities", self._linked(text, placed) + unplaced, add_to_output=True)
        return messages

    def _linked(self, text: str, entities: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Link the entities of earlier components, and add the terms that they have missed."""
        given = {
            Span(entity["start"], entity["end"], entity["entity"]): entity for entity in entities
        }
        tagged = [span for span, entity in given.items() if entity.get("extractor") == _TAGGER]
        from_others = [span for span in given if span not in tagged]
        wanted = self._options.types
        return [
            self._entity(text, mention, given.get(mention.span))
            for mention in self._finder.find(text, tagged, from_others)
            if mention.span in given or not wanted or mention.span.type in wanted
        ]

    def _entity(self, text: str, mention: Mention, given: dict[str, Any] | None) -> dict[str, Any]:
        span = mention.span
        words = text[span.start : span.end]
        entity = dict(
            given
            or {
                "entity": span.type,
                "start": span.start,
                "end": span.end,
                "value": words,
                "extractor": self.name,
            }
        )
        # Another component may have resolved the value already, to a date or a number.
        if entity["value"] == words:
            name = mention.link.term.name if mention.link else words
            standard = self._synonyms.get(normalise(name), name)
            entity["value"] = self._synonyms.get(normalise(words)) or standard
            entity["link_score"] = mention.link.score if mention.link else None
        entity["negated"] = mention.negated
        if mention.negated:
            # Rasa's `from_entity` passes over an entity with another role.
            entity["role"] = "negated"
        return entity
