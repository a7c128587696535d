"""Finds the nearest of many 8-bit vectors in memory."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import simsimd

from rasa_medqa.models.encoder.vectors import SENTENCE_WIDTH

# Vectors are kept in blocks of about this many, so that adding a few never copies them all.
BLOCK_SIZE = 32_768
# About so many of a full block's vectors are compared exactly, after their signs have been.
_SHORTLIST = 256
# The shortlist's bound comes from a sample, since sorting would cost more than comparing.
_SAMPLE_STEP = 16
# Several vectors of one key may be near, so more vectors than keys are fetched.
_VECTORS_A_KEY = 3


@dataclass(frozen=True)
class _Block:
    keys: np.ndarray
    vectors: np.ndarray

    @cached_property
    def _mean(self) -> np.ndarray:
        return np.asarray(self.vectors.mean(0), np.int8)

    @cached_property
    def _signs(self) -> np.ndarray:
        return np.packbits(self.vectors > self._mean, axis=1)

    def shortlist(self, vector: np.ndarray) -> _Block:
        """Keep the vectors that most often lie on the same side of the mean as this one."""
        if len(self.keys) <= _SHORTLIST:
            return self
        signs = np.packbits(vector > self._mean)
        differing = np.asarray(simsimd.hamming(self._signs, signs, "bin8"))
        rank = _SHORTLIST // _SAMPLE_STEP
        most = np.partition(differing[::_SAMPLE_STEP], rank)[rank]
        rows = np.flatnonzero(differing <= most)
        return _Block(self.keys[rows], self.vectors[rows])

    def without(self, keys: Sequence[int]) -> _Block:
        """Drop the vectors of some keys."""
        # Keys only grow, so a large import's new entries are in no block yet.
        if self.keys.max() < min(keys):
            return self
        kept = ~np.isin(self.keys, keys)
        return self if kept.all() else _Block(self.keys[kept], self.vectors[kept])


@dataclass(frozen=True)
class Neighbours:
    """Vectors by key. The search is exact in the newest block, and approximate in the others."""

    blocks: tuple[_Block, ...] = ()

    def updated(self, vectors: Mapping[int, bytes]) -> Neighbours:
        """Return a copy in which these keys have these vectors, one after another, or none."""
        changed = list(vectors)
        blocks = [block.without(changed) for block in self.blocks]
        keys = np.repeat(changed, [len(own) // SENTENCE_WIDTH for own in vectors.values()])
        added = np.frombuffer(b"".join(vectors.values()), np.int8).reshape(-1, SENTENCE_WIDTH)
        if blocks and len(blocks[-1].keys) < BLOCK_SIZE:
            newest = blocks.pop()
            keys = np.concatenate([newest.keys, keys])
            added = np.concatenate([newest.vectors, added])
        blocks.append(_Block(keys, added))
        return Neighbours(tuple(block for block in blocks if len(block.keys)))

    def nearest(self, vector: np.ndarray, limit: int) -> list[int]:
        """Return the keys with the nearest vectors by cosine, nearest first."""
        if not self.blocks:
            return []
        *older, newest = self.blocks
        blocks = [*(block.shortlist(vector) for block in older), newest]
        by_block = [simsimd.cdist(vector[None], block.vectors, "cosine") for block in blocks]
        distances = np.concatenate([np.asarray(found)[0] for found in by_block])
        keys = np.concatenate([block.keys for block in blocks])
        wanted = limit
        while True:
            wanted = min(_VECTORS_A_KEY * wanted, len(distances))
            rows = np.argpartition(distances, wanted - 1)[:wanted]
            rows = rows[np.argsort(distances[rows], kind="stable")]
            distinct = list(dict.fromkeys(keys[rows].tolist()))
            if len(distinct) >= limit or wanted == len(distances):
                return distinct[:limit]
