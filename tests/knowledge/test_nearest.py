import numpy as np
import pytest

from rasa_medqa.knowledge.stores.nearest import BLOCK_SIZE, Neighbours
from rasa_medqa.models.encoder.vectors import SENTENCE_WIDTH, quantise


@pytest.fixture(scope="module")
def vectors():
    """They share a direction, as a pretrained encoder's do, so their plain signs say little."""
    draw = np.random.default_rng(0)
    shared = 2 * draw.normal(size=SENTENCE_WIDTH)
    return quantise(shared + draw.normal(size=(2 * BLOCK_SIZE + 10, SENTENCE_WIDTH)))


@pytest.fixture(scope="module")
def neighbours(vectors):
    found = Neighbours()
    for start in range(0, len(vectors), BLOCK_SIZE):
        rows = enumerate(vectors[start : start + BLOCK_SIZE], start)
        found = found.updated({key: row.tobytes() for key, row in rows})
    return found


def test_a_noisy_copy_finds_its_original_in_any_block(vectors, neighbours):
    draw = np.random.default_rng(1)
    for key in [*range(0, len(vectors), 2000), len(vectors) - 1]:
        noisy = quantise(vectors[key] + draw.normal(0, 25, SENTENCE_WIDTH))
        assert neighbours.nearest(noisy, 3)[0] == key


def test_an_old_key_can_be_changed_or_removed_without_altering_the_earlier_copy(
    vectors, neighbours
):
    changed = neighbours.updated({5: b"", 6: vectors[5].tobytes() + vectors[7].tobytes()})
    assert changed.nearest(vectors[5], 1) == [6]
    assert sorted(changed.nearest(vectors[7], 2)) == [6, 7]
    assert neighbours.nearest(vectors[5], 1) == [5]


def test_nothing_is_near_once_all_is_removed(vectors):
    emptied = Neighbours().updated({1: vectors[1].tobytes()}).updated({1: b""})
    assert emptied.nearest(vectors[1], 3) == []
