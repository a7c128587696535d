"""Fits the weights of the final score, on clinics and questions that no network has trained on.

python -m recipes.fusion DATA_DIR rasa_medqa/pretrained/matcher
"""

from __future__ import annotations

import random
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from rasa_medqa.answering import conflicts
from rasa_medqa.answering.answerer import MOST_SUGGESTIONS, Answerer
from rasa_medqa.answering.candidate import Candidate
from rasa_medqa.answering.reranker import rivalry, shared_confidences, weighted_sum, weights_at
from rasa_medqa.answering.rerankers import open_reranker
from rasa_medqa.evaluation import faq
from rasa_medqa.evaluation.report import share
from rasa_medqa.files.atomic import read_versioned, write_versioned
from rasa_medqa.files.tables import read_table
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.importers.entry_file import EntryFile
from rasa_medqa.knowledge.stores.embedded import EmbeddedStore
from rasa_medqa.models.encoder.encoder import shipped_encoder
from rasa_medqa.models.stored import DESCRIPTION, FORMAT

from . import corpora, groups

Fusion = dict[str, dict[str, float]]
Bounds = dict[str, tuple[float | None, float | None]]
# These have one weight for a paraphrase, and another for a near copy of a stored wording.
# A likeness never counts against an entry, nor a difference for it.
_BLENDED: Bounds = {
    **dict.fromkeys(("bias", "message_length"), (None, None)),
    **dict.fromkeys(("attention", "best_attention", "bm25", "cosine"), (0, None)),
    **dict.fromkeys(("message_missed", "rarest_missed", "size"), (None, 0)),
    **dict.fromkeys(("wording_missed", "rarest_extra", "unasked_aspect"), (None, 0)),
}
# The exams have few of these, so the bounds see to it that they count.
_FIXED: Bounds = {
    "own_audience": (0.5, None),
    "unknown_audience": (None, 0),
    "same_question": (0.6, None),
    "unasked_number": (None, 0),
    # Chosen with `benchmarks.liveqa --dev`, since only a large library has many such rivals.
    "rival_subject": (None, -4),
    **{f"conflict_{name}": (None, -0.5) for name in conflicts.NAMES},
    f"conflict_{conflicts.PATIENT}": (None, -3),
    f"conflict_{conflicts.DENIED}": (None, -2),
}
_DECAY = 2e-5
_ANSWER_THRESHOLDS = (0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.9)
_SUGGEST_THRESHOLDS = (0.01, 0.02, 0.03, 0.05, 0.1)
_SMALL_FAQ = 20
_ONE_IN = 4
_ECHOES = ("请问{}", "{}啊", "想问一下{}", "你好，{}")
_ECHOES_A_CLINIC = 40
_WEIGHTS = {
    "clinics": 1.0,
    "alternatives": 1.0,
    "small": 0.3,
    "starter": 1.5,
    "echoes": 1.0,
    "off-topic": 1.5,
    "respiratory": 1.5,
}
# Half of some exams' questions have no answer, which no real traffic is like.
_UNCOVERED_SHARE = 0.22
# A near miss gets an answer that looks right, which is worse, so these weigh more.
_NEAR_MISS_SHARE = 0.38


@dataclass(frozen=True)
class Exam:
    """A knowledge base, and test questions for it."""

    kind: str
    entries: Sequence[Entry]
    cases: Sequence[faq.Case]


def clinic_exam(path: Path, size: int | None = None) -> Exam:
    """Return a model-written clinic, or only `size` of its entries."""
    clinic = groups.read_clinic(path)
    kept = random.Random(0).sample(range(len(clinic.entries)), size or len(clinic.entries))
    entries = [
        Entry(id=str(index), question=clinic.entries[index][0], answer=clinic.entries[index][1])
        for index in kept
    ]
    cases = [
        faq.Case(text, str(index) if index in kept else "", index in kept)
        for number, (text, index) in enumerate(clinic.messages)
        # Of the messages whose entry was left out, a third stay, as ones that nothing answers.
        if not size or index in kept or number % 3 == 0
    ]
    return Exam("small" if size else "clinics", entries, cases)


