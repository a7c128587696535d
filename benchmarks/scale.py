"""Import and `ask` at 100,000 and 1,000,000 generated entries, without vectors and with them.

python -m benchmarks.scale DATA_DIR WORK_DIR embedded|opensearch [--size N]... [--pieces N]

Words are drawn as they follow each other in real forum questions, with rare terms swapped in.
Encoding a million entries would take hours, so their vectors are synthetic: those of a few real
texts, with noise. They cost as much to store, search and rerank, and say nothing of accuracy.
`--pieces` keeps fewer token vectors for each entry, which saves disk but flatters reranking.
"""

from __future__ import annotations

import json
import random
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Annotated

import numpy as np
import psutil
import typer

from rasa_medqa.answering.answerer import Answerer
from rasa_medqa.models.encoder.encoder import LONGEST_ENTRY, Encoder, Text
from rasa_medqa.models.encoder.vectors import SENTENCE_WIDTH, Encoded, quantise
from rasa_medqa.project.folder import Project
from rasa_medqa.project.live import open_answerer
from rasa_medqa.project.template import create_project
from recipes import corpora

from . import servers

SIZES = (100_000, 1_000_000)
WARM_UP_QUESTIONS = 400
TIMED_QUESTIONS = 200
_LONGEST_QUESTION_WORDS = 25
_TERM = "<term>"
# So many texts of each kind are really encoded, and the others borrow from them.
_REAL_TEXTS = 200
# In steps of an 8-bit vector, whose components spread about as far.
_NOISE = 40
_ENCODING_BATCH = 500
_SAMPLE_SECONDS = 0.5


class SyntheticEncoder(Encoder):
    """Passes for the shipped encoder, at a small part of its cost."""

    def __init__(self, pieces: int) -> None:
        super().__init__()
        self._pieces = pieces
        self._generator = np.random.default_rng(0)
        self._wholes: list[Encoded] = []
        self._wordings: list[Encoded] = []

    def encode(self, texts: Sequence[Text], limit: int = LONGEST_ENTRY) -> list[Encoded]:
        """Give each text a real text's token vectors, and a sentence vector of its own."""
        encoded = []
        for question, answer in texts:
            real = self._wholes if answer else self._wordings
            if len(real) < _REAL_TEXTS:
                real += super().encode([(question, answer)], min(limit, self._pieces))
            borrowed = real[self._generator.integers(len(real))]
            noise = self._generator.normal(0, _NOISE, SENTENCE_WIDTH)
            encoded.append(replace(borrowed, sentence=quantise(borrowed.sentence + noise)))
        return encoded


def add_synthetic_vectors(folder: Path, pieces: int) -> None:
    """Fill a project's store through the same calls that real encoding makes."""

    class SyntheticProject(Project):
        def encoder_of_entries(self) -> Encoder:
            return SyntheticEncoder(pieces)

    project = SyntheticProject(folder)
    store = project.store(project.tokenizer())
    while store.encode_some(_ENCODING_BATCH):
        pass


def _following_words(data: Path) -> dict[str, list[str]]:
    """Return the words seen after each word. An empty one marks a question's start and end."""
    tokenizer = corpora.starter_tokenizer()
    following = defaultdict(list)
    for text in corpora.texts(data / "cmedqq/train.jsonl", "a", "b"):
        words = [_TERM if t.term_type == "disease" else t.text for t in tokenizer(text).tokens]
        for word, after in pairwise(["", *words, ""]):
            following[word].append(after)
    return following


def generate(data: Path, path: Path, count: int) -> None:
    """Write entries whose answers are as long as forum answers."""
    draw = random.Random(count)
    following = _following_words(data)
    lines = (data / "thuocl/medical.txt").read_text("utf-8").splitlines()
    names = [line.split()[0] for line in lines]
    # Zipf's law, with the very commonest terms evened out.
    weights = list(accumulate(1 / rank for rank in range(10, len(names) + 10)))
    answers = corpora.texts(data / "internal-medicine/train.jsonl", "answer")
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            words = [draw.choice(following[""])]
            while words[-1] and len(words) < _LONGEST_QUESTION_WORDS:
                words.append(draw.choice(following[words[-1]]))
            if _TERM not in words:
                words.insert(0, _TERM)
            (term,) = draw.choices(names, cum_weights=weights)
            question = "".join(words).replace(_TERM, term)
            row = {"id": number, "question": question, "answer": draw.choice(answers)}
            file.write(json.dumps(row, ensure_ascii=False) + "\n")


def timed_import(folder: Path, entries: Path) -> dict[str, float]:
    """Return the seconds and the peak memory of `medqa kb import`, with its workers."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "rasa_medqa", "kb", "import", str(entries.resolve())]
    importing = psutil.Popen(command, cwd=folder)
    # Sampled, because the kernel's own peak for a child starts from its parent's.
    peak = 0
    while importing.poll() is None:
        with suppress(psutil.NoSuchProcess):
            processes = [importing, *importing.children()]
            peak = max(peak, sum(process.memory_info().rss for process in processes))
        time.sleep(_SAMPLE_SECONDS)
    if importing.returncode:
        raise RuntimeError("The import failed.")
    return {"import, s": time.perf_counter() - start, "import, MB": peak >> 20}


def timed_asking(answerer: Answerer, questions: Sequence[str], stored: Path) -> dict[str, float]:
    """Return the median `ask` after the warm-up, with this process's memory and the disk used."""
    times = []
    for question in questions:
        start = time.perf_counter()
        answerer.ask(question)
        times.append(time.perf_counter() - start)
    return {
        "median ask, ms": 1000 * statistics.median(times[WARM_UP_QUESTIONS:]),
        "memory, MB": psutil.Process().memory_info().rss >> 20,
        "on disk, MB": sum(p.stat().st_size for p in stored.rglob("*") if p.is_file()) >> 20,
    }


def main(
    data: Path,
    work: Path,
    store: str,
    size: Annotated[list[int] | None, typer.Option()] = None,
    pieces: int = LONGEST_ENTRY,
) -> None:
    """Print each size's figures, and their growth. No question is asked of a store twice."""
    each = WARM_UP_QUESTIONS + TIMED_QUESTIONS
    questions = corpora.texts(data / "kuake-qic/train.jsonl", "text", most=2 * each)
    by_size = []
    for count in size or SIZES:
        folder = work / f"{store}-{count}"
        create_project(folder, empty=True)
        entries = work / f"{count}.jsonl"
        if not entries.exists():
            generate(data, entries, count)
        with ExitStack() as stack:
            stored = folder
            if store == "opensearch":
                (node,) = stack.enter_context(servers.opensearch(heap="2g"))
                settings = {"search_url": node.url, "search_product": store}
                (folder / "endpoints.yml").write_text(json.dumps({"medqa": settings}))
                stored = node.folder / "data"
            figures = timed_import(folder, entries)
            answerer = open_answerer(Project(folder))
            for name, value in timed_asking(answerer, questions[:each], stored).items():
                figures[f"before encoding: {name}"] = value
            print(f"{count} entries: {_listed(figures)}", flush=True)
            add_synthetic_vectors(folder, pieces)
            encoded = timed_asking(answerer, questions[each:], stored)
            print(f"{count} entries, with synthetic vectors: {_listed(encoded)}", flush=True)
        by_size.append(figures | encoded)
    growth = {name: by_size[-1][name] / first for name, first in by_size[0].items() if first}
    print(f"growth: {_listed(growth)}")


def _listed(figures: dict[str, float]) -> str:
    return "; ".join(f"{name} {value:.1f}" for name, value in figures.items())


if __name__ == "__main__":
    typer.run(main)
