"""`medqa ask`: recall, reranking and the decision, without Rasa."""

from __future__ import annotations

from typing import Annotated, Any

import typer

from rasa_medqa.answering.answerer import Answerer, Result
from rasa_medqa.answering.candidate import Candidate
from rasa_medqa.errors import MedqaError
from rasa_medqa.project.folder import Project
from rasa_medqa.project.live import open_answerer

from .output import Json, Text, emit, texts

_MOST_CANDIDATES = 5


def ask(
    text: Text,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the scores and the attention.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Look a question up in the knowledge base. Needs no trained bot, and does no triage."""
    answerer = open_answerer(Project().require())
    for question in texts(text):
        try:
            result = answerer.settle(answerer.ask(question))
        except MedqaError as error:
            if text != "-":
                raise
            # One line out for each line in, whatever it held.
            refusal = {"decision": "abstain", "candidates": [], "error": str(error)}
            emit(as_json, refusal, str(error))
            continue
        records = []
        lines = _decision_lines(result)
        for candidate in result.candidates[:_MOST_CANDIDATES]:
            record = _record(candidate)
            if explain:
                record |= _explanation(answerer, result, candidate)
                lines += _explanation_lines(record)
            records.append(record)
        emit(as_json, {"decision": result.decision, "candidates": records}, "\n".join(lines))


def _record(candidate: Candidate) -> dict[str, Any]:
    shown = {
        name: getattr(candidate.entry, name)
        for name in ("id", "question", "answer", "source", "link")
    }
    return {**shown, "confidence": round(candidate.confidence, 6)}


def _explanation(answerer: Answerer, result: Result, candidate: Candidate) -> dict[str, Any]:
    grid = answerer.reranker.attention(result.asked, candidate)
    attention = []
    for word, weights in zip(grid.asked, grid.weights, strict=True):
        if weights:
            strongest = max(weights)
            target = grid.stored[weights.index(strongest)]
            attention.append({"word": word, "attends_to": target, "weight": round(strongest, 2)})
    return {
        "wording": candidate.wording,
        "guards": candidate.conflicts,
        "scores": {
            name: round(value, 3)
            for name, value in candidate.signals.items()
            if not name.startswith("conflict_")
        },
        "attention": attention,
    }


def _decision_lines(result: Result) -> list[str]:
    if result.decision == "answer":
        best = result.candidates[0]
        source = f"{best.entry.source} {best.entry.link}".strip() or "not given"
        return [
            f"{best.entry.question} ({best.confidence:.2f})",
            best.entry.answer,
            f"Source: {source}",
        ]
    if result.decision == "suggest":
        nearest = [f"  {c.entry.question} ({c.confidence:.2f})" for c in result.suggestions]
        return ["Not sure. The nearest questions:", *nearest]
    return ["No answer: nothing in the knowledge base is near enough."]


def _explanation_lines(record: dict[str, Any]) -> list[str]:
    scores = [f"{name} {value:.2f}" for name, value in record["scores"].items() if value]
    attention = [f"{a['word']}→{a['attends_to']} {a['weight']:.2f}" for a in record["attention"]]
    lines = [
        f"\n{record['confidence']:.3f}  {record['id']}  {record['wording']}",
        "  scores     " + "  ".join(scores),
        "  attention  " + "  ".join(attention),
    ]
    if record["guards"]:
        lines.append(f"  differs in {', '.join(record['guards'])}, so it is at most suggested")
    return lines
