"""Trains the intent CNN and calibrates its confidence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tensorflow as tf
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from rasa_medqa import pretrained
from rasa_medqa.errors import MedqaError
from rasa_medqa.models.exporting import export, stored_weights
from rasa_medqa.models.features import Alphabet, length_batches, pad
from rasa_medqa.models.fitting import Batch, Fitter, Schedule
from rasa_medqa.models.layers import shipped_alphabet
from rasa_medqa.models.stored import StoredNetwork
from rasa_medqa.text.sentence import Sentence

from .augmentation import Augmenter
from .classifier import KIND, encode
from .network import SIGNATURE, IntentNetwork

_BATCH = 48
_CALIBRATION_BATCH = 256
# A small data set gets more epochs, until training has taken this many steps.
_FEWEST_STEPS = 300
_FEWEST_STEPS_FROM_SCRATCH = 900
_LABEL_SMOOTHING = 0.02
# The share of the examples that each epoch replaces with a variant.
_AUGMENTED_SHARE = 0.5
_NEW_LABELS = Schedule(epochs=8, rate=2e-3)
# The base has learnt its own labels from far more text; a high rate would undo that.
_KNOWN_LABELS = Schedule(epochs=2, rate=2e-4)
# An intent with fewer examples needs them all for training.
_FEWEST_TO_SPARE = 10
# A temperature fitted on fewer examples is noise.
_FEWEST_TO_CALIBRATE = 30
_TEMPERATURE_BOUNDS = (0.4, 4)
# After calibration the held-out examples are learnt too: repeated, mixed with twice as many
# others so that those are not forgotten, and at a lower rate.
_HELD_REPEATS = 3
_OTHERS_A_HELD_EXAMPLE = 6
_CATCH_UP_EPOCHS = 2
_CATCH_UP_RATE_SHARE = 0.25


@dataclass(frozen=True, kw_only=True)
class IntentOptions:
    """The parts of the method. Without `pos` or `matrix` the shipped base does not fit."""

    pos: bool = True
    matrix: bool = True
    augment: bool = True
    pretrained: bool = True
    epochs: int | None = None
    seed: int = 0


class IntentTrainer:
    """One network in training. Targets are rows of probabilities, so a teacher's will do."""

    def __init__(self, labels: Sequence[str], options: IntentOptions, language: str = "zh") -> None:
        tf.keras.utils.set_random_seed(options.seed)
        self.labels = list(labels)
        self.options = options
        self.alphabet: Alphabet = shipped_alphabet(language)
        self.network = IntentNetwork(len(labels), language, pos=options.pos, matrix=options.matrix)
        self.has_base = False
        self.known_labels = False
        variables = self.network.trainable_variables
        base = pretrained.of(KIND, language)
        if options.pretrained and options.pos and options.matrix:
            if base.exists():
                self._start_from(StoredNetwork(base, KIND))
            # Characters that a designer's data lacks must stay comparable with those it has.
            variables = [v for v in variables if v is not self.network.embedder.characters]
        self._fitter = Fitter(variables, self._loss)

    def _start_from(self, base: StoredNetwork) -> None:
        self.has_base = True
        *body, kernel, bias = stored_weights(base)
        self.known_labels = set(self.labels) <= set(base.description["labels"])
        head = self.network.get_weights()[-2:]
        if self.known_labels:
            columns = [base.description["labels"].index(label) for label in self.labels]
            head = [kernel[:, columns], bias[columns]]
        self.network.set_weights([*body, *head])

    def _loss(self, text: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        logits = self.network(text, training=True)
        return tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(targets, logits))

    def fit(
        self, sentences: Sequence[Sentence], targets: np.ndarray, epochs: int, rate: float
    ) -> None:
        """Train on from the present weights."""
        augmenter = Augmenter(sentences)
        plain = [encode(self.alphabet, sentence) for sentence in sentences]

        def batches(generator: np.random.Generator) -> list[Batch]:
            rows = list(plain)
            if self.options.augment:
                for i in np.flatnonzero(generator.random(len(rows)) < _AUGMENTED_SHARE):
                    rows[i] = encode(self.alphabet, augmenter.vary(sentences[i], generator))
            epoch: list[Batch] = []
            for indexes in length_batches(list(map(len, rows)), _BATCH, generator):
                inputs = pad([rows[i] for i in indexes])
                epoch.append((inputs, targets[indexes].astype(np.float32)))
            return epoch

        self._fitter.fit(batches, epochs, rate, "Intents")

    def temperature(self, sentences: Sequence[Sentence], classes: np.ndarray) -> float:
        """Return the divisor of the logits that makes held-out labels likeliest."""
        rows = [encode(self.alphabet, sentence) for sentence in sentences]
        logits = np.zeros((len(rows), len(self.labels)))
        for batch in length_batches(list(map(len, rows)), _CALIBRATION_BATCH):
            logits[batch] = self.network(pad([rows[i] for i in batch]))

        def negative_log_likelihood(temperature: float) -> float:
            log_probabilities = log_softmax(logits / temperature, axis=1)
            return float(-log_probabilities[np.arange(len(rows)), classes].mean())

        best = minimize_scalar(
            negative_log_likelihood, bounds=_TEMPERATURE_BOUNDS, method="bounded"
        )
        return float(best.x)

    def save(self, folder: Path, temperature: float) -> None:
        """Write the model."""
        description = {"kind": KIND, "labels": self.labels, "temperature": temperature}
        export(
            self.network, SIGNATURE, folder, {**description, "characters": self.alphabet.characters}
        )


