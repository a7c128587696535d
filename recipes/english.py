"""Makes the English word vectors.

python -m recipes.english DATA_DIR rasa_medqa/pretrained/characters-en
"""

from __future__ import annotations

import sys
from collections import Counter
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file, save_file
from sklearn.decomposition import PCA

from rasa_medqa.files.atomic import write_versioned
from rasa_medqa.project.template import FAQ, starter_file
from rasa_medqa.text.en.words import UNIT

from . import corpora

SOURCE = "sentence-transformers/all-MiniLM-L6-v2"
WORDS = 9000
# In BERT's vocabulary, whole words follow the special tokens and the single characters.
_FIRST_WORD_ID = 1996
_UNKNOWN_ID = 100


def words(data: Path, out: Path) -> None:
    """Keep the commonest words of health text, each as the mean of its word pieces."""
    pieces = Path(hf_hub_download(SOURCE, "vocab.txt")).read_text("utf-8").split("\n")
    vectors = load_file(hf_hub_download(SOURCE, "model.safetensors"))[
        "embeddings.word_embeddings.weight"
    ]
    numbers = {piece: number for number, piece in enumerate(pieces)}
    common = [piece for piece in pieces[_FIRST_WORD_ID:] if piece.isascii() and piece.isalpha()]
    written = [
        *corpora.WRITTEN.glob("*-en/*.tsv"),
        *starter_file(FAQ, "en").parents[1].rglob("*.*"),
    ]
    counts = Counter(UNIT.findall(" ".join(p.read_text("utf-8") for p in written).lower()) * 30)
    for row in corpora.read(data / "medquad/entries.jsonl.gz"):
        counts.update(set(UNIT.findall(row["answer"].lower())))
    counts.update(dict.fromkeys(common[:3000], 30))

    def vector(word: str) -> np.ndarray:
        found = []
        prefix = ""
        while word:
            end = next((n for n in range(len(word), 0, -1) if prefix + word[:n] in numbers), 1)
            found.append(numbers.get(prefix + word[:end], _UNKNOWN_ID))
            word = word[end:]
            prefix = "##"
        return np.asarray(vectors[found].mean(0) / np.linalg.norm(vectors[found].mean(0)))

    kept = [word for word, _ in counts.most_common(WORDS)]
    table = PCA(128, random_state=0).fit_transform([vector(word) for word in kept])
    write_versioned(
        out / "model.json", 1, {"kind": "characters", "characters": kept, "common": common}
    )
    save_file(
        {"table": np.ascontiguousarray(table * 0.5 / table.std(), np.float16)},
        out / "weights.safetensors",
    )


if __name__ == "__main__":
    words(*map(Path, sys.argv[1:]))
