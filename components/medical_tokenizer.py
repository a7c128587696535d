"""Tokenises with the lexicon: Chinese by jieba, English by spaCy."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pydantic import StrictBool, StrictStr
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.engine.storage.storage import ModelStorage
from rasa.nlu.tokenizers.tokenizer import Token, Tokenizer
from rasa.shared.exceptions import InvalidConfigException
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_medqa.files.atomic import read_versioned, write_versioned
from rasa_medqa.project.template import LEXICON
from rasa_medqa.terms import tokenizer
from rasa_medqa.terms.lexicon import Lexicon
from rasa_medqa.text.en.words import tags_from_model

from ._base import Component, data_file, file_fingerprint
from ._messages import LONGEST_READ, lexicon_with_nlu_data
from ._options import LanguageOptions

_FORMAT = 2  # Format 1 had no broader terms, and still loads.
_DEFAULT_SPACY_MODEL = "en_core_web_sm"


class _Options(LanguageOptions):
    lexicon: StrictStr | None = None
    spacy_model: StrictStr | None = None
    # Every Rasa tokenizer has these three.
    intent_tokenization_flag: StrictBool = False
    intent_split_symbol: StrictStr = "_"
    prefix_separator_symbol: StrictStr | None = None


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.MESSAGE_TOKENIZER, is_trainable=True)
class MedicalTokenizer(Component, Tokenizer):
    """Tokens hold normalised text, offsets into the original, and `pos`, `term` and `term_type`."""

    OPTIONS = _Options
    _options: _Options

    def __init__(self, config: dict[str, Any], storage: ModelStorage, resource: Resource) -> None:
        Component.__init__(self, config, storage, resource)
        Tokenizer.__init__(self, self._options.dict())
        self._tokenizer = tokenizer.Tokenizer(Lexicon())
        self._spacy_model = ""

    def _chosen_spacy_model(self) -> str:
        """Return the option's model, or else for English the default one if it is installed."""
        if self._options.spacy_model is not None:
            return self._options.spacy_model
        has_default = self._language.code == "en" and find_spec(_DEFAULT_SPACY_MODEL)
        return _DEFAULT_SPACY_MODEL if has_default else ""

    def _use_spacy_model(self, name: str) -> None:
        if name and not find_spec(name):
            raise InvalidConfigException(
                f"MedicalTokenizer needs the spaCy model {name}. Install it, or train "
                "again without it."
            )
        self._spacy_model = name

    @classmethod
    def fingerprint_addon(cls, config: dict[str, Any]) -> str:
        """Train again when the lexicon changes."""
        return file_fingerprint(data_file(config.get("lexicon"), LEXICON))

    def train(self, training_data: TrainingData) -> Resource:
        """Put the lexicon into the model."""
        path = data_file(self._options.lexicon, LEXICON, self._language)
        lexicon = lexicon_with_nlu_data(path, training_data)
        self._tokenizer = tokenizer.Tokenizer(lexicon, self._language)
        self._use_spacy_model(self._chosen_spacy_model())
        with self._storing() as folder:
            write_versioned(
                folder / "lexicon.json",
                _FORMAT,
                {"terms": lexicon.to_json(), "spacy_model": self._spacy_model},
            )
        return self._resource

    def _read(self, folder: Path) -> None:
        stored = read_versioned(folder / "lexicon.json", _FORMAT)
        self._use_spacy_model(stored["spacy_model"])
        self._tokenizer = tokenizer.Tokenizer(Lexicon.from_json(stored["terms"]), self._language)

    def process_training_data(self, training_data: TrainingData) -> TrainingData:
        """Tokenise the examples, and stamp them so that a new lexicon retrains what follows."""
        for example in training_data.training_examples:
            example.set("lexicon", self._language_code + self._tokenizer.lexicon.fingerprint)
        return super().process_training_data(training_data)

    def tokenize(self, message: Message, attribute: str) -> list[Token]:
        """Tokenise one attribute of a message."""
        text = message.get(attribute)[:LONGEST_READ]
        tags = tags_from_model(text, self._spacy_model) if self._spacy_model else {}
        tokens = []
        for word in self._tokenizer(text).tokens:
            pos = tags.get(word.start, word.pos)
            data = {"pos": pos, "term": word.term, "term_type": word.term_type}
            tokens.append(Token(word.text, word.start, word.end, data))
        if text and not tokens:
            # Rasa's featurizers fail on a text without tokens.
            return [Token(text, 0)]
        return tokens
