"""The intent CNN: convolutions over the text, its inner-product matrix, and its POS tags."""

from __future__ import annotations

import tensorflow as tf

from rasa_medqa.models import features
from rasa_medqa.models.layers import Embedder, mask_of

SIGNATURE = [tf.TensorSpec([None, None, features.COLUMNS], tf.int32, "text")]
# The shipped weights have these shapes.
_WIDTH = 192
_POS_WIDTH = 16
_POS_FILTERS = 32
# The matrix costs the square of this, and most questions are shorter.
_MATRIX_SIDE = 24
_DROPOUT = 0.15
layers = tf.keras.layers


def _halved(maps: tf.Tensor) -> tf.Tensor:
    return tf.nn.max_pool2d(maps, ksize=2, strides=2, padding="SAME")


class _MatrixBranch(tf.keras.layers.Layer):
    """Convolves and pools the N x N matrix of inner products of the first N vectors."""

    def __init__(self) -> None:
        super().__init__()
        self.first = layers.Conv2D(8, 3, padding="same", activation="relu")
        self.second = layers.Conv2D(16, 3, padding="same", activation="relu")

    def call(self, vectors: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        mask = mask[:, :_MATRIX_SIDE]
        unit = tf.math.l2_normalize(vectors[:, :_MATRIX_SIDE], axis=-1, epsilon=1e-6) * mask
        matrix = tf.matmul(unit, unit, transpose_b=True)[..., None]
        matrix_mask = tf.matmul(mask, mask, transpose_b=True)[..., None]
        pooled = _halved(self.first(matrix) * matrix_mask)
        return tf.reduce_max(self.second(pooled) * _halved(matrix_mask), [1, 2])


class IntentNetwork(tf.keras.Model):
    """Gives each text one logit a class. The last two weights are the output layer's."""

    def __init__(
        self, classes: int, language: str = "zh", *, pos: bool = True, matrix: bool = True
    ) -> None:
        super().__init__()
        self.embedder = Embedder([features.BIGRAM, features.BOUNDARY, features.TERM], language)
        self.dropout = layers.Dropout(_DROPOUT)
        self.convolutions = [
            layers.Conv1D(_WIDTH, 3, padding="same", activation="relu") for _ in range(3)
        ]
        self.text_matrix = _MatrixBranch() if matrix else None
        self.reads_pos = pos
        if pos:
            self.pos_table = layers.Embedding(features.POS_COUNT, _POS_WIDTH, "random_normal")
            self.pos_matrix = _MatrixBranch()
            self.pos_convolution = layers.Conv1D(_POS_FILTERS, 3, padding="same", activation="relu")
        self.hidden = layers.Dense(_WIDTH, "relu")
        self.logits = layers.Dense(classes)
        self(tf.ones([1, 2, features.COLUMNS], tf.int32))  # The first call creates the weights.

    def call(self, text: tf.Tensor, training: bool = False) -> tf.Tensor:
        mask = mask_of(text)
        embedded = self.embedder(text, training=training) * mask
        vectors = self.convolutions[0](self.dropout(embedded, training=training)) * mask
        pooled = [tf.reduce_max(vectors, 1)]
        for convolution in self.convolutions[1:]:
            vectors += convolution(vectors) * mask
        pooled.append(tf.reduce_max(vectors, 1))
        if self.text_matrix:
            pooled.append(self.text_matrix(embedded, mask))
        if self.reads_pos:
            word_mask = mask_of(text[:, :, features.WORD_POS :])
            tags = self.pos_table(text[:, :, features.WORD_POS]) * word_mask
            pooled += [
                self.pos_matrix(tags, word_mask),
                tf.reduce_max(self.pos_convolution(tags) * word_mask, 1),
            ]
        hidden = self.hidden(self.dropout(tf.concat(pooled, -1), training=training))
        return self.logits(self.dropout(hidden, training=training))
