"""Trains the matcher's networks on the frozen encoder, resuming where an earlier run stopped."""

from __future__ import annotations

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import tensorflow as tf

from rasa_medqa import pretrained
from rasa_medqa.errors import MedqaError
from rasa_medqa.files.atomic import write_versioned
from rasa_medqa.models.encoder.encoder import Encoder
from rasa_medqa.models.exporting import export, stored_weights
from rasa_medqa.models.fitting import Batch, Fitter
from rasa_medqa.models.stored import DESCRIPTION, FORMAT, StoredNetwork, read_description
from rasa_medqa.terms.tokenizer import Tokenizer

from .examples import Example, Reader, examples_from_pairs
from .inputs import network_inputs
from .matcher import KIND, MEMBER_KIND, member_folder
from .network import SIGNATURE, MatcherNetwork
from .options import Architecture
from .pairs import Pair

_BATCH_SIZE = 16
_LEARNING_RATE = 2e-3
# Lower, so that a few new examples do not undo what the base has learnt.
_LEARNING_RATE_FROM_BASE = 1e-3
# How far, in logits, the right candidate should lead each wrong one.
_HINGE_MARGIN = 2.0
_HINGE_WEIGHT = 0.1
# Of the loss for choosing a wrong candidate when the right one is not there.
_WITHOUT_RIGHT_WEIGHT = 0.3
# Logits are capped, so that their exponentials cannot overflow.
_LARGEST_LOGIT = 30.0


@dataclass(frozen=True, kw_only=True)
class MatcherOptions:
    """How to train. With a `base`, it goes on from that model's weights, in its architecture."""

    base: Path | None = None
    architecture: Architecture = field(default_factory=Architecture)
    members: int | None = None
    epochs: int = 3
    seed: int = 0


def _batch(examples: Sequence[Example]) -> Batch:
    """Return the inputs of all pairs, which are right, and the example that each belongs to."""
    pairs = []
    is_right = []
    groups = []
    for group, example in enumerate(examples):
        for candidate in filter(None, (example.right, *example.wrong)):
            pairs.append((example.message, candidate))
            is_right.append(candidate is example.right)
            groups.append(group)
    return *network_inputs(pairs), np.array(is_right, np.float32), np.array(groups, np.int32)


class _Epoch:
    """Makes each batch when it is needed. Messages of like length go together, to spare padding."""

    def __init__(self, examples: Sequence[Example], generator: np.random.Generator) -> None:
        # The noise gives each epoch other batches.
        lengths = [len(example.message.pieces) * generator.uniform(1, 2) for example in examples]
        self._examples = [examples[number] for number in np.argsort(lengths)]
        self._starts = generator.permutation(range(0, len(examples), _BATCH_SIZE))

    def __len__(self) -> int:
        return len(self._starts)

    def __iter__(self) -> Iterator[Batch]:
        return (_batch(self._examples[start : start + _BATCH_SIZE]) for start in self._starts)


def ranking_loss(logits: tf.Tensor, is_right: tf.Tensor, groups: tf.Tensor) -> tf.Tensor:
    """Return the mean loss over a batch's messages. `groups` numbers each candidate's message.

    A softmax over the candidates and "none", whose logit is 0, gives all messages one scale.
    A hinge orders the candidates.
    """
    is_wrong = 1 - is_right
    odds = tf.exp(tf.minimum(logits, _LARGEST_LOGIT))
    log_partition = tf.math.log1p(tf.math.segment_sum(odds, groups))
    # Without a right candidate this is 0, the logit of "none".
    right_logit = tf.math.segment_sum(tf.minimum(logits, _LARGEST_LOGIT) * is_right, groups)
    cross_entropy = log_partition - right_logit

    # The cross-entropy of "none", had the right candidate been left out.
    without_right = tf.math.log1p(tf.math.segment_sum(odds * is_wrong, groups))
    shortfall = tf.nn.relu(_HINGE_MARGIN - tf.gather(right_logit, groups) + logits) * is_wrong
    hinge = tf.math.segment_sum(shortfall, groups)
    extra = _WITHOUT_RIGHT_WEIGHT * without_right + _HINGE_WEIGHT * hinge
    has_right = tf.math.segment_sum(is_right, groups)
    return tf.reduce_mean(cross_entropy + has_right * extra)


def _train_member(
    examples: Sequence[Example], folder: Path, number: int, options: MatcherOptions, run: str
) -> None:
    """Train one network, unless this same run has finished it."""
    out = member_folder(folder, number)
    if (out / DESCRIPTION).exists() and read_description(out, MEMBER_KIND).get("run") == run:
        return
    tf.keras.utils.set_random_seed(options.seed + number)
    if options.base:
        # More members than the base has start from its members in turn.
        available = read_description(options.base, KIND)["members"]
        base = StoredNetwork(member_folder(options.base, number % available), MEMBER_KIND)
        network = MatcherNetwork(Architecture(**base.description["architecture"]))
        network.set_weights(stored_weights(base))
    else:
        network = MatcherNetwork(options.architecture)

    def loss(*arrays: tf.Tensor) -> tf.Tensor:
        *inputs, is_right, groups = arrays
        return ranking_loss(network(*inputs, training=True)[0], is_right, groups)

    checkpoint = out / "unfinished" / f"{run}.safetensors"
    Fitter(network.trainable_variables, loss).fit(
        lambda generator: _Epoch(examples, generator),
        options.epochs,
        _LEARNING_RATE_FROM_BASE if options.base else _LEARNING_RATE,
        f"Matcher {number + 1}",
        checkpoint,
    )
    description = {"kind": MEMBER_KIND, "architecture": asdict(network.design), "run": run}
    export(network, SIGNATURE, out, description)
    shutil.rmtree(checkpoint.parent)


def _run_id(examples: Sequence[Example], encoder: Encoder, options: MatcherOptions) -> str:
    """Return a digest of the data and the options, so that only the same run is resumed."""
    base = (member_folder(options.base, 0) / DESCRIPTION).read_bytes() if options.base else b""
    texts = [
        (example.message.sentence.text, example.right.text if example.right else None)
        for example in examples
    ]
    digest = hashlib.sha256(repr((texts, options, base, encoder.fingerprint)).encode())
    return digest.hexdigest()[:16]


def train_on_examples(
    examples: Sequence[Example], encoder: Encoder, folder: Path, options: MatcherOptions
) -> None:
    """Train a matcher into `folder`. The weights of the final score are inherited."""
    inherited = read_description(options.base or pretrained.MATCHER, KIND)
    members = options.members or (inherited["members"] if options.base else 1)
    run = _run_id(examples, encoder, options)
    # Without its description, a half-trained folder cannot be taken for a model.
    (folder / DESCRIPTION).unlink(missing_ok=True)
    for number in range(members):
        _train_member(examples, folder, number, options, run)
    description = inherited | {"members": members, "encoder": encoder.fingerprint}
    write_versioned(folder / DESCRIPTION, FORMAT, description)


def train_matcher(
    pairs: Sequence[Pair],
    encoder: Encoder,
    tokenizer: Tokenizer,
    folder: Path,
    options: MatcherOptions,
) -> None:
    """Train a matcher into `folder`. Called again after an interruption, it goes on."""
    if len({pair.a for pair in pairs}) < 2 or not any(pair.same for pair in pairs):
        raise MedqaError("Training needs at least two different questions, and a matching pair.")
    if options.base and options.base.resolve() == folder.resolve():
        raise MedqaError("Write the new model to another folder than the one that it starts from.")
    examples = examples_from_pairs(pairs, Reader(encoder, tokenizer))
    train_on_examples(examples, encoder, folder, options)
