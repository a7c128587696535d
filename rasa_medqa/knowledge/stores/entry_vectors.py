"""Which texts of an entry are encoded, and what every store does with the result."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.models.encoder.encoder import Encoder
from rasa_medqa.models.encoder.vectors import Encoded, pack, unit, unpack


@dataclass(frozen=True)
class EntryVectors:
    """The question read together with its answer, and each wording alone, in the entry's order."""

    whole: Encoded
    wordings: Sequence[Encoded]

    @property
    def for_recall(self) -> np.ndarray:
        """The sentence vectors by which the entry is found. `whole` stands for the question."""
        return np.stack([text.for_search for text in (self.whole, *self.wordings[1:])])

    @cached_property
    def directions(self) -> np.ndarray:
        """The unit sentence vectors of the whole, and then of each wording."""
        return unit(np.stack([text.sentence for text in (self.whole, *self.wordings)]))

    def to_bytes(self) -> bytes:
        """Return the form that stores keep."""
        return pack([self.whole, *self.wordings])

    @staticmethod
    def from_bytes(content: bytes) -> EntryVectors:
        """Rebuild what `to_bytes` returned."""
        whole, *wordings = unpack(content)
        return EntryVectors(whole, wordings)


def encode_entries(encoder: Encoder, entries: Sequence[Entry]) -> list[EntryVectors]:
    """Encode entries, in one batch for the sake of a GPU."""
    wholes = encoder.encode([(entry.question, entry.answer_words) for entry in entries])
    wordings = iter(encoder.encode([(text, "") for entry in entries for text in entry.wordings]))
    return [
        EntryVectors(whole, [next(wordings) for _ in entry.wordings])
        for entry, whole in zip(entries, wholes, strict=True)
    ]


def text_digest(entry: Entry) -> str:
    """Return a fingerprint of all that an entry's vectors depend on."""
    return hashlib.sha256(json.dumps([entry.wordings, entry.answer]).encode()).hexdigest()[:24]
