"""An entry that may answer a question, with the evidence for and against it."""

from __future__ import annotations

from dataclasses import dataclass, field

from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.stores.entry_vectors import EntryVectors

from .fit import Fit
from .stored_question import StoredQuestion


@dataclass
class Candidate:
    """A recalled entry, which the checks and the reranker then fill in."""

    entry: Entry
    stored: StoredQuestion
    vectors: EntryVectors
    # Of the entry's question and alternatives, the one nearest to the message.
    wording: str
    # The features that are weighed into `logit`, by name.
    signals: dict[str, float]
    # The message repeats one of the entry's wordings.
    is_verbatim: bool = False
    fit: Fit = Fit.GENERAL
    # With any of `conflicts.NAMES`, the entry may be offered but is never the answer.
    conflicts: list[str] = field(default_factory=list)
    logit: float = 0.0
    confidence: float = 0.0
