"""Measures the whole `ask` path on test questions, and fits its threshold."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rasa_medqa.answering.answerer import Answerer, Result
from rasa_medqa.files.tables import read_table
from rasa_medqa.knowledge.entry import LONGEST_QUESTION
from rasa_medqa.knowledge.stores.encoding import encode_all
from rasa_medqa.knowledge.stores.protocol import Store
from rasa_medqa.progress import track
from rasa_medqa.text.normalise import squeeze

from .report import Report, share, some

COLUMNS = {
    "query": ("question", "text", "测试问题", "问题"),
    "id": ("entry", "expected", "编号", "标准问", "期望"),
    "same": ("相同",),
}
# Below this, the bot would give answers that it thinks more likely wrong than right.
LOWEST_THRESHOLD = 0.5
# Thresholds are tried in steps of 0.005.
_THRESHOLD_STEPS = 200
# The definition of `coverage`.
_NEAR_MISSES_LET_THROUGH = 0.05


@dataclass(frozen=True)
class Case:
    """A question that `entry_id` answers, or only seems to; without an id, nothing answers it."""

    query: str
    entry_id: str
    same: bool


@dataclass(frozen=True)
class Trial:
    """A case and what the bot made of it."""

    case: Case
    result: Result

    @property
    def ids(self) -> list[str]:
        """The candidates' ids, best first."""
        return [candidate.entry.id for candidate in self.result.candidates]

    @property
    def confidence(self) -> float:
        """The best candidate's confidence."""
        return self.result.candidates[0].confidence if self.ids else 0.0

    @property
    def right(self) -> bool | None:
        """Whether the best candidate is right; None if a near miss got another entry.

        That entry may well answer it.
        """
        is_named = self.ids[:1] == [self.case.entry_id]
        if self.case.same:
            return is_named
        if is_named or not self.case.entry_id:
            return False
        return None


def read_cases(path: Path, store: Store, longest: int = LONGEST_QUESTION) -> list[Case]:
    """Read test questions. An entry is named by its id or by its question."""
    cases = []
    by_question: dict[str, str] = {}
    for row in read_table(path, COLUMNS, ["query", "id"]):
        query = row.text("query", required=True)
        entry_id = row.text("id")
        if len(query) > longest:
            raise row.error(f"the question may have {longest} characters")
        if entry_id and not store.get(entry_id):
            if not by_question:
                by_question = {squeeze(entry.question): entry.id for entry in store.entries()}
            if squeeze(entry_id) not in by_question:
                raise row.error(
                    f"the knowledge base has no entry with the id or question {entry_id!r}"
                )
            entry_id = by_question[squeeze(entry_id)]
        is_near_miss = entry_id and row.text("same") and not row.flag("same")
        cases.append(Case(query, entry_id, same=bool(entry_id) and not is_near_miss))
    return some(cases, path)


def run_trials(answerer: Answerer, cases: Sequence[Case]) -> list[Trial]:
    """Ask every question, once every entry has its vectors."""
    encode_all(answerer.store)
    return [
        Trial(case, answerer.ask(case.query, as_unseen=True))
        for case in track(cases, "Asking", len(cases))
    ]


def coverage(trials: Sequence[Trial]) -> float:
    """Return the share of paraphrases answered rightly when 5% of near misses get through."""
    misses = [t for t in trials if t.case.entry_id and not t.case.same]
    risks = sorted((t.confidence if t.right is False else 0.0 for t in misses), reverse=True)
    threshold = risks[math.floor(_NEAR_MISSES_LET_THROUGH * len(risks))] if risks else 0.0
    return share(t.right and t.confidence > threshold for t in trials if t.case.same)


def report(trials: Sequence[Trial]) -> Report:
    """Summarise trials; `answered` and `wrong` hold at the thresholds in use."""
    paraphrases = [trial for trial in trials if trial.case.same]
    answers = [t for t in trials if t.result.decision == "answer" and t.right is not None]
    figures = {
        "top1": share(t.right for t in paraphrases),
        "top3": share(t.case.entry_id in t.ids[:3] for t in paraphrases),
        "coverage": coverage(trials),
        "answered": share(t.right and t.result.decision == "answer" for t in paraphrases),
        "wrong": share(not t.right for t in answers),
    }
    if off_topic := [trial for trial in trials if not trial.case.entry_id]:
        figures["off_topic_answered"] = share(t.result.decision == "answer" for t in off_topic)
    predictions = [
        {
            "query": t.case.query,
            "id": t.case.entry_id,
            "same": t.case.same,
            "decision": t.result.decision,
            "predicted": t.ids[:3],
            "confidence": t.confidence,
        }
        for t in trials
    ]
    return Report(figures, predictions)


@dataclass(frozen=True)
class OperatingPoint:
    """What a threshold gives: answers, wrong ones among them, and paraphrases answered rightly."""

    threshold: float
    answers: int
    wrong: int
    answered: float

    @property
    def right(self) -> int:
        """How many of the answers are right."""
        return self.answers - self.wrong


def operating_point(trials: Sequence[Trial], threshold: float) -> OperatingPoint:
    """Count what the bot would do at a threshold."""
    given = [
        t
        for t in trials
        if t.right is not None
        and t.confidence >= threshold
        and not t.result.candidates[0].conflicts
    ]
    right = [trial for trial in given if trial.right]
    paraphrases = [trial for trial in trials if trial.case.same]
    answered = len(right) / len(paraphrases) if paraphrases else 0.0
    return OperatingPoint(threshold, len(given), len(given) - len(right), answered)


def fit_threshold(trials: Sequence[Trial], wrong_rate: float) -> OperatingPoint | None:
    """Return the lowest threshold at which no more than `wrong_rate` of the answers are wrong."""
    for step in range(int(_THRESHOLD_STEPS * LOWEST_THRESHOLD), _THRESHOLD_STEPS):
        point = operating_point(trials, step / _THRESHOLD_STEPS)
        if point.answers and point.wrong <= wrong_rate * point.answers:
            return point
    return None
