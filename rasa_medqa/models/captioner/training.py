"""Trains a caption decoder on cached regions, resuming where an earlier run stopped."""

from __future__ import annotations

import hashlib
import math
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy
import tensorflow as tf
from sklearn.decomposition import PCA

from rasa_medqa.errors import MedqaError
from rasa_medqa.models.captioner.examples import Captioned
from rasa_medqa.models.exporting import export
from rasa_medqa.models.features import length_batches, pad
from rasa_medqa.models.fitting import Batch, Fitter

from .calibration import CALIBRATION_PICTURES, calibrate
from .captioner import END, KIND, LONGEST, PADDING, SCENES, START, UNKNOWN, picture_vector, units
from .network import SIGNATURE, CaptionNetwork

_IMAGES_A_BATCH = 24
# An image's regions are projected once for all its captions. Flickr8k and COCO have five each.
_CAPTIONS_AN_IMAGE = 5
_MOST_WORDS = 4000
_FEWEST_WORDS = 3
# From this many images on, rare words are left out of the vocabulary.
_LARGE_SET = 1000
# A word that occurs less often is rare.
_FEWEST_USES = 4
_LABEL_SMOOTHING = 0.1
_LEARNING_RATE = 2e-3
_FEWEST_EPOCHS = 10
# A small set gets more epochs, to reach this many steps.
_FEWEST_STEPS = 100
# The principal axes that describe the training pictures.
_MOST_AXES = 256
# The pictures that those axes are fitted on.
_MOST_FITTED = 10_000
# With fewer pictures than this, none can be spared to choose the thresholds on.
_FEWEST_TO_CALIBRATE = 200
_HELD_OUT_SHARE = 1 / 8


@dataclass(frozen=True, kw_only=True)
class CaptionerOptions:
    """`pairs` switches the pair unit."""

    language: str = "zh"
    pairs: bool = True
    epochs: int | None = None
    seed: int = 0


@dataclass(frozen=True)
class _Epoch:
    """Reads each batch from disk as it is needed, since all the regions may not fit in memory."""

    regions: np.ndarray
    captions: list[list[np.ndarray]]
    batches: list[np.ndarray]
    generator: np.random.Generator

    def __len__(self) -> int:
        return len(self.batches)

    def __iter__(self) -> Iterator[Batch]:
        for batch in self.batches:
            captions = []
            for image in batch:
                captions += self._draw(self.captions[image])
            yield np.asarray(self.regions[batch]), pad(captions)

    def _draw(self, captions: list[np.ndarray]) -> list[np.ndarray]:
        """An image with too few captions repeats some."""
        order = np.resize(self.generator.permutation(len(captions)), _CAPTIONS_AN_IMAGE)
        return [captions[n] for n in order]


def _vocabulary(rows: Sequence[Captioned]) -> list[str]:
    counts: Counter[str] = Counter()
    for row in rows:
        counts.update(units(" ".join(row.captions)))
    fewest = _FEWEST_USES if len(rows) >= _LARGE_SET else 1
    common = [word for word, count in counts.most_common(_MOST_WORDS) if count >= fewest]
    if len(common) < _FEWEST_WORDS:
        raise MedqaError("Training needs captions with at least three different words.")
    special_tokens = (PADDING, START, END, UNKNOWN)
    return [""] * len(special_tokens) + common


def _token_ids(row: Captioned, ids: dict[str, int]) -> list[np.ndarray]:
    """A caption that is too long is cut, and loses its END."""
    captions = []
    for text in row.captions:
        tokens = [START, *(ids.get(unit, UNKNOWN) for unit in units(text)), END]
        captions.append(np.array(tokens[: LONGEST + 2], np.int32))
    return captions


def _split(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the pictures to fit the principal axes on, and those held out to calibrate on."""
    order = np.random.default_rng(0).permutation(count)[:_MOST_FITTED]
    held_out = int(len(order) * _HELD_OUT_SHARE) if count >= _FEWEST_TO_CALIBRATE else 0
    return order[held_out:], order[:held_out][:CALIBRATION_PICTURES]


def _principal_axes(vectors: np.ndarray) -> np.ndarray:
    """Return the vectors' mean, and below it their principal axes."""
    analysis = PCA(min(_MOST_AXES, len(vectors)), random_state=0).fit(vectors)
    return np.ascontiguousarray(np.vstack([analysis.mean_, analysis.components_]), np.float16)


def _loss(network: CaptionNetwork, images: tf.Tensor, tokens: tf.Tensor) -> tf.Tensor:
    states, _ = network.states(tf.cast(images, tf.float32), tokens[:, :-1], training=True)
    mask = tokens[:, 1:] != PADDING
    logits = network.logits(tf.boolean_mask(states, mask))
    targets = tf.boolean_mask(tokens[:, 1:], mask)
    cross_entropy = tf.nn.sparse_softmax_cross_entropy_with_logits(targets, logits)
    # Label smoothing, without a second softmax over the vocabulary.
    margin = tf.gather(logits, targets, batch_dims=1) - tf.reduce_mean(logits, 1)
    return tf.reduce_mean(cross_entropy + _LABEL_SMOOTHING * margin)


def train_captioner(
    rows: Sequence[Captioned], regions: np.ndarray, folder: Path, options: CaptionerOptions
) -> None:
    """Train a decoder into `folder`. Called again after an interruption, it goes on."""
    tf.keras.utils.set_random_seed(options.seed)
    words = _vocabulary(rows)
    ids = {word: number for number, word in enumerate(words)}
    captions = [_token_ids(row, ids) for row in rows]
    lengths = [max(map(len, tokens)) for tokens in captions]
    network = CaptionNetwork(len(words), pairs=options.pairs)

    def loss(images: tf.Tensor, tokens: tf.Tensor) -> tf.Tensor:
        return _loss(network, images, tokens)

    def epoch(generator: np.random.Generator) -> _Epoch:
        batches = length_batches(lengths, _IMAGES_A_BATCH, generator)
        return _Epoch(regions, captions, batches, generator)

    run = hashlib.sha256(repr((rows, options)).encode()).hexdigest()[:16]
    checkpoint = folder / "unfinished" / f"{run}.safetensors"
    steps_an_epoch = math.ceil(len(rows) / _IMAGES_A_BATCH)
    epochs = options.epochs or max(_FEWEST_EPOCHS, math.ceil(_FEWEST_STEPS / steps_an_epoch))
    fitter = Fitter(network.trainable_variables, loss)
    fitter.fit(epoch, epochs, _LEARNING_RATE, "Captioner", checkpoint)

    fitted, held_out = _split(len(rows))
    scenes = _principal_axes(np.array([picture_vector(regions[n]) for n in fitted]))
    export(
        network,
        SIGNATURE,
        folder,
        {"kind": KIND, "language": options.language, "pairs": options.pairs, "words": words},
        {SCENES: safetensors.numpy.save({"scenes": scenes})},
    )
    if held_out.size:
        calibrate(folder, [regions[n] for n in held_out])
    shutil.rmtree(checkpoint.parent)
