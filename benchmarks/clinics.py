"""A clinic's first day: its FAQ alone in an empty bot, and its patients' messages.

python -m benchmarks.clinics WORK_DIR CLINIC_DIR...

Each clinic's folder holds `faq.csv` and `test.csv`.
"""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import binomtest

from rasa_medqa.evaluation import faq
from rasa_medqa.files.tables import write_csv
from rasa_medqa.models.matcher.selection import Bm25
from rasa_medqa.project.folder import Project
from rasa_medqa.project.live import open_answerer
from rasa_medqa.project.template import create_project

Outcomes = dict[str, list[bool]]


def _served(project: Project, cases: Sequence[faq.Case]) -> list[dict[str, Any]]:
    test = project.root / "test.csv"
    predictions = project.root / "predictions.jsonl"
    write_csv(test, ["query", "id"], ([case.query, case.entry_id] for case in cases))
    command = ["eval", "conversations", test.name, "--predictions", predictions.name]
    medqa = [sys.executable, "-m", "rasa_medqa"]
    subprocess.run([*medqa, *command], cwd=project.root, check=True, stdout=subprocess.DEVNULL)
    return [json.loads(line) for line in predictions.read_text("utf-8").splitlines()]


def measure(project: Project, clinic: Path) -> tuple[Outcomes, list[dict[str, Any]]]:
    """Return one clinic's outcomes for each figure, and the bot's replies."""
    # One project serves every clinic in turn, so that Rasa trains only once.
    for path in project.state.glob("knowledge.sqlite*"):
        path.unlink()
    shutil.copyfile(clinic / "faq.csv", project.faq)
    answerer = open_answerer(project)
    entries = list(answerer.store.entries())
    cases = faq.read_cases(clinic / "test.csv", answerer.store)
    covered = faq.run_trials(answerer, [case for case in cases if case.same])

    index = Bm25([f"{e.question} {e.answer}" for e in entries], answerer.tokenizer.language)
    bm25_ranks = []
    for trial in covered:
        ranked = [entries[row].id for row in np.argsort(-index.scores(trial.case.query))]
        bm25_ranks.append(ranked.index(trial.case.entry_id))

    own_questions = [faq.Case(entry.question, entry.id, same=True) for entry in entries]
    served = _served(project, [*cases, *own_questions])
    replies = served[: len(cases)]
    stored = served[len(cases) :]
    verdicts = [reply["verdict"] for reply in replies if reply["good"]]
    outcomes = {
        "top-1": [trial.case.entry_id in trial.ids[:1] for trial in covered],
        "top-3": [trial.case.entry_id in trial.ids[:3] for trial in covered],
        "BM25 top-1": [rank < 1 for rank in bm25_ranks],
        "BM25 top-3": [rank < 3 for rank in bm25_ranks],
        "right answer": [verdict == "right" for verdict in verdicts],
        "right or offered": [verdict in ("right", "offered") for verdict in verdicts],
        "wrong answers": [reply["verdict"] != "right" for reply in replies if reply["answered"]],
        "uncovered, yet offered": [bool(r["offered"]) for r in replies if not r["good"]],
        "alarms": [reply["triage"] in ("emergency", "crisis") for reply in replies],
        "stored questions not answered": [reply["verdict"] != "right" for reply in stored],
    }
    return outcomes, replies + stored


def main(work: Path, *clinics: Path) -> None:
    """Print each figure over all the clinics, with its 95% Wilson interval."""
    project = Project(work / "bot")
    if not project.root.exists():
        create_project(project.root, empty=True)
    together: Outcomes = {}
    for clinic in clinics:
        outcomes, replies = measure(project, clinic)
        lines = (json.dumps(reply, ensure_ascii=False) + "\n" for reply in replies)
        (work / f"{clinic.name}.jsonl").write_text("".join(lines), "utf-8")
        for name, values in outcomes.items():
            together.setdefault(name, []).extend(values)
    for name, values in together.items():
        low, high = binomtest(sum(values), len(values)).proportion_ci(method="wilson")
        share = sum(values) / len(values)
        print(f"{name}: {sum(values)} of {len(values)}, {share:.3f} ({low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
