"""An LSTM decoder with Luong attention over regions and pairs of regions."""

from __future__ import annotations

import tensorflow as tf

from .pairing import COARSE, PAIRS
from .resnet import CHANNELS, GRID

SIGNATURE = [
    tf.TensorSpec([1, GRID * GRID, CHANNELS], tf.float32, "regions"),
    tf.TensorSpec([None, None], tf.int32, "tokens"),
]
_WIDTH = 256
# Six thousand pictures are soon learnt by heart.
_DROPOUT = 0.35
# The embedding is also the output layer, so it starts small, and is scaled up as an input.
_EMBEDDING_DEVIATION = 0.08
_EMBEDDING_GAIN = 4
# The pair unit's outputs lie within 1, and the regions that they compete with do not.
_PAIR_GAIN = 2
_ATTENTION_TEMPERATURE = 4
# Input, two forget gates, output, and the candidate cell.
_GATES = 5
layers = tf.keras.layers


class PairUnit(tf.keras.layers.Layer):
    """A binary Tree-LSTM cell over each pair of a max-pooled grid."""

    def __init__(self) -> None:
        super().__init__()
        self.cell = layers.Dense(_WIDTH, "tanh")
        self.first = layers.Dense(_GATES * _WIDTH)
        self.second = layers.Dense(_GATES * _WIDTH, use_bias=False)

    def call(self, regions: tf.Tensor) -> tf.Tensor:
        grid = tf.reshape(regions, [-1, GRID, GRID, _WIDTH])
        grid = tf.nn.max_pool2d(grid, ksize=3, strides=2, padding="VALID")
        pooled = tf.reshape(grid, [-1, COARSE**2, _WIDTH])
        # Each product is taken once a region, and then picked out for its pairs.
        left, right = (tf.one_hot(side, COARSE**2) for side in zip(*PAIRS, strict=True))
        gates = left @ self.first(pooled) + right @ self.second(pooled)
        input_gate, forget_left, forget_right, output_gate, update = tf.split(gates, _GATES, -1)
        cells = self.cell(pooled)
        cell = (
            tf.sigmoid(input_gate) * tf.tanh(update)
            + tf.sigmoid(forget_left) * (left @ cells)
            + tf.sigmoid(forget_right) * (right @ cells)
        )
        return tf.sigmoid(output_gate) * tf.tanh(cell)


class CaptionNetwork(tf.keras.Model):
    """`tokens` holds the same number of captions for each image, image by image."""

    def __init__(self, words: int, *, pairs: bool = True) -> None:
        super().__init__()
        self.projection = layers.Dense(_WIDTH, "relu")
        self.pair_unit = PairUnit() if pairs else None
        self.summary_layer = layers.Dense(_WIDTH, "relu")
        self.starts = [layers.Dense(_WIDTH, "tanh") for _ in range(2)]
        self.embedding = tf.Variable(tf.random.normal([words, _WIDTH], stddev=_EMBEDDING_DEVIATION))
        self.lstm = layers.LSTM(_WIDTH, return_sequences=True)
        self.combine = layers.Dense(_WIDTH, "tanh")
        self.bias = tf.Variable(tf.zeros([words]))
        self.dropout = layers.Dropout(_DROPOUT)
        # The first call creates the weights.
        self(tf.zeros([1, GRID * GRID, CHANNELS]), tf.ones([1, 2], tf.int32))

    def states(
        self, regions: tf.Tensor, tokens: tf.Tensor, training: bool = False
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Return the attentional state after each token, and where it looked."""
        images = tf.shape(regions)[0]
        captions, length = tf.unstack(tf.shape(tokens))
        # The root evens out the few very large activations of ResNet's last layer.
        mean = tf.sqrt(tf.reduce_mean(regions, 1))
        memory = self.dropout(self.projection(regions), training=training)
        if self.pair_unit:
            memory = tf.concat([memory, _PAIR_GAIN * self.pair_unit(memory)], 1)
        summary = self.summary_layer(self.dropout(mean, training=training))
        image_of_caption = tf.range(captions) // (captions // images)
        summary = tf.gather(summary, image_of_caption)
        words = self.dropout(_EMBEDDING_GAIN * tf.gather(self.embedding, tokens), training=training)
        seen = self.dropout(summary, training=training)[:, None]
        hidden = self.lstm(words + seen, initial_state=[start(summary) for start in self.starts])
        hidden = tf.reshape(hidden, [images, -1, _WIDTH])
        scores = tf.matmul(hidden, memory, transpose_b=True)
        attention = tf.nn.softmax(scores / _ATTENTION_TEMPERATURE)
        joined = tf.concat([self.dropout(hidden, training=training), attention @ memory], -1)
        combined = self.dropout(self.combine(joined), training=training)
        return (
            tf.reshape(combined, [captions, length, _WIDTH]),
            tf.reshape(attention, [captions, length, -1]),
        )

    def logits(self, states: tf.Tensor) -> tf.Tensor:
        """Score every word; the output shares the embedding's weights."""
        return tf.matmul(states, self.embedding, transpose_b=True) + self.bias

    def call(self, regions: tf.Tensor, tokens: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        states, attention = self.states(regions, tokens)
        return tf.nn.log_softmax(self.logits(states[:, -1])), attention
