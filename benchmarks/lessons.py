"""What a clinic gains by training the matcher on messages that its staff have matched to entries.

python -m benchmarks.lessons OUT_DIR [--clinics N]

Three in four of a held-out clinic's covered messages train, as with `--lessons`. The rest test,
with the messages that nothing answers.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import typer

from rasa_medqa import pretrained
from rasa_medqa.answering.answerer import Thresholds
from rasa_medqa.evaluation import faq
from rasa_medqa.models.encoder.encoder import shipped_encoder
from rasa_medqa.models.matcher.pairs import Pair
from rasa_medqa.models.matcher.training import MatcherOptions, train_matcher
from recipes import corpora, groups
from recipes.fusion import Exam, clinic_exam, run_exam

_ONE_IN = 4


def split(clinic: Exam) -> tuple[Exam, list[faq.Case]]:
    """Return the clinic with only its test messages, and the messages that train."""
    covered = [case for case in clinic.cases if case.same]
    # Each entry has a few messages in a row, so this tests every entry about as often.
    tested = covered[::_ONE_IN] + [case for case in clinic.cases if not case.same][::_ONE_IN]
    return replace(clinic, cases=tested), [case for case in covered if case not in tested]


def with_alternatives(exam: Exam, lessons: list[faq.Case]) -> Exam:
    """Add each message to its entry's wordings, as the inbox does."""
    wordings = defaultdict(list)
    for case in lessons:
        wordings[case.entry_id].append(case.query)
    entries = [replace(entry, alternatives=tuple(wordings[entry.id])) for entry in exam.entries]
    return replace(exam, entries=entries)


def train(exam: Exam, lessons: list[faq.Case], out: Path) -> Path:
    """Train on from the shipped matcher, as `medqa train matcher faq.csv --lessons` does."""
    questions = {entry.id: entry.question for entry in exam.entries}
    pairs = [Pair(entry.question, entry.answer, is_answer=True) for entry in exam.entries]
    pairs += [Pair(questions[case.entry_id], case.query) for case in lessons]
    options = MatcherOptions(base=pretrained.MATCHER)
    train_matcher(pairs, shipped_encoder(), corpora.starter_tokenizer(), out, options)
    return out


def main(out: Path, clinics: int = 17) -> None:
    """Print the counts over all clinics, with and without the training and the new wordings."""
    trials: dict[str, list[faq.Trial]] = defaultdict(list)
    for path in sorted((groups.WRITTEN / "clinics-held-out").glob("*.tsv"))[:clinics]:
        exam, lessons = split(clinic_exam(path))
        exams = {"": exam, ", with the wordings": with_alternatives(exam, lessons)}
        models = {"shipped": pretrained.MATCHER, "trained": train(exam, lessons, out / path.stem)}
        for suffix, variant in exams.items():
            for name, model in models.items():
                trials[name + suffix] += run_exam(variant, model)
    for name, found in trials.items():
        covered = [trial for trial in found if trial.case.same]
        first = len([trial for trial in covered if trial.right])
        point = faq.operating_point(found, Thresholds().answer)
        print(f"{name}: of {len(covered)}, {first} first and {point.right} answered rightly")
        print(f"  {point.wrong} wrong answers")


if __name__ == "__main__":
    typer.run(main)
