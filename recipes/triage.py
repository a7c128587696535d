"""Trains the triage CNN on the model-labelled messages, and on real questions as harmless ones.

python -m recipes.triage DATA_DIR rasa_medqa/pretrained/triage
"""

from __future__ import annotations

import random
import re
import sys
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from rasa_medqa.files.tables import read_table
from rasa_medqa.intent.training import IntentOptions, IntentTrainer
from rasa_medqa.knowledge.files import EntryFile
from rasa_medqa.terms.lexicon import Lexicon
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.normalise import normalise

from . import corpora

LABELS = ["none", "emergency", "crisis"]
Case = tuple[str, str]


def written() -> tuple[list[Case], list[Case]]:
    """Return the training cases, and a tenth set aside in runs, since neighbours are alike."""
    cases = [
        (normalise(row.text("text")), row.text("label"))
        for path in sorted((corpora.WRITTEN / "triage").glob("*.tsv"))
        for row in read_table(path, {"label": (), "text": ()}, ["label", "text"])
    ]
    held = [case for number, case in enumerate(cases) if number // 6 % 10 == 0]
    unseen = {text for text, _ in held}
    return [case for case in cases if case[0] not in unseen], held


def _harmless(data: Path, train: list[Case]) -> list[str]:
    """Return everyday messages, less those that look like the cases' emergencies."""
    examples = (corpora.STARTER.parent / "nlu.yml").read_text("utf-8")
    ours = [re.sub(r"\[|\]\(\w+\)", "", text) for text in re.findall(r"(?m)^    - (.+)", examples)]
    stored = [wording for entry in EntryFile(corpora.STARTER / "faq.csv") for wording in entry.wordings]
    public = [
        *corpora.texts(data / "kuake-qic/train.jsonl", "text", most=2500),
        *corpora.texts(data / "cmdd/train.jsonl.gz", "text", most=1200),
        *corpora.texts(data / "internal-medicine/train.jsonl", "detail", most=400),
    ]
    texts = [normalise(text)[:64] for text in ours + stored + public]
    known = train + [(text, "none") for text in texts[: len(ours)]]
    grams = TfidfVectorizer(analyzer="char", ngram_range=(1, 3), sublinear_tf=True)
    screen = make_pipeline(grams, LinearSVC()).fit([t for t, _ in known], [name != "none" for _, name in known])
    return [text for text, risk in zip(texts, screen.decision_function(texts), strict=True) if risk < 0.3]


def main(data: Path, out: Path) -> None:
    """Train on the cases as they are, and buried in harmless talk."""
    draw = random.Random(0)
    train, held = written()
    corpora.write(Path("build/triage-held.jsonl"), [{"text": t, "expect": name} for t, name in held])
    harmless = _harmless(data, train)
    buried = [
        (",".join(draw.sample([text, draw.choice(harmless)[:30]], 2)), name)
        for text, name in draw.sample(train, len(train) // 4)
    ]
    cases = train + buried + [(text, "none") for text in harmless]
    targets = np.eye(len(LABELS))[[LABELS.index(name) for _, name in cases]] * 0.97 + 0.01
    tokenizer = Tokenizer(Lexicon())
    trainer = IntentTrainer(LABELS, IntentOptions(pretrained=False))
    trainer.fit([tokenizer(text) for text, _ in cases], targets, epochs=5, rate=2e-3)
    classes = np.array([LABELS.index(name) for _, name in held])
    trainer.save(out, trainer.temperature([tokenizer(text) for text, _ in held], classes))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
