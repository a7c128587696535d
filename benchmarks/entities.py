"""The shipped tagger on cmedqaner, beside a plain CRF on characters, word boundaries and POS.

python -m benchmarks.entities DATA_DIR
"""

from __future__ import annotations

import sys
from pathlib import Path

from sklearn_crfsuite import CRF

from rasa_medqa import pretrained
from rasa_medqa.evaluation.report import f_score
from rasa_medqa.evaluation.understanding import evaluate_entities
from rasa_medqa.files.labelled import read_entities
from rasa_medqa.models.entities.tagger import Tagger
from rasa_medqa.models.entities.tags import to_spans, to_tags
from rasa_medqa.terms.lexicon import Lexicon
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.sentence import Sentence
from recipes import corpora

WINDOWS = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (1, 3), (2, 4), (0, 2), (3, 5), (1, 4)]


def features(sentence: Sentence) -> list[list[str]]:
    """Describe each character by its neighbours and its word."""
    padded = f"^^{sentence.text}$$"
    rows = []
    for i in range(len(sentence.text)):
        rows.append([f"{start}{end}={padded[i + start : i + end]}" for start, end in WINDOWS])
    for token in sentence.tokens:
        for i in range(token.start, token.end):
            edge = f"{i == token.start}{i == token.end - 1}"
            rows[i] += [edge, edge + token.pos, edge + token.text]
    return rows


def main(data: Path) -> None:
    """Print both models' exact-span F1."""
    train = list(read_entities(data / "cmedqaner/train.jsonl"))
    test = list(read_entities(data / "cmedqaner/test.jsonl"))
    types = sorted({span.type for _, spans in train for span in spans})
    plain = Tokenizer(Lexicon())
    crf = CRF(c1=0.05, c2=0.05, max_iterations=80)
    crf.fit(
        [features(plain(text)) for text, _ in train],
        [list(map(str, to_tags(len(t), s, types))) for t, s in train],
    )
    found = [
        to_spans(list(map(int, crf.predict_single(features(plain(text))))), types)
        for text, _ in test
    ]
    right = sum(len(set(ours) & set(gold)) for ours, (_, gold) in zip(found, test, strict=True))
    print("CRF", f_score(right, sum(map(len, found)), sum(len(gold) for _, gold in test)))
    report = evaluate_entities(
        Tagger(pretrained.ENTITIES), corpora.starter_tokenizer(), data / "cmedqaner/test.jsonl"
    )
    print("BiLSTM-CRF", report.figures)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
