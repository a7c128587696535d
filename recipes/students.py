"""Trains the shipped intent and entity bases on what `teach` wrote.

python -m recipes.students intent|entities DATA_DIR TAUGHT.jsonl OUT_DIR
"""

from __future__ import annotations

import random
import sys
from pathlib import Path

import numpy as np

from rasa_medqa.entities.tagger import Tagger
from rasa_medqa.entities.training import EntityTrainer, Example
from rasa_medqa.files.tables import read_table
from rasa_medqa.intent.classifier import Classifier
from rasa_medqa.intent.training import IntentOptions, IntentTrainer
from rasa_medqa.text.sentence import Span

from . import corpora
from .corpora import Row


def intent(data: Path, taught: list[Row], out: Path) -> None:
    """Learn the teacher's probabilities. The labelled texts are left for fine-tuning."""
    labelled = corpora.read(data / "kuake-qic/train.jsonl")
    _, held = corpora.split(labelled)
    unseen = {row["text"] for row in labelled}
    taught = [row for row in taught if row["text"] not in unseen]
    tokenizer = corpora.starter_tokenizer()
    labels = list(taught[0]["shares"])
    trainer = IntentTrainer(labels, IntentOptions(pretrained=False))
    targets = np.array([[row["shares"][label] for label in labels] for row in taught])
    trainer.fit([tokenizer(row["text"]) for row in taught], targets, epochs=6, rate=2e-3)
    trainer.save(out, temperature=0.5)
    guesses = Classifier(out).probabilities([tokenizer(row["text"]) for row in held]).argmax(1)
    right = [labels[guess] == row["intent"] for guess, row in zip(guesses, held, strict=True)]
    print(f"Top-1 on the held-out tenth: {np.mean(right):.3f}")


def entities(data: Path, taught: list[Row], out: Path) -> None:
    """Learn the teacher's labels with the published ones, then lean on the published ones."""
    tokenizer = corpora.starter_tokenizer()

    def examples(rows: list[Row]) -> list[Example]:
        return [
            (tokenizer(r["text"]), [Span(e["start"], e["end"], e["entity"]) for e in r["entities"]])
            for r in rows
        ]

    gold, held = map(examples, corpora.split(corpora.read(data / "cmedqaner/train.jsonl")))
    silver = examples(taught)
    trainer = EntityTrainer(sorted({span.type for _, spans in gold for span in spans}))
    trainer.fit(silver + 2 * gold, epochs=4, rate=3e-3)
    trainer.fit(random.Random(0).sample(silver, 4000) + gold, epochs=3, rate=7e-4)
    trainer.save(out)
    found = Tagger(out).tag([sentence for sentence, _ in held])
    right = sum(len(set(ours) & set(spans)) for ours, (_, spans) in zip(found, held, strict=True))
    total = sum(map(len, found)) + sum(len(spans) for _, spans in held)
    print(f"F1 on the held-out tenth: {2 * right / total:.3f}")
    rows = list(read_table(corpora.STARTER / "faq.csv", {"question": (), "answer": ()}, ["answer"]))
    lines = [row.text("answer").split("。")[n % 2] or row.text("question") for n, row in enumerate(rows)]
    lines += [row.text("question") for row in rows[::2]]
    (out / "rehearsal.txt").write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    task, *paths = sys.argv[1:]
    folder, labels_file, target = map(Path, paths)
    {"intent": intent, "entities": entities}[task](folder, corpora.read(labels_file), target)