def _held_out(classes: np.ndarray, seed: int) -> np.ndarray:
    """Return the positions of a tenth of the examples, or none if too few can be spared."""
    size_of_own_class = np.bincount(classes)[classes]
    spare = np.flatnonzero(size_of_own_class >= _FEWEST_TO_SPARE)
    count = len(spare) // 10
    if count < _FEWEST_TO_CALIBRATE:
        return np.array([], int)
    return np.random.default_rng(seed).permutation(spare)[:count]


def train_intents(
    examples: Sequence[tuple[Sentence, str]], folder: Path, options: IntentOptions
) -> None:
    """Train on nine tenths, calibrate on the rest, then take the rest in too."""
    labels = sorted({label for _, label in examples})
    if len(labels) < 2:
        raise MedqaError("Training needs examples of at least two intents.")
    trainer = IntentTrainer(labels, options, examples[0][0].language.code)
    sentences = [sentence for sentence, _ in examples]
    classes = np.array([trainer.labels.index(label) for _, label in examples])
    one_hot = np.eye(len(labels))[classes]
    targets = one_hot * (1 - _LABEL_SMOOTHING) + _LABEL_SMOOTHING / len(labels)
    held = _held_out(classes, options.seed)
    kept = np.setdiff1d(np.arange(len(examples)), held)
    schedule = _KNOWN_LABELS if trainer.known_labels else _NEW_LABELS
    steps = _FEWEST_STEPS if trainer.has_base else _FEWEST_STEPS_FROM_SCRATCH
    epochs = options.epochs or schedule.epochs_for(len(kept), _BATCH, steps)
    trainer.fit([sentences[i] for i in kept], targets[kept], epochs, schedule.rate)
    temperature = 1.0
    if len(held):
        temperature = trainer.temperature([sentences[i] for i in held], classes[held])
        if trainer.known_labels:
            # The base may have seen these very examples, and would then seem surer than it is.
            temperature = max(temperature, 1.0)
        others = np.random.default_rng(0).permutation(kept)[: _OTHERS_A_HELD_EXAMPLE * len(held)]
        again = np.concatenate([np.tile(held, _HELD_REPEATS), others])
        rate = _CATCH_UP_RATE_SHARE * schedule.rate
        trainer.fit([sentences[i] for i in again], targets[again], _CATCH_UP_EPOCHS, rate)
    trainer.save(folder, temperature)
