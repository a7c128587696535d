"""Term mining and synonym mining, each beside its plain baseline.

python -m benchmarks.mining DATA_DIR terms|synonyms|synonyms-dev|memory
"""

from __future__ import annotations

import random
import resource
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.preprocessing import normalize

from rasa_medqa.terms.files import read_terms
from rasa_medqa.terms.lexicon import Lexicon, Term
from rasa_medqa.terms.mining.candidates import find_candidates
from rasa_medqa.terms.mining.synonyms import THRESHOLD, synonym_groups, term_vectors
from rasa_medqa.terms.mining.terms import score_rounds
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.zh import CHINESE
from recipes import corpora

TOP = 500
TEXTS = {
    "cmedqaner/train.jsonl": ("text",),
    "cmdd/train.jsonl.gz": ("text",),
    "kuake-qic/train.jsonl": ("text",),
    "cmedqq/train.jsonl": ("a", "b"),
    "internal-medicine/train.jsonl": ("question", "detail", "answer"),
}


def terms(data: Path) -> None:
    """Print the share of hidden terms among the best proposals."""
    texts = [
        normalise(t) for name, fields in TEXTS.items() for t in corpora.texts(data / name, *fields)
    ]
    candidates = find_candidates(texts, CHINESE)
    listed = [
        *read_terms(data / "thuocl/medical.txt"),
        *read_terms(data / "disease-aliases/names.jsonl"),
    ]
    spellings = Lexicon([*corpora.starter_tokenizer().lexicon.terms, *listed]).by_spelling
    occurring = sorted(set(candidates.names).intersection(spellings))
    hidden = set(random.Random(0).sample(occurring, len(occurring) // 2))
    known = set(occurring) - hidden
    print(
        f"{sum(map(len, texts))} characters, {len(candidates.names)} candidates, "
        f"{len(hidden)} hidden"
    )

    def share(scores: np.ndarray) -> float:
        ranked = [name for i in np.argsort(-scores) if (name := candidates.names[i]) not in known]
        return sum(name in hidden for name in ranked[:TOP]) / TOP

    print(f"mutual information: {share(candidates.information):.3f}")
    for number, scores in enumerate(score_rounds(candidates, known), 1):
        print(f"round {number}: {share(scores):.3f}")


def synonyms(data: Path, part: str) -> None:
    """Print pairwise figures for the mentions of one file. The baseline gets its best threshold."""
    standard = {
        normalise(t.aliases[0]): t.name
        for t in reversed(list(read_terms(data / f"cmdd/{part}.jsonl.gz")))
    }
    lexicon = Lexicon(Term(mention, "symptom") for mention in standard)
    texts = [
        text
        for name in {"train", part}
        for text in corpora.texts(data / f"cmdd/{name}.jsonl.gz", "text")
    ]
    names, vectors = term_vectors(sorted(texts), Tokenizer(lexicon))
    labels = np.array([standard[name] for name in names])
    same = np.triu(labels[:, None] == labels, 1)
    cosines = np.triu(vectors @ vectors.T, 1)

    def figures(right: int, found: int) -> tuple[float, float, float]:
        return (
            round(2 * right / (found + same.sum()), 3),
            round(right / (found or 1), 3),
            round(right / same.sum(), 3),
        )

    print(f"{len(names)} mentions; F1, precision, recall")
    contexts = normalize(vectors[:, : vectors.shape[1] // 2])
    for name, near in (("word2vec", np.triu(contexts @ contexts.T, 1)), ("both vectors", cosines)):
        steps = np.arange(0.2, 0.9, 0.025)
        print(
            f"cosine of {name}:",
            max(figures((same & (near > t)).sum(), (near > t).sum()) for t in steps),
        )
    for threshold in (0.3, THRESHOLD, 0.45) if part == "train" else (THRESHOLD,):
        groups = synonym_groups(names, vectors, lexicon, threshold=threshold)
        pairs = [pair for group in groups for pair in combinations(group.members, 2)]
        print(
            f"groups at {threshold}:",
            figures(sum(labels[a] == labels[b] for a, b in pairs), len(pairs)),
        )


def memory(data: Path) -> None:
    """Print the peak memory of grouping 50,000 terms, three to a generated sentence."""
    draw = random.Random(0)
    words = [term.name for term in read_terms(data / "thuocl/medical.txt")]
    names = list(dict.fromkeys(prefix + word for prefix in ("", "小儿", "老年") for word in words))[
        :50_000
    ]
    texts = [f"{name}和{draw.choice(names)}会引起{draw.choice(names)}吗" for name in names]
    lexicon = Lexicon(Term(name, "term") for name in names)
    found, vectors = term_vectors(texts, Tokenizer(lexicon))
    groups = synonym_groups(found, vectors, lexicon)
    print(
        f"{len(found)} terms, {len(groups)} groups, "
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB"
    )


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    task = sys.argv[2]
    if task.startswith("synonyms"):
        synonyms(folder, "train" if task.endswith("dev") else "test")
    else:
        {"terms": terms, "memory": memory}[task](folder)
