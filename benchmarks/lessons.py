"""What a clinic gains by training the matcher on messages that its staff have matched to entries.

python -m benchmarks.lessons OUT_DIR [--clinics N]

Three in four of a held-out clinic's covered messages train, as with `--lessons`. The rest test,
with the messages that nothing answers.
"""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path

import typer

from rasa_medqa import pretrained
from rasa_medqa.answering.answerer import Thresholds
from rasa_medqa.evaluation import faq
from rasa_medqa.models.encoder.encoder import shipped_encoder
from rasa_medqa.models.matcher.pairs import Pair
from rasa_medqa.models.matcher.training import MatcherOptions, train_matcher
from recipes import corpora, groups
from recipes.fusion import Exam, clinic_exam, run_exam, split, with_alternatives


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
