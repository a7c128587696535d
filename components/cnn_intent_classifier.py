"""Classifies intents with a small CNN."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from pydantic import StrictBool, StrictInt
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.nlu.classifiers.classifier import IntentClassifier
from rasa.nlu.tokenizers.tokenizer import Tokenizer
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_medqa.files.atomic import read_versioned, write_versioned
from rasa_medqa.models.intent.classifier import Classifier
from rasa_medqa.project.folder import Project
from rasa_medqa.text.normalise import squeeze
from rasa_medqa.text.sentence import Sentence

from ._base import Component
from ._messages import sentence_of
from ._options import Count, LanguageOptions

_RANKING_LENGTH = 10
_EXAMPLES = "examples.json"
_FORMAT = 1
# The confidence that a training example gets before the network's is added.
_KNOWN_SHARE = 0.95


def _intents_by_text(examples: Iterable[tuple[Sentence, str]]) -> dict[str, str]:
    """Return each example's intent by its text, leaving out a text that has several."""
    intents = defaultdict(set)
    for sentence, intent in examples:
        intents[squeeze(sentence.text)].add(intent)
    return {text: names.pop() for text, names in intents.items() if text and len(names) == 1}


class _Options(LanguageOptions):
    # Without it, the number follows the amount of data.
    epochs: Count | None = None
    pos: StrictBool = True
    matrix: StrictBool = True
    augment: StrictBool = True
    pretrained: StrictBool = True
    seed: StrictInt = 0


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.INTENT_CLASSIFIER, is_trainable=True)
class CnnIntentClassifier(Component, IntentClassifier):
    """Sets `intent` and `intent_ranking`, with calibrated confidence."""

    OPTIONS = _Options
    _options: _Options
    _classifier: Classifier
    _known: dict[str, str]

    @classmethod
    def required_components(cls) -> list[type]:
        """Any tokenizer will do."""
        return [Tokenizer]

    def train(self, training_data: TrainingData) -> Resource:
        """Train on the examples that have an intent."""
        from rasa_medqa.models.fitting import use_training_device
        from rasa_medqa.models.intent.training import IntentOptions, train_intents

        use_training_device(Project().settings().device)
        examples = [
            (sentence_of(example, self._language), example.get("intent"))
            for example in training_data.intent_examples
            if example.get("text")
        ]
        options = IntentOptions(**self._options.dict(exclude={"language"}))
        with self._storing() as folder:
            train_intents(examples, folder, options)
            write_versioned(folder / _EXAMPLES, _FORMAT, {"intents": _intents_by_text(examples)})
            self._read(folder)
        return self._resource

    def _read(self, folder: Path) -> None:
        self._classifier = Classifier(folder)
        # A model of the first release kept no examples.
        has_examples = (folder / _EXAMPLES).exists()
        self._known = read_versioned(folder / _EXAMPLES, _FORMAT)["intents"] if has_examples else {}

    def _rank(self, sentence: Sentence) -> list[tuple[str, float]]:
        """Rank the intents. An example that a designer wrote keeps its own, however short it is."""
        ranked = self._classifier.rank(sentence)
        if not (known := self._known.get(squeeze(sentence.text))):
            return ranked
        shares = {name: confidence * (1 - _KNOWN_SHARE) for name, confidence in ranked}
        shares[known] += _KNOWN_SHARE
        return sorted(shares.items(), key=lambda share: -share[1])

    def process(self, messages: list[Message]) -> list[Message]:
        """Classify each message."""
        for message in messages:
            ranked = self._rank(sentence_of(message, self._language))[:_RANKING_LENGTH]
            ranking = [{"name": name, "confidence": confidence} for name, confidence in ranked]
            message.set("intent", dict(ranking[0]), add_to_output=True)
            message.set("intent_ranking", ranking, add_to_output=True)
        return messages
