"""Reads the public data sets; docs/benchmarks.md lists the folders and their fields."""

from __future__ import annotations

import gzip
import json
import random
from pathlib import Path
from typing import Any, TypeVar

from rasa_medqa.terms.files import read_lexicon
from rasa_medqa.terms.tokenizer import Tokenizer

STARTER = Path(__file__).parents[1] / "data/knowledge"
WRITTEN = Path(__file__).parent / "data"
Row = dict[str, Any]
T = TypeVar("T")


def read(path: Path) -> list[Row]:
    """Return the rows of a JSON Lines file, which may be gzipped."""
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in data.splitlines()]


def write(path: Path, rows: list[Row]) -> None:
    """Write rows as JSON Lines."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")


def split(rows: list[T]) -> tuple[list[T], list[T]]:
    """Set a fixed tenth of the training rows aside, for choosing settings."""
    shuffled = random.Random(0).sample(rows, len(rows))
    return shuffled[len(rows) // 10 :], shuffled[: len(rows) // 10]


def texts(path: Path, *fields: str, most: int | None = None) -> list[str]:
    """Return the distinct texts of some fields, in a fixed random order."""
    found = sorted({row[field] for row in read(path) for field in fields if row[field].strip()})
    return random.Random(0).sample(found, len(found))[:most]


def starter_tokenizer() -> Tokenizer:
    """Return the tokenizer with the starter lexicon, which the shipped models learn with."""
    return Tokenizer(read_lexicon(STARTER / "lexicon.csv"))
