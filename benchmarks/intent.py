"""The intent CNN on kuake-qic, beside linear models, itself with parts left out, and DIET.

python -m benchmarks.intent DATA_DIR [--diet]
"""

from __future__ import annotations

import argparse
import tempfile
import time
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from rasa_medqa.evaluation.report import share
from rasa_medqa.evaluation.understanding import evaluate_intents
from rasa_medqa.files.labelled import read_intents
from rasa_medqa.models.intent.classifier import Classifier
from rasa_medqa.models.intent.training import IntentOptions, train_intents
from recipes import corpora

from .diet import train_diet

VARIANTS = {
    "whole, from the shipped base": IntentOptions(),
    "whole, from scratch": IntentOptions(pretrained=False),
    "without POS": IntentOptions(pretrained=False, pos=False),
    "without augmentation": IntentOptions(pretrained=False, augment=False),
    "without the matrix": IntentOptions(pretrained=False, matrix=False),
}


def main(data: Path, diet: bool) -> None:
    """Print one row a model."""
    test_file = data / "kuake-qic/test.jsonl"
    train = list(read_intents(data / "kuake-qic/train.jsonl"))
    test = list(read_intents(test_file))
    for name, model in {
        "logistic regression": LogisticRegression(C=10, solver="liblinear"),
        "SVM": LinearSVC(),
    }.items():
        grams = TfidfVectorizer(analyzer="char", ngram_range=(1, 3), sublinear_tf=True)
        fitted = make_pipeline(grams, model).fit(*zip(*train, strict=True))
        print(f"{name}: top1 {fitted.score(*zip(*test, strict=True)):.3f}")
    tokenizer = corpora.starter_tokenizer()
    examples = [(tokenizer(text), intent) for text, intent in train]
    for name, options in VARIANTS.items():
        with tempfile.TemporaryDirectory() as folder:
            start = time.process_time()
            train_intents(examples, Path(folder), options)
            seconds = time.process_time() - start
            figures = evaluate_intents(Classifier(Path(folder)), tokenizer, test_file).figures
        print(
            f"{name}:",
            *(f"{key} {value:.3f}" for key, value in figures.items()),
            f"{seconds:.0f} CPU s",
        )
    if diet:
        classify, seconds = train_diet(train, epochs=30)
        top1 = share(classify(text) == intent for text, intent in test)
        print(f"DIET: top1 {top1:.3f}, {seconds:.0f} CPU s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--diet", action="store_true", help="takes over an hour")
    main(**vars(parser.parse_args()))
