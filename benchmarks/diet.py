"""The CNN beside DIET on a designer's data: the starter's nlu.yml, a fifth of it held out.

python -m benchmarks.diet
"""

from __future__ import annotations

import random
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from rasa.engine.graph import ExecutionContext, GraphSchema
from rasa.engine.storage.local_model_storage import LocalModelStorage
from rasa.engine.storage.resource import Resource
from rasa.nlu.classifiers.diet_classifier import DIETClassifier
from rasa.nlu.featurizers.sparse_featurizer.count_vectors_featurizer import CountVectorsFeaturizer
from rasa.nlu.tokenizers.jieba_tokenizer import JiebaTokenizer
from rasa.shared.nlu.training_data.loading import load_data
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_medqa.evaluation.report import share
from rasa_medqa.models.intent.classifier import Classifier
from rasa_medqa.models.intent.training import IntentOptions, train_intents
from recipes import corpora


def train_diet(rows: Sequence[tuple[str, str]], epochs: int) -> tuple[Callable[[str], str], float]:
    """Train jieba, word and character counts, and DIET; return a classifier and the CPU seconds."""
    parts = [
        (JiebaTokenizer, {}),
        (CountVectorsFeaturizer, {}),
        (CountVectorsFeaturizer, {"analyzer": "char_wb", "min_ngram": 1, "max_ngram": 4}),
        (
            DIETClassifier,
            {"epochs": epochs, "entity_recognition": False, "constrain_similarities": True},
        ),
    ]
    data = TrainingData([Message.build(text, intent) for text, intent in rows])
    start = time.process_time()
    pipeline = []
    with tempfile.TemporaryDirectory() as folder:
        for number, (kind, options) in enumerate(parts):
            context = ExecutionContext(GraphSchema({}), node_name=str(number))
            part = kind.create(
                kind.get_default_config() | options,
                LocalModelStorage(Path(folder)),
                Resource(str(number)),
                context,
            )
            part.train(data)
            if kind is not DIETClassifier:
                part.process_training_data(data)
            pipeline.append(part)

    def classify(text: str) -> str:
        message = Message({"text": text})
        for part in pipeline:
            part.process([message])
        return str(message.get("intent")["name"])

    return classify, time.process_time() - start


def main() -> None:
    """Print accuracy and training time. DIET gets the 100 epochs that Rasa suggests."""
    examples = load_data(str(corpora.STARTER.parent / "nlu.yml")).intent_examples
    rows = random.Random(0).sample(
        [(m.get("text"), m.get("intent")) for m in examples], len(examples)
    )
    test = rows[: len(rows) // 5]
    train = rows[len(rows) // 5 :]
    tokenizer = corpora.starter_tokenizer()
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        train_intents(
            [(tokenizer(text), intent) for text, intent in train], Path(folder), IntentOptions()
        )
        ours = time.process_time() - start
        cnn = Classifier(Path(folder))
    top1 = share(cnn.rank(tokenizer(text))[0][0] == intent for text, intent in test)
    print(f"CNN: top1 {top1:.3f}, {ours:.0f} CPU s")
    classify, theirs = train_diet(train, epochs=100)
    top1 = share(classify(text) == intent for text, intent in test)
    print(f"DIET: top1 {top1:.3f}, {theirs:.0f} CPU s")
    print(f"Time of the CNN as a share of DIET's: {ours / theirs:.3f}")


if __name__ == "__main__":
    main()
