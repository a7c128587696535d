"""Import and `ask` at 100,000 and 1,000,000 generated entries.

python -m benchmarks.scale DATA_DIR WORK_DIR embedded|opensearch

Words are drawn as they follow each other in real forum questions, with rare terms swapped in.
"""

from __future__ import annotations

import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from itertools import accumulate, pairwise
from pathlib import Path

from rasa_medqa.project.folder import Project
from rasa_medqa.project.live import open_answerer
from rasa_medqa.project.template import create_project
from recipes import corpora

from . import servers

SIZES, QUESTIONS = (100_000, 1_000_000), 200


def generate(data: Path, path: Path, count: int) -> None:
    """Write entries whose answers are as long as forum answers."""
    tokenizer, draw = corpora.starter_tokenizer(), random.Random(count)
    following = defaultdict(list)
    for text in corpora.texts(data / "cmedqq/train.jsonl", "a", "b"):
        tokens = [t.text if t.term_type != "disease" else "<term>" for t in tokenizer(text).tokens]
        for word, after in pairwise(["", *tokens, ""]):
            following[word].append(after)
    listed = [
        line.split() for line in (data / "thuocl/medical.txt").read_text("utf-8").splitlines()
    ]
    names = [fields[0] for fields in listed]
    weights = list(accumulate(1 / rank for rank in range(10, len(names) + 10)))
    answers = corpora.texts(data / "internal-medicine/train.jsonl", "answer")
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            words = [draw.choice(following[""])]
            while words[-1] and len(words) < 25:
                words.append(draw.choice(following[words[-1]]))
            term = draw.choices(names, cum_weights=weights)[0]
            question = (
                "".join(words).replace("<term>", term)
                if "<term>" in words
                else term + "".join(words)
            )
            row = {"id": number, "question": question, "answer": draw.choice(answers)}
            file.write(json.dumps(row, ensure_ascii=False) + "\n")


def measure(folder: Path, entries: Path, questions: list[str]) -> tuple[float, float, float]:
    """Return the import's seconds and peak megabytes, and the median `ask` in milliseconds."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "rasa_medqa", "kb", "import", str(entries.resolve())]
    _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder).pid, 0)
    seconds = time.perf_counter() - start
    if status:
        raise RuntimeError("The import failed.")
    answerer, times = open_answerer(Project(folder)), []
    for question in questions:
        start = time.perf_counter()
        answerer.ask(question)
        times.append(time.perf_counter() - start)
    return seconds, usage.ru_maxrss / 1024, 1000 * statistics.median(times[-QUESTIONS:])


def main(data: Path, work: Path, store: str) -> None:
    """Print each size's figures, and their growth. The first questions only warm the caches."""
    questions = corpora.texts(data / "kuake-qic/train.jsonl", "text", most=3 * QUESTIONS)
    with ExitStack() as stack:
        node = (
            stack.enter_context(servers.opensearch(heap="2g"))[0] if store == "opensearch" else None
        )
        figures = []
        for size in SIZES:
            folder, entries = work / f"{store}-{size}", work / f"{size}.jsonl"
            create_project(folder, empty=True)
            if node:
                settings = {
                    "search_url": node.url,
                    "search_product": store,
                    "search_index": f"n{size}",
                }
                (folder / "endpoints.yml").write_text(json.dumps({"medqa": settings}))
            if not entries.exists():
                generate(data, entries, size)
            figures.append(measure(folder, entries, questions))
            stored = node.folder / "data" if node else folder
            disk = sum(p.stat().st_size for p in stored.rglob("*") if p.is_file()) >> 20
            print(
                "{}: import {:.0f} s, {:.0f} MB; ask {:.1f} ms".format(size, *figures[-1]),
                f"; {disk} MB on disk",
            )
    print(
        "growth: import {:.1f}, memory {:.1f}, ask {:.2f}".format(
            *(b / a for a, b in zip(*figures, strict=True))
        )
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
