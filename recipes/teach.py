"""Fine-tunes BERT on a labelled set and lets it label plain text for a small network.

    python -m recipes.teach intent|entities DATA_DIR OUT.jsonl
"""

from __future__ import annotations

import re
import sys
from pathlib import Path

import numpy as np
from scipy.special import softmax

from . import corpora
from .bert import Teacher
from .corpora import Row

_PIECE = re.compile(r".{1,126}(?:[。！？!?；;，,]|$)|.{1,126}", re.DOTALL)


def _questions(data: Path) -> list[str]:
    return [
        *corpora.texts(data / "kuake-qqr/train.jsonl", "a", "b"),
        *corpora.texts(data / "cmedqq/train.jsonl", "a", "b"),
    ]


def teach_intent(data: Path) -> list[Row]:
    """Return questions with the teacher's probability for each kuake-qic intent."""
    train, held = corpora.split(corpora.read(data / "kuake-qic/train.jsonl"))
    intents = sorted({row["intent"] for row in train})
    teacher = Teacher(len(intents))
    labels = [[intents.index(row["intent"])] for row in train]
    teacher.fit([teacher.encode(row["text"][:64]) for row in train], labels, epochs=3)

    def label(texts: list[str]) -> np.ndarray:
        outputs = teacher.predict([teacher.encode(text[:64]) for text in texts])
        return softmax(np.array([output[0] for output in outputs]) / 2, axis=1)

    guesses = label([row["text"] for row in held]).argmax(1)
    right = [intents[guess] == row["intent"] for guess, row in zip(guesses, held, strict=True)]
    print(f"Teacher's top-1 on the held-out tenth: {np.mean(right):.3f}")
    plain = [
        *_questions(data),
        *corpora.texts(data / "internal-medicine/train.jsonl", "question", most=2500),
        *corpora.texts(data / "respiratory-faq/train.jsonl", "a", "b", most=2500),
        *corpora.texts(data / "cmdd/train.jsonl.gz", "text", most=3000),
        *(row["text"] for row in train),
        # Fragments keep the labelled set's own subjects in the mix.
        *(row["text"][: len(row["text"]) * 2 // 3] for row in train if len(row["text"]) > 6),
        *(row["text"][len(row["text"]) // 3 :] for row in train if len(row["text"]) > 6),
    ]
    reported = set(corpora.texts(data / "kuake-qic/test.jsonl", "text"))
    plain = [text for text in dict.fromkeys(plain) if text not in reported]
    return [
        {"text": text, "shares": dict(zip(intents, np.round(shares, 4).tolist(), strict=True))}
        for text, shares in zip(plain, label(plain).astype(float), strict=True)
    ]


def teach_entities(data: Path) -> list[Row]:
    """Return texts with the cmedqaner entities that the teacher finds in them."""
    train, held = corpora.split(corpora.read(data / "cmedqaner/train.jsonl"))
    kinds = sorted({entity["entity"] for row in train for entity in row["entities"]})
    teacher = Teacher(1 + 2 * len(kinds))
    rows, labels = [], []
    for row in train:
        tags = [0] * len(row["text"])
        for entity in row["entities"]:
            begin = 1 + 2 * kinds.index(entity["entity"])
            inside = [begin + 1] * (entity["end"] - entity["start"] - 1)
            tags[entity["start"] : entity["end"]] = [begin, *inside]
        for piece in _PIECE.finditer(row["text"]):
            rows.append(teacher.encode(piece.group()))
            labels.append([-1, *tags[piece.start() : piece.end()]])
    teacher.fit(rows, labels, epochs=3)

    def label(texts: list[str]) -> list[Row]:
        outputs = teacher.predict([teacher.encode(text[:400]) for text in texts])
        return [
            {"text": text[:400], "entities": _spans(output[1:-1].argmax(1).tolist(), kinds)}
            for text, output in zip(texts, outputs, strict=True)
        ]

    gold, found = (
        {(n, e["start"], e["end"], e["entity"]) for n, r in enumerate(rs) for e in r["entities"]}
        for rs in (held, label([row["text"] for row in held]))
    )
    print(f"Teacher's F1 on the held-out tenth: {2 * len(gold & found) / (len(gold) + len(found)):.3f}")
    return label(
        [
            *_questions(data),
            *corpora.texts(data / "kuake-qic/train.jsonl", "text"),
            *corpora.texts(data / "internal-medicine/train.jsonl", "answer", "detail", most=1500),
            *corpora.texts(data / "cmdd/train.jsonl.gz", "text", most=5000),
        ]
    )


def _spans(tags: list[int], kinds: list[str]) -> list[Row]:
    spans: list[Row] = []
    for position, tag in enumerate(tags):
        if not tag:
            continue
        kind = kinds[(tag - 1) // 2]
        if tag % 2 == 0 and spans and spans[-1]["end"] == position:
            spans[-1]["end"] += 1
        else:
            spans.append({"start": position, "end": position + 1, "entity": kind})
    return spans


if __name__ == "__main__":
    task, folder, out = sys.argv[1:]
    corpora.write(Path(out), {"intent": teach_intent, "entities": teach_entities}[task](Path(folder)))
