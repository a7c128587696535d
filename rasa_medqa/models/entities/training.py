"""Trains the BiLSTM-CRF, from nothing or on from the shipped base."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tensorflow as tf

from rasa_medqa import pretrained
from rasa_medqa.errors import MedqaError
from rasa_medqa.models.exporting import export, stored_weights
from rasa_medqa.models.features import length_batches, pad
from rasa_medqa.models.fitting import Batch, Fitter, Schedule
from rasa_medqa.models.layers import mask_of, shipped_alphabet
from rasa_medqa.models.stored import StoredNetwork
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.sentence import Sentence, Span

from .network import SIGNATURE, EntityNetwork, log_likelihood
from .tagger import KIND, Tagger
from .tags import tag_count, to_tags

Example = tuple[Sentence, Sequence[Span]]
_BATCH = 32
# A long text is cut at the first punctuation after this many rows, unless little would be left.
_PIECE = 80
_SHORTEST_LAST_PIECE = 10
# A small data set gets more epochs, until training has taken this many steps.
_FEWEST_STEPS = 150
# A few examples are repeated up to this many rows, or the rehearsal text would drown them.
_ROWS_WANTED = 300
_MOST_REPEATS = 20
# The loss a character is small; this brings its gradients near the norm at which they are clipped.
_LOSS_SCALE = 10
_FROM_SCRATCH = Schedule(epochs=15, rate=3e-3)
_NEW_TYPES = Schedule(epochs=3, rate=1.5e-3)
# The base knows these types from far more text; a high rate would undo that.
_KNOWN_TYPES = Schedule(epochs=2, rate=3e-4)


@dataclass(frozen=True, kw_only=True)
class EntityOptions:
    """`complete` says that the examples mark every entity of the types that they use."""

    pretrained: bool = True
    complete: bool = True
    epochs: int | None = None
    seed: int = 0


class EntityTrainer:
    """One network in training."""

    def __init__(
        self,
        types: Sequence[str],
        base: StoredNetwork | None = None,
        seed: int = 0,
        language: str = "zh",
    ) -> None:
        tf.keras.utils.set_random_seed(seed)
        known: list[str] = base.description["types"] if base else []
        self.types = known + sorted(set(types) - set(known))
        self.alphabet = shipped_alphabet(language)
        self.network = EntityNetwork(tag_count(self.types), language)
        variables = self.network.trainable_variables
        if base:
            self._start_from(base)
            frozen = {variable.ref() for variable in self.network.embedder.variables}
            variables = [variable for variable in variables if variable.ref() not in frozen]
        self._fitter = Fitter(variables, self._loss)

    def _start_from(self, base: StoredNetwork) -> None:
        weights = self.network.get_weights()
        for ours, theirs in zip(weights, stored_weights(base), strict=True):
            # New types come after the base's, so its weights fill the leading corner.
            ours[tuple(map(slice, theirs.shape))] = theirs
        self.network.set_weights(weights)

    def _loss(self, text: tf.Tensor, tags: tf.Tensor) -> tf.Tensor:
        scores, transitions = self.network(text, training=True)
        mask = mask_of(text)
        total = tf.reduce_sum(log_likelihood(scores, tags, mask, transitions))
        return -_LOSS_SCALE * total / tf.reduce_sum(mask)

    def _pieces(
        self, sentence: Sentence, spans: Sequence[Span]
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Cut long text after punctuation: short rows train several times faster."""
        rows = self.alphabet.encode(sentence)
        placed = zip(self.alphabet.rows_of(sentence.text, spans), spans, strict=True)
        row_spans = [Span(within.start, within.stop, span.type) for within, span in placed]
        tags = to_tags(len(rows), row_spans, self.types)
        start = 0
        offsets = self.alphabet.offsets(sentence.text)
        for offset, (at, _) in enumerate(offsets[:-_SHORTEST_LAST_PIECE]):
            if offset - start >= _PIECE and not tags[offset] and not sentence.text[at].isalnum():
                yield rows[start : offset + 1], tags[start : offset + 1]
                start = offset + 1
        yield rows[start:], tags[start:]

    def fit(self, examples: Sequence[Example], epochs: int, rate: float) -> None:
        """Train on from the present weights."""
        pieces: list[tuple[np.ndarray, np.ndarray]] = []
        for sentence, spans in examples:
            pieces += self._pieces(sentence, spans)
        lengths = [len(tags) for _, tags in pieces]

        def padded(batch: np.ndarray) -> Batch:
            rows, tags = zip(*(pieces[i] for i in batch), strict=True)
            return pad(rows), pad(tags)

        def batches(generator: np.random.Generator) -> list[Batch]:
            return [padded(batch) for batch in length_batches(lengths, _BATCH, generator)]

        self._fitter.fit(batches, epochs, rate, "Entities")

    def save(self, folder: Path) -> None:
        """Write the model."""
        description = {"kind": KIND, "types": self.types, "characters": self.alphabet.characters}
        export(self.network, SIGNATURE, folder, description)


def _marked_types(examples: Sequence[Example]) -> set[str]:
    types: set[str] = set()
    for _, spans in examples:
        types.update(span.type for span in spans)
    return types


def _rehearsal(base: Tagger, examples: Sequence[Example], tokenizer: Tokenizer) -> list[Example]:
    """Return text as the base tags it, so that training does not make it forget."""
    lines = (pretrained.ENTITIES / "rehearsal.txt").read_text("utf-8").splitlines()
    sentences = [tokenizer(line) for line in lines]
    if _marked_types(examples) - set(base.types):
        # Rehearsal must not contradict the designer about a word that they have marked.
        marked: set[str] = set()
        for sentence, spans in examples:
            marked.update(sentence.text[span.start : span.end] for span in spans)
        sentences = [s for s in sentences if not any(word in s.text for word in marked)]
    return list(zip(sentences, base.tag(sentences), strict=True))


def _with_base_knowledge(
    examples: Sequence[Example], tokenizer: Tokenizer, complete: bool
) -> list[Example]:
    """Add what the base finds where the examples are silent, and text for it to rehearse on."""
    base = Tagger(pretrained.ENTITIES)
    settled = _marked_types(examples) if complete else set()
    tagged = base.tag([sentence for sentence, _ in examples])
    filled: list[Example] = []
    for (sentence, spans), found in zip(examples, tagged, strict=True):
        added = [span for span in found if span.type not in settled]
        filled.append((sentence, [*spans, *added]))
    repeats = min(_MOST_REPEATS, math.ceil(_ROWS_WANTED / len(filled)))
    return filled * repeats + _rehearsal(base, examples, tokenizer)


def train_entities(
    examples: Sequence[Example], tokenizer: Tokenizer, folder: Path, options: EntityOptions
) -> None:
    """Train a tagger for the examples' types, and for the base's if it starts from that."""
    types = _marked_types(examples)
    if not types:
        raise MedqaError("Training needs at least one marked entity.")
    language = tokenizer.language.code
    shipped = pretrained.of(KIND, language)
    base = StoredNetwork(shipped, KIND) if options.pretrained and shipped.exists() else None
    trainer = EntityTrainer(sorted(types), base, options.seed, language)
    schedule = _FROM_SCRATCH
    if base:
        examples = _with_base_knowledge(examples, tokenizer, options.complete)
        schedule = _KNOWN_TYPES if types <= set(base.description["types"]) else _NEW_TYPES
    epochs = options.epochs or schedule.epochs_for(len(examples), _BATCH, _FEWEST_STEPS)
    trainer.fit(examples, epochs, schedule.rate)
    trainer.save(folder)
