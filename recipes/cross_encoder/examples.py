"""Writes what the cross-encoder learns from: messages beside entries that answer them, or nearly.

python -m recipes.cross_encoder.examples DATA_DIR build/pairs.jsonl
"""

from __future__ import annotations

import json
import random
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rasa_medqa.models.encoder.encoder import Text, shipped_encoder
from rasa_medqa.models.encoder.vectors import unit
from recipes import groups
from recipes.groups import Group

# These keep the training within an hour of one core.
_MESSAGES_A_CLINIC = 220
_STARTER_MESSAGES = 1200
_CMEDQQ_PAIRS = 6000
# The encoder learnt these very messages, so it finds the nearest wrong entry by its start alone.
_PIECES_TO_RANK = 48


class Pair(NamedTuple):
    """A message, an entry, and whether the entry answers it."""

    message: str
    entry: Text
    answers: bool


def _directions(texts: list[Text]) -> np.ndarray:
    encoded = shipped_encoder().encode(texts, _PIECES_TO_RANK)
    return unit(np.stack([text.sentence for text in encoded]))


def clinic_pairs(clinic: Group, most_messages: int) -> Iterator[list[Pair]]:
    """Yield each message with its nearest wrong entry, and with its own if it has one."""
    messages = random.Random(0).sample(clinic.messages, min(most_messages, len(clinic.messages)))
    cosines = _directions([(text, "") for text, _ in messages]) @ _directions(clinic.entries).T
    for (text, index), row in zip(messages, cosines, strict=True):
        pairs = []
        if index is not None:
            pairs.append(Pair(text, clinic.entries[index], answers=True))
            row[index] = -1
        pairs.append(Pair(text, clinic.entries[row.argmax()], answers=False))
        yield pairs


def question_pairs(rows: Iterable[dict[str, str]]) -> Iterator[list[Pair]]:
    """Yield the rows of a public set of `a, b, same`."""
    for row in rows:
        yield [Pair(row["b"], (row["a"], ""), bool(row["same"]))]


def written_pairs() -> Iterator[list[Pair]]:
    """Yield each model-written question with two of its paraphrases and two near misses."""
    for group in groups.written_paraphrases():
        stored, *near = group.entries
        pairs = [Pair(text, stored, index is not None) for text, index in group.messages[:2]]
        yield pairs + [Pair(text, stored, answers=False) for text, _ in near[:2]]


def examples(data: Path) -> Iterator[list[Pair]]:
    """Yield the pairs, with those that should share a batch together."""
    rows = groups.read_jsonl(data / "respiratory-faq/train.jsonl")
    respiratory = [row for row in rows if not groups.is_held_out(row["a"])]
    yield from question_pairs(respiratory)
    yield from question_pairs(row | {"a": row["b"], "b": row["a"]} for row in respiratory)
    yield from question_pairs(groups.read_jsonl(data / "cmedqq/train.jsonl")[:_CMEDQQ_PAIRS])
    yield from written_pairs()
    yield from clinic_pairs(groups.starter(""), _STARTER_MESSAGES)
    for path in sorted((groups.WRITTEN / "clinics").glob("*.tsv")):
        yield from clinic_pairs(groups.read_clinic(path), _MESSAGES_A_CLINIC)


if __name__ == "__main__":
    lines = [json.dumps(pairs, ensure_ascii=False) + "\n" for pairs in examples(Path(sys.argv[1]))]
    Path(sys.argv[2]).write_text("".join(lines), "utf-8")
