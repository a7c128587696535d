"""Reads the pairs that the matcher learns from."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.tables import read_table

# Each column, with the other headers that it may have.
_COLUMNS = {
    "a": ("question", "title", "问题", "标准问", "问题1"),
    "b": ("问题2",),
    "same": ("label", "相同"),
    "answer": ("答案", "回答"),
    "alternatives": ("相似问",),
}


@dataclass(frozen=True, slots=True)
class Pair:
    """Two questions and whether they mean the same, or a question and its answer."""

    a: str
    b: str
    same: bool = True
    is_answer: bool = False


def read_pairs(path: Path) -> Iterator[Pair]:
    """Read `a, b, same`, or `question` with `answer` or `alternatives`, as in faq.csv."""
    rows = 0
    for row in read_table(path, _COLUMNS, ["a"]):
        rows += 1
        question = row.text("a", required=True)
        if "b" in row.values:
            yield Pair(question, row.text("b", required=True), row.flag("same"))
            continue
        wordings = row.items("alternatives")
        yield from (Pair(question, wording) for wording in wordings)
        if answer := row.text("answer", required=not wordings):
            yield Pair(question, answer, is_answer=True)
    if not rows:
        raise MedqaError(f"{path} holds no rows.")
