"""The matcher's layers over the encoder's token vectors: context, interaction and output."""

from __future__ import annotations

from typing import NamedTuple

import tensorflow as tf

from rasa_medqa.models.encoder.vectors import TOKEN_WIDTH
from rasa_medqa.models.layers import Bidirectional

from . import inputs
from .options import Architecture

SIGNATURE = [
    tf.TensorSpec([None, None, inputs.COLUMNS], tf.float32, "message"),
    tf.TensorSpec([None, None, inputs.COLUMNS], tf.float32, "candidate"),
    tf.TensorSpec([None], tf.float32, "cosine"),
]
_WORD_WIDTH = 16
_COMPARED_WIDTH = 32
_HIDDEN_WIDTH = 48
# Cosines lie close together. This spreads them for a softmax, and for the logit.
_SCALE = 20.0
# Training starts from the score that the encoder was trained through: these shares of the
# sentences' cosine and of each text's matched tokens, less the score of "no answer".
_INITIAL_SHARES = (0.42, 0.51, 0.13)
_INITIAL_NO_ANSWER = 0.76
# Added to a masked score, so that a softmax gives it no weight.
_MASKED = -1e4
_DROPOUT = 0.1

layers = tf.keras.layers


class _Text(NamedTuple):
    """Unit vectors, and for each token its importance, masks, and hard-attention features."""

    vectors: tf.Tensor
    importance: tf.Tensor
    mask: tf.Tensor
    question_mask: tf.Tensor
    features: tf.Tensor


def _position_weights(mask: tf.Tensor) -> tf.Tensor:
    """Return a weight for each position and dimension, as in a memory network's encoding."""
    position = tf.cumsum(mask, 1) / tf.reduce_sum(mask, 1, keepdims=True)
    dimension = tf.range(1.0, TOKEN_WIDTH + 1.0) / TOKEN_WIDTH
    return (1 - position) - dimension * (1 - 2 * position)


