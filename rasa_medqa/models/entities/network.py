"""The BiLSTM-CRF and its likelihood."""

from __future__ import annotations

import tensorflow as tf

from rasa_medqa.models import features
from rasa_medqa.models.layers import Bidirectional, Embedder, mask_of

from .tags import FORBIDDEN

SIGNATURE = [tf.TensorSpec([None, None, features.COLUMNS], tf.int32, "text")]
# The shipped weights have these shapes.
_LSTM_WIDTH = 128
_FILTERS = 192
_DROPOUT = 0.25
layers = tf.keras.layers


def log_likelihood(
    scores: tf.Tensor, tags: tf.Tensor, mask: tf.Tensor, transitions: tf.Tensor
) -> tf.Tensor:
    """Return the log probability of each row's tags. Paths come from tag 0 and return to it."""
    lengths = tf.cast(tf.reduce_sum(mask, [1, 2]), tf.int32)
    chosen = tf.one_hot(tags, transitions.shape[0]) * mask
    # The given path's score: its tags, the transitions between them, and those at its two ends.
    steps = tf.reduce_sum(tf.tensordot(chosen[:, :-1], transitions, 1) * chosen[:, 1:], [1, 2])
    last = tf.gather(chosen, lengths - 1, batch_dims=1)
    ends = tf.reduce_sum(chosen[:, 0] * transitions[0] + last * transitions[:, 0], 1)
    path = tf.reduce_sum(scores * chosen, [1, 2]) + steps + ends
    # The forward algorithm sums the scores of all paths.
    factors = tf.exp(transitions)

    def advance(totals: tf.Tensor, row: tf.Tensor) -> tf.Tensor:
        # A product of exponentials is much faster than a log-sum-exp over all pairs of tags.
        peak = tf.stop_gradient(tf.reduce_max(totals, 1, keepdims=True))
        return tf.math.log(tf.exp(totals - peak) @ factors) + peak + row

    at_tag_0 = tf.one_hot(
        tf.zeros_like(lengths), transitions.shape[0], on_value=0.0, off_value=FORBIDDEN
    )
    time_major = tf.transpose(scores, [1, 0, 2])
    totals = tf.transpose(tf.scan(advance, time_major, at_tag_0), [1, 0, 2])
    final = tf.gather(totals, lengths - 1, batch_dims=1) + transitions[:, 0]
    return path - tf.reduce_logsumexp(final, 1)


class EntityNetwork(tf.keras.Model):
    """Scores every tag at every character. The last three weights depend on the tag set."""

    def __init__(self, tags: int, language: str = "zh") -> None:
        super().__init__()
        self.embedder = Embedder(
            [features.BIGRAM, features.BOUNDARY, features.POS, features.TERM], language
        )
        self.dropout = layers.Dropout(_DROPOUT)
        self.neighbours = layers.Conv1D(_FILTERS, 3, padding="same", activation="relu")
        self.encoder = Bidirectional(_LSTM_WIDTH)
        self.scores = layers.Dense(tags)
        self.transitions = tf.Variable(tf.zeros([tags, tags]))
        self(tf.ones([1, 2, features.COLUMNS], tf.int32))  # The first call creates the weights.

    def call(self, text: tf.Tensor, training: bool = False) -> tuple[tf.Tensor, tf.Tensor]:
        mask = mask_of(text)
        embedded = self.dropout(self.embedder(text, training=training), training=training) * mask
        local = self.neighbours(embedded)
        encoded = tf.concat([local, self.encoder(local, mask)], -1)
        return self.scores(self.dropout(encoded, training=training)), tf.identity(self.transitions)
