"""Recalls, reranks and decides whether to answer, suggest or abstain."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice
from typing import Literal

from rasa_medqa.errors import MedqaError
from rasa_medqa.knowledge.entry import LONGEST_QUESTION
from rasa_medqa.knowledge.store import Hit, Store
from rasa_medqa.terms.tokenizer import Tokenizer

from .matcher import Matcher
from .reading import Reading, read
from .reranker import Candidate, Reranker

RECALLED, MOST_SUGGESTIONS = 20, 3
Decision = Literal["answer", "suggest", "abstain"]


@dataclass(frozen=True)
class Thresholds:
    """The least confidence to answer with an entry, and to offer its question."""

    answer: float = 0.78
    suggest: float = 0.12


@dataclass(frozen=True)
class Result:
    """The decision, with every candidate best first, and those worth offering."""

    decision: Decision
    candidates: list[Candidate]
    suggestions: list[Candidate]
    reading: Reading


class Answerer:
    """The whole path from a question to a decision. Threads may share one."""

    def __init__(
        self,
        store: Store,
        tokenizer: Tokenizer,
        matcher: Matcher,
        thresholds: Thresholds | None = None,
    ) -> None:
        self.store, self.tokenizer, self.thresholds = store, tokenizer, thresholds or Thresholds()
        self.reranker = Reranker(matcher, tokenizer)

    def ask(self, text: str, aspect: str = "") -> Result:
        """Answer a question. `aspect` is what its intent asks for, such as `diet`."""
        if len(text) > LONGEST_QUESTION:
            raise MedqaError(
                f"The question has {len(text)} characters, and may have {LONGEST_QUESTION}."
            )
        asked = read(self.tokenizer, text)
        hits = self.store.search(asked.sentence.text if asked.denied else text, RECALLED)
        if asked.denied:
            hits += self.store.search(text, MOST_SUGGESTIONS)
        if len(hits) < MOST_SUGGESTIONS:
            hits += [Hit(entry, 0.0) for entry in islice(self.store.entries(), MOST_SUGGESTIONS)]
        distinct = {hit.entry.id: hit for hit in reversed(hits)}
        candidates = self.reranker.rerank(asked, list(distinct.values())[::-1], aspect)
        worth = {
            c.entry.question: c
            for c in reversed(candidates)
            if c.confidence >= self.thresholds.suggest
        }
        suggestions = (
            sorted(worth.values(), key=lambda c: -c.confidence)[:MOST_SUGGESTIONS]
            if asked.letters
            else []
        )
        decision: Decision = "suggest" if suggestions else "abstain"
        if (
            suggestions
            and not candidates[0].guards
            and candidates[0].confidence >= self.thresholds.answer
        ):
            decision = "answer"
        return Result(decision, candidates, suggestions, asked)
