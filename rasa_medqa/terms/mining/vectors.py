"""word2vec over sentences, and node2vec over a graph."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from scipy.sparse import csr_matrix

# The epochs are chosen so that training reads about this many words, within the two limits.
_WORDS_TO_READ = 6e6
_FEWEST_EPOCHS = 3
_MOST_EPOCHS = 30
_WALKS_A_NODE = 8
_WALK_LENGTH = 12
_WALK_WINDOW = 3
# node2vec's bias for going back, staying near, and moving on (1/p, 1, 1/q), scaled to 1 at most.
_BACK = 0.5
_NEAR = 1.0
_ONWARD = 0.5


def word2vec(sentences: Sequence[Sequence[str]], width: int, window: int = 4) -> KeyedVectors:
    """Train skip-gram vectors; a small corpus gets more passes. One thread makes it repeatable."""
    words = sum(map(len, sentences))
    epochs = int(np.clip(_WORDS_TO_READ / (1 + words), _FEWEST_EPOCHS, _MOST_EPOCHS))
    return Word2Vec(
        sentences, vector_size=width, window=window, min_count=1, sg=1, epochs=epochs, workers=1
    ).wv


def node2vec(graph: csr_matrix, width: int) -> np.ndarray:
    """Return a vector for each node of a weighted, symmetric graph; zeros for one without edges."""
    generator = np.random.default_rng(0)
    vectors = np.zeros((graph.shape[0], width), np.float32)
    linked = np.flatnonzero(np.diff(graph.indptr))
    if not len(linked):
        return vectors
    cumulative_weights = np.concatenate([[0], np.cumsum(graph.data, dtype=float)])

    def neighbours(nodes: np.ndarray) -> np.ndarray:
        """Draw one neighbour of each node, by the weights of its edges."""
        first, last = graph.indptr[nodes], graph.indptr[nodes + 1]
        draws = generator.uniform(cumulative_weights[first], cumulative_weights[last])
        edges = np.searchsorted(cumulative_weights, draws, "right") - 1
        return np.asarray(graph.indices[np.clip(edges, first, last - 1)])

    # Each item holds one step of all the walks.
    steps = [np.tile(linked, _WALKS_A_NODE)]
    steps.append(neighbours(steps[0]))
    while len(steps) < _WALK_LENGTH:
        step = np.empty_like(steps[0])
        waiting = np.arange(len(step))
        # Rejection sampling: a walk draws again until the bias accepts its neighbour.
        while len(waiting):
            previous = steps[-2][waiting]
            drawn = neighbours(steps[-1][waiting])
            is_near = np.asarray(graph[previous, drawn]).ravel() > 0
            bias = np.select([drawn == previous, is_near], [_BACK, _NEAR], default=_ONWARD)
            accepted = generator.random(len(waiting)) < bias
            step[waiting[accepted]] = drawn[accepted]
            waiting = waiting[~accepted]
        steps.append(step)
    names = np.array([str(node) for node in range(graph.shape[0])], object)
    walks = generator.permutation(np.column_stack(steps))
    learnt = word2vec(names[walks].tolist(), width, window=_WALK_WINDOW)
    vectors[linked] = learnt[names[linked].tolist()]
    return vectors
