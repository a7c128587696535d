"""Reranking 20 candidates, against a BERT-base cross-encoder on the same 20 in the same run.

python -m benchmarks.rerank_speed

Both run in ONNX Runtime. BERT gets every core, and reads only each entry's main question.
"""

from __future__ import annotations

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime
import tensorflow as tf
import tf2onnx

from rasa_medqa import pretrained
from rasa_medqa.files.tables import read_table
from rasa_medqa.knowledge.files import EntryFile
from rasa_medqa.knowledge.local import LocalStore
from rasa_medqa.networks.features import pad
from rasa_medqa.ranking.answerer import RECALLED
from rasa_medqa.ranking.matcher import Matcher
from rasa_medqa.ranking.reading import read
from rasa_medqa.ranking.reranker import Reranker
from recipes import corpora
from recipes.bert import Teacher

QUESTIONS = 30


def main() -> None:
    """Print median times: with the stored texts already analysed, and seeing them first."""
    bert, tokenizer = Teacher(1), corpora.starter_tokenizer()
    graph, _ = tf2onnx.convert.from_function(
        tf.function(bert), [tf.TensorSpec([None, None], tf.int32, "ids")], opset=17
    )
    options = onnxruntime.SessionOptions()
    # Idle threads would otherwise spin through the other model's turn.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(graph.SerializeToString(), options)
    rows = read_table(Path(__file__).parent / "cases/starter-dev.csv", {"query": ()}, ["query"])
    questions = [row.text("query") for row in rows][::13][:QUESTIONS]
    with tempfile.TemporaryDirectory() as scratch:
        store = LocalStore(Path(scratch), tokenizer)
        store.merge(EntryFile(corpora.STARTER / "faq.csv"), "benchmark")
        recalled = {question: store.search(question, RECALLED) for question in questions}
    matcher = Matcher(pretrained.MATCHER)
    times: dict[str, list[float]] = {"first sight": [], "cached": [], "BERT": []}
    for question, hits in recalled.items():
        reranker = Reranker(matcher, tokenizer)
        for name, taken in times.items():
            start = time.perf_counter()
            if name == "BERT":
                session.run(
                    None,
                    {
                        "ids": pad(
                            [
                                np.array(bert.encode(question, h.entry.question), np.int32)
                                for h in hits
                            ]
                        )
                    },
                )
            else:
                reranker.rerank(read(tokenizer, question), hits)
            taken.append(time.perf_counter() - start)
    for name, taken in times.items():
        median = statistics.median(taken)
        print(
            f"{name}: {1000 * median:.1f} ms, {statistics.median(times['BERT']) / median:.1f} "
            "times BERT's speed"
        )


if __name__ == "__main__":
    main()
