"""Writes a network for `train` to start from: a shipped one, or the pretrained English MiniLM.

python -m recipes.triage.start shipped rasa_medqa/pretrained/triage build/start-zh
python -m recipes.triage.start english DATA_DIR build/start-en
"""

from __future__ import annotations

import sys
from collections import Counter
from pathlib import Path

import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from transformers import AutoModel, AutoTokenizer

from rasa_medqa.models.encoder.pieces import TOKENIZER
from recipes.encoder.base import english_texts
from recipes.encoder.resume import read_graph

from .train import HEAD

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
# In the order that `PieceTokenizer` expects.
_SPECIAL_PIECES = ("[CLS]", "[PAD]", "[SEP]", "[UNK]")
# The vocabulary is sorted by frequency, and these first pieces are the everyday words.
_COMMON_PIECES = 5000
# A later piece that is rarer than this in the English text is spelt with shorter ones.
_LEAST_COUNT = 2


def english(data: Path, out: Path) -> None:
    """Write the English MiniLM, with about half of its vocabulary."""
    original = AutoTokenizer.from_pretrained(PRETRAINED)
    numbers = original.get_vocab()
    counts: Counter[int] = Counter()
    for ids in original(english_texts(data))["input_ids"]:
        counts.update(ids)
    kept = list(_SPECIAL_PIECES)
    for piece in sorted(numbers, key=numbers.__getitem__):
        letters = piece.removeprefix("##")
        is_special = len(piece) > 1 and piece.startswith("[")
        is_common = len(letters) == 1 or numbers[piece] < _COMMON_PIECES
        is_used = counts[numbers[piece]] >= _LEAST_COUNT
        if not is_special and (is_used or (is_common and letters.isascii())):
            kept.append(piece)

    network = AutoModel.from_pretrained(PRETRAINED, add_pooling_layer=False)
    rows = network.embeddings.word_embeddings.weight.detach()[[numbers[piece] for piece in kept]]
    network.embeddings.word_embeddings = torch.nn.Embedding.from_pretrained(rows, freeze=False)
    network.config.vocab_size = len(rows)
    network.config.pad_token_id = None
    network.save_pretrained(out)

    vocabulary = {piece: number for number, piece in enumerate(kept)}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.save(str(out / TOKENIZER), pretty=False)
    print(f"{len(kept)} pieces")


def shipped(folder: Path, out: Path) -> None:
    """Write a shipped network with its head."""
    save_file(read_graph(folder, out), out / HEAD)


if __name__ == "__main__":
    {"english": english, "shipped": shipped}[sys.argv[1]](*map(Path, sys.argv[2:]))