def echo_exam(entries: Sequence[Entry], count: int) -> Exam:
    """Ask stored questions nearly as they are, as patients do and the written messages avoid."""
    draw = random.Random(0)
    cases = [
        faq.Case(draw.choice(_ECHOES).format(entry.question.rstrip("？?")), entry.id, True)
        for entry in draw.sample(list(entries), count)
    ]
    return Exam("echoes", entries, cases)


def split(clinic: Exam) -> tuple[Exam, list[faq.Case]]:
    """Return the clinic with a quarter of its messages, and the other covered ones."""
    covered = [case for case in clinic.cases if case.same]
    uncovered = [case for case in clinic.cases if not case.same]
    tested = covered[::_ONE_IN] + uncovered[::_ONE_IN]
    return replace(clinic, cases=tested), [case for case in covered if case not in tested]


def with_alternatives(exam: Exam, messages: Sequence[faq.Case]) -> Exam:
    """Add each message to its entry's wordings, as staff do in the inbox."""
    wordings = defaultdict(list)
    for case in messages:
        wordings[case.entry_id].append(case.query)
    entries = [replace(entry, alternatives=tuple(wordings[entry.id])) for entry in exam.entries]
    return Exam("alternatives", entries, exam.cases)


def exams(data: Path) -> Iterator[Exam]:
    """Yield knowledge bases from 20 entries to nearly 2,000."""
    for number, path in enumerate(sorted((groups.WRITTEN / "clinics-held-out").glob("*.tsv"))):
        yield clinic_exam(path)
        yield with_alternatives(*split(clinic_exam(path)))
        if number % 4 == 0:
            yield clinic_exam(path, _SMALL_FAQ)
            yield echo_exam(clinic_exam(path).entries, _ECHOES_A_CLINIC)
    rows = corpora.STARTER.parents[1] / "benchmarks/cases/starter-dev.csv"
    table = read_table(rows, faq.COLUMNS, ["query"])
    cases = [faq.Case(row.text("query"), row.text("id"), row.flag("same")) for row in table]
    starter = list(EntryFile(corpora.STARTER / "faq.csv"))
    yield Exam("starter", starter, [*cases, *echo_exam(starter, _ECHOES_A_CLINIC * 4).cases])
    off_topic = [faq.Case(text, "", False) for text in groups.off_topic(held_out=True)]
    yield Exam("off-topic", starter, off_topic)
    pairs = groups.read_jsonl(data / "respiratory-faq/train.jsonl")
    stored = [Entry(id=text, question=text, answer="") for text in sorted({r["a"] for r in pairs})]
    held = [row for row in pairs if groups.is_held_out(row["a"])]
    yield Exam("respiratory", stored, [faq.Case(r["b"], r["a"], r["same"]) for r in held])


def run_exam(exam: Exam, model: Path) -> list[faq.Trial]:
    """Ask an exam's questions."""
    tokenizer = corpora.starter_tokenizer()
    encoder = shipped_encoder()
    with tempfile.TemporaryDirectory() as scratch:
        store = EmbeddedStore(Path(scratch), tokenizer, encoder)
        store.merge(exam.entries, "exam")
        reranker = open_reranker(model, encoder, tokenizer)
        return faq.run_trials(Answerer(store, tokenizer, reranker), exam.cases)


def _features(candidate: Candidate) -> list[float]:
    known = {"bias": 1.0, **candidate.signals}
    blended = np.array([known[name] for name in _BLENDED])
    fixed = [known.get(name, 0.0) for name in _FIXED]
    return [*blended * (1 - known["closeness"]), *fixed, *blended * known["closeness"]]


