"""The evidence behind a decision, for the staff who try the bot."""

from __future__ import annotations

from typing import Any

from .answerer import Answerer, Result
from .candidate import Candidate

# In the metadata of a message that staff try: the action then keeps its evidence.
EXPLAIN = "medqa_explain"
_MOST_CANDIDATES = 5


def _evidence_for(answerer: Answerer, result: Result, candidate: Candidate) -> dict[str, Any]:
    signals = candidate.signals.items()
    return {
        "id": candidate.entry.id,
        "question": candidate.entry.question,
        "wording": candidate.wording,
        "confidence": float(candidate.confidence),
        "is_verbatim": candidate.is_verbatim,
        "conflicts": candidate.conflicts,
        "scores": {name: float(value) for name, value in signals if value},
        "attention": vars(answerer.reranker.attention(result.asked, candidate)),
    }


def explanation(answerer: Answerer, result: Result) -> dict[str, Any]:
    """Return how a question was read, and how its best candidates were weighed, as JSON."""
    question = result.question
    best = result.candidates[:_MOST_CANDIDATES]
    return {
        "question": question.text,
        "searched": question.sentence.text,
        "subjects": list(question.subjects),
        "denied": sorted(question.denied),
        "patient": question.patient.group,
        "decision": result.decision,
        "depends_on_patient": result.depends_on_patient,
        "thresholds": vars(answerer.thresholds),
        "candidates": [_evidence_for(answerer, result, candidate) for candidate in best],
    }
