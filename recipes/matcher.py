"""Trains the shipped matcher's networks on the shipped encoder. `recipes.fusion` comes after it.

python -m recipes.matcher DATA_DIR rasa_medqa/pretrained/matcher
"""

from __future__ import annotations

import random
import sys
from collections.abc import Iterable
from pathlib import Path

from rasa_medqa.models.encoder.encoder import Text, shipped_encoder
from rasa_medqa.models.matcher.examples import Example, Pool, Reader
from rasa_medqa.models.matcher.training import MatcherOptions, train_on_examples

from . import corpora, groups
from .groups import Group

# Of each clinic's messages. The networks are small, and more does not help them.
_MESSAGES_A_CLINIC = 110
_PARAPHRASE_GROUPS = 500
_EPOCHS = 2


def clinic_examples(clinic: Group, most: int, reader: Reader) -> list[Example]:
    """Set some of a clinic's messages against their nearest wrong entries."""
    pool = Pool(clinic.entries, reader)
    messages = random.Random(0).sample(clinic.messages, min(most, len(clinic.messages)))
    return [
        pool.example(text, None if index is None else clinic.entries[index])
        for text, index in messages
    ]


def off_topic_examples(entries: list[Text], reader: Reader) -> list[Example]:
    """Among many entries, some resemble any message a little. None of those should count."""
    pool = Pool(entries, reader)
    return [pool.example(text, None) for text in groups.off_topic(held_out=False)]


def paraphrase_examples(source: Iterable[Group], reader: Reader) -> list[Example]:
    """Set paraphrases against their labelled near misses, and those against the stored question."""
    examples = []
    for group in random.Random(0).sample(list(source), _PARAPHRASE_GROUPS):
        stored, *near = (reader.stored(entry) for entry in group.entries)
        for text, index in group.messages[:2]:
            right, wrong = (None, [stored]) if index is None else (stored, near)
            examples.append(Example(reader.asked(text), right, wrong))
        examples += [Example(reader.asked(text), None, [stored]) for text, _ in group.entries[1:3]]
    return examples


def training_examples(data: Path) -> list[Example]:
    """Return the examples of the clinics and of the paraphrase sets."""
    reader = Reader(shipped_encoder(), corpora.starter_tokenizer())
    examples = paraphrase_examples(groups.respiratory(data), reader)
    examples += paraphrase_examples(groups.written_paraphrases(), reader)
    entries = []
    for path in sorted((groups.WRITTEN / "clinics").glob("*.tsv")):
        clinic = groups.read_clinic(path)
        examples += clinic_examples(clinic, _MESSAGES_A_CLINIC, reader)
        entries += clinic.entries
    examples += off_topic_examples(entries, reader)
    examples += off_topic_examples(groups.starter("").entries, reader)
    return examples


if __name__ == "__main__":
    options = MatcherOptions(epochs=_EPOCHS)
    examples = training_examples(Path(sys.argv[1]))
    train_on_examples(examples, shipped_encoder(), Path(sys.argv[2]), options)