def _masked_softmax(scores: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
    return tf.nn.softmax(scores + (1 - mask) * _MASKED)


def _best_match(grid: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
    """Return each row's highest cosine among the masked columns, or 0 if that is higher."""
    return tf.nn.relu(tf.reduce_max(grid * mask[:, None, :], 2))


def _spread(cosines: tf.Tensor) -> tf.Tensor:
    """Map the usual cosines, 0.35 to 0.85, onto -1 to 1, where a dense layer learns best."""
    return 4 * (cosines - 0.6)


def _zero_unless(is_on: bool, values: tf.Tensor) -> tf.Tensor:
    """Switch a part off without changing any shape."""
    return values * (1.0 if is_on else 0.0)


def _weighted_sum(weights: tf.Tensor, vectors: tf.Tensor) -> tf.Tensor:
    return tf.matmul(weights[:, None, :], vectors)[:, 0]


class _Context(tf.keras.layers.Layer):
    """Adds context by CNN or RNN layers. The transformer does that job, so the default is none."""

    def __init__(self, design: Architecture) -> None:
        super().__init__()
        self.design = design
        self.stack = []
        depth = 0 if design.encoder == "none" else design.layers
        for _ in range(depth):
            if design.encoder == "cnn":
                self.stack.append(layers.Conv1D(TOKEN_WIDTH, 3, padding="same", activation="tanh"))
            else:
                self.stack.append(Bidirectional(TOKEN_WIDTH // 2, design.encoder))

    def call(self, rows: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        vectors = rows[:, :, :TOKEN_WIDTH]
        column_mask = mask[:, :, None]
        if self.design.position_weights:
            vectors *= _position_weights(column_mask)
        vectors = tf.math.l2_normalize(vectors, -1)
        for layer in self.stack:
            context = (
                layer(vectors) if self.design.encoder == "cnn" else layer(vectors, column_mask)
            )
            vectors = tf.math.l2_normalize(vectors + context * column_mask, -1)
        return vectors


class _Alignment(tf.keras.layers.Layer):
    """Compares each token of one text's question with its best matches in the other, and pools."""

    def __init__(self, design: Architecture) -> None:
        super().__init__()
        self.design = design
        # Its first output corrects a token's importance, and the others join the comparison.
        self.word = layers.Dense(_WORD_WIDTH + 1)
        self.compare = layers.Dense(_COMPARED_WIDTH, "relu")

    def call(self, own: _Text, other: _Text, grid: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Return the weighted mean of the best cosines, and the pooled comparisons."""
        best = _best_match(grid, other.mask)
        best_in_question = _best_match(grid, other.question_mask)
        word = _zero_unless(self.design.words, self.word(own.vectors))
        weights = _masked_softmax(own.importance + word[:, :, 0], own.question_mask)
        share = weights / tf.reduce_max(weights, 1, keepdims=True)
        matches = tf.stack([_spread(best), _spread(best_in_question), share], -1)
        compared = self.compare(tf.concat([matches, own.features, word[:, :, 1:]], -1))
        strongest = tf.reduce_max(compared * share[:, :, None], 1)
        summary = tf.concat([_weighted_sum(weights, compared), strongest], -1)
        return tf.reduce_sum(weights * best, 1), summary


class MatcherNetwork(tf.keras.Model):
    """Returns each pair's logit, and how the message's tokens attend to the candidate's."""

    def __init__(self, design: Architecture) -> None:
        super().__init__()
        self.design = design
        self.contexts = [_Context(design) for _ in range(1 if design.shared else 2)]
        # Attention compares tokens through a learned matrix. This is its offset from the identity.
        self.bilinear = tf.Variable(tf.zeros([TOKEN_WIDTH, TOKEN_WIDTH]))
        if design.interaction == "alignment":
            self.alignments = [_Alignment(design), _Alignment(design)]
        self.shares = tf.Variable(_INITIAL_SHARES)
        self.no_answer = tf.Variable(_INITIAL_NO_ANSWER)
        if design.output == "mlp":
            self.dropout = layers.Dropout(_DROPOUT)
            self.hidden = layers.Dense(_HIDDEN_WIDTH, "relu")
            self.correction = layers.Dense(1, kernel_initializer="zeros")
        # Keras makes the layers' weights at the first call.
        text = tf.ones([1, 2, inputs.COLUMNS])
        self(text, text, tf.zeros([1]))

    def _text(self, rows: tf.Tensor, other: tf.Tensor, context: _Context) -> _Text:
        part = rows[:, :, inputs.PART]
        mask = tf.minimum(part, 1)
        same_piece = tf.equal(rows[:, :, inputs.PIECE_ID, None], other[:, None, :, inputs.PIECE_ID])
        is_in_other = tf.reduce_max(tf.cast(same_piece, tf.float32), 2)
        features = [
            # The id 0, which padding has, matches nothing.
            is_in_other * tf.sign(rows[:, :, inputs.PIECE_ID]),
            _zero_unless(self.design.characters, rows[:, :, inputs.SHARED_CHARACTERS]),
            rows[:, :, inputs.SYNONYM],
        ]
        return _Text(
            vectors=context(rows, mask),
            importance=rows[:, :, inputs.IMPORTANCE],
            mask=mask,
            question_mask=tf.cast(tf.equal(part, inputs.IN_QUESTION), tf.float32),
            features=_zero_unless(self.design.match_features, tf.stack(features, -1)),
        )

    def _interact(self, asked: _Text, stored: _Text, grid: tf.Tensor) -> list[tf.Tensor]:
        """Return how well each text is matched by the other, and a vector that sums both up."""
        transposed = tf.transpose(grid, [0, 2, 1])
        if self.design.interaction == "alignment":
            ours, our_summary = self.alignments[0](asked, stored, grid)
            theirs, their_summary = self.alignments[1](stored, asked, transposed)
            return [ours, theirs, tf.concat([our_summary, their_summary], -1)]
        pooled = []
        for own, other, own_grid in ((asked, stored, grid), (stored, asked, transposed)):
            scores = own.importance
            if self.design.interaction == "pooling":
                scores += tf.tanh(_best_match(own_grid, other.mask))
            vector = _weighted_sum(_masked_softmax(scores, own.mask), own.vectors)
            pooled.append(tf.math.l2_normalize(vector, -1))
        product = pooled[0] * pooled[1]
        cosine = tf.reduce_sum(product, -1)
        return [cosine, cosine, _SCALE * product]

    def call(
        self, message: tf.Tensor, candidate: tf.Tensor, cosine: tf.Tensor, training: bool = False
    ) -> tuple[tf.Tensor, tf.Tensor]:
        asked = self._text(message, candidate, self.contexts[0])
        stored = self._text(candidate, message, self.contexts[-1])
        # Divided, so that the matrix's many entries do not learn faster than all else.
        projected = asked.vectors + asked.vectors @ self.bilinear / _SCALE
        grid = tf.matmul(projected, stored.vectors, transpose_b=True)
        ours, theirs, summary = self._interact(asked, stored, grid)
        scores = tf.stack([cosine, ours, theirs], -1)
        logits = _SCALE * (tf.reduce_sum(scores * self.shares, -1) - self.no_answer)
        if self.design.output == "mlp":
            joined = tf.concat([self.dropout(summary, training=training), _spread(scores)], -1)
            logits += self.correction(self.hidden(joined))[:, 0]
        return logits, _masked_softmax(_SCALE * grid, stored.mask[:, None, :])