def fit(trials: Sequence[faq.Trial], weights: Sequence[float]) -> Fusion:
    """Make the right entry likeliest, or "none" where nothing answers."""
    width = max(len(trial.ids) for trial in trials)
    bounds = [*_BLENDED.values(), *_FIXED.values(), *_BLENDED.values()]
    signals = np.zeros((len(trials), width, len(bounds)))
    right, rivals = np.zeros((2, len(trials), width))
    for row, trial in enumerate(trials):
        candidates = trial.result.candidates
        case = trial.case
        for column, candidate in enumerate(candidates):
            signals[row, column] = _features(candidate)
        named = trial.ids.index(case.entry_id) if case.entry_id in trial.ids else None
        if named is not None and case.same:
            right[row, named] = 1
            rivals[row, : len(candidates)] = rivalry(candidates)[named]
        elif named is not None:
            # Another entry may well answer a near miss.
            rivals[row, named] = 1
        elif case.same or not case.entry_id:
            rivals[row, : len(candidates)] = 1
    shares = np.array(weights) / sum(weights)

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        logits = signals @ values
        odds = np.exp(np.minimum(logits, 50)) * rivals
        total = 1 + odds.sum(1)
        value = shares @ (np.log(total) - (logits * right).sum(1))
        slope = np.einsum("n,nk,nkf->f", shares, odds / total[:, None] - right, signals)
        return value + _DECAY * values @ values / 2, slope + _DECAY * values

    best = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    usual, close = np.split(best.round(3), [-len(_BLENDED)])
    return {
        "fusion": dict(zip(_BLENDED | _FIXED, usual.tolist(), strict=True)),
        "close_fusion": dict(zip(_BLENDED, close.tolist(), strict=True)),
    }


def _trial_weights(kind: str, trials: Sequence[faq.Trial]) -> list[float]:
    covered = share(trial.case.same for trial in trials)
    if covered in (0, 1):
        return [_WEIGHTS[kind]] * len(trials)
    uncovered = _NEAR_MISS_SHARE if kind == "respiratory" else _UNCOVERED_SHARE
    by_outcome = {True: (1 - uncovered) / covered, False: uncovered / (1 - covered)}
    return [_WEIGHTS[kind] * by_outcome[trial.case.same] for trial in trials]


def print_thresholds(kind: str, trials: Sequence[faq.Trial], fusion: Fusion) -> None:
    """Show what each threshold would give on one kind of exam, under the new weights."""
    for trial in trials:
        candidates = trial.result.candidates
        for candidate in candidates:
            weights = weights_at(candidate.signals["closeness"], fusion)
            candidate.logit = weighted_sum(candidate.signals, weights)
        for candidate, confidence in zip(candidates, shared_confidences(candidates), strict=True):
            candidate.confidence = confidence
        candidates.sort(key=lambda candidate: -candidate.confidence)
    figures = faq.report(trials).figures
    print(kind, {name: round(figures[name], 3) for name in ("top1", "top3", "coverage")})
    for threshold in _ANSWER_THRESHOLDS:
        point = faq.operating_point(trials, threshold)
        wrong = point.wrong / (point.answers or 1)
        print(f"  answer from {threshold}: right {point.answered:.3f}, wrong {wrong:.3f}")
    for threshold in _SUGGEST_THRESHOLDS:
        offered = share(
            trial.confidence >= threshold and trial.case.entry_id in trial.ids[:MOST_SUGGESTIONS]
            for trial in trials
            if trial.case.same
        )
        needless = share(t.confidence >= threshold for t in trials if not t.case.entry_id)
        print(f"  suggest from {threshold}: offered {offered:.3f}, uncovered {needless:.3f}")


def main(data: Path, model: Path) -> None:
    """Fit the weights, and write them into the model's description."""
    by_kind: dict[str, list[faq.Trial]] = defaultdict(list)
    for exam in exams(data):
        by_kind[exam.kind] += run_exam(exam, model)
    trials = [trial for found in by_kind.values() for trial in found]
    shares = [weight for kind, found in by_kind.items() for weight in _trial_weights(kind, found)]
    fusion = fit(trials, shares)
    description = read_versioned(model / DESCRIPTION, FORMAT)
    write_versioned(model / DESCRIPTION, FORMAT, description | fusion)
    print(fusion)
    for kind, found in by_kind.items():
        print_thresholds(kind, found, fusion)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
