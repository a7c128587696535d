"""`medqa matcher`: what is live, and how sure it must be to answer."""

from __future__ import annotations

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from rasa_medqa.errors import MedqaError
from rasa_medqa.evaluation import faq
from rasa_medqa.evaluation.gate import compare
from rasa_medqa.project.folder import Project
from rasa_medqa.project.live import open_answerer
from rasa_medqa.project.releases import Releases

from .output import Json, Lessons, emit

app = typer.Typer(help="Put a new matcher live, roll it back, and fit its threshold.")
Test = Annotated[
    Path, typer.Argument(help="Your test questions: `query, id` and optionally `same`.")
]
# The thresholds that are shown beside the fitted one.
_COMPARED = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
# The rule of three: no error in 3 / rate answers confirms that rate with 95% confidence.
_RULE_OF_THREE = 3


def _trials(
    project: Project, test: Path | None, model: Path | None = None, lessons: bool = False
) -> list[faq.Trial]:
    from rasa_medqa.evaluation.confirmed import confirmed_cases

    answerer = open_answerer(project, model)
    cases = []
    if test:
        cases += faq.read_cases(test, answerer.store, answerer.tokenizer.language.longest_message)
    if lessons:
        cases += confirmed_cases(project.records(), answerer.store)
    if not cases:
        raise MedqaError(
            "There are no test questions. Give a file of them, or --lessons once there are some."
        )
    return faq.run_trials(answerer, cases)


def _fitted(trials: list[faq.Trial], wrong_rate: float) -> faq.OperatingPoint:
    if point := faq.fit_threshold(trials, wrong_rate):
        return point
    raise MedqaError(
        f"No threshold gives answers of which at most {wrong_rate:.1%} are wrong. "
        "Nothing was changed. `medqa eval faq --predictions` shows the wrong ones."
    )


@app.command()
def promote(
    model: Path,
    test: Annotated[Path | None, typer.Argument(help="Your test questions.")] = None,
    lessons: Lessons = False,
    as_json: Json = False,
) -> None:
    """Put a trained matcher live, if it does no worse on your test questions."""
    project = Project().require()
    releases = Releases(project)
    live = releases.live()
    new_trials = _trials(project, test, model, lessons)
    live_trials = _trials(project, test, None, lessons)
    release = live
    if live.wrong_rate is not None:
        release = replace(live, threshold=_fitted(new_trials, live.wrong_rate).threshold)
    checks = compare(live_trials, live.thresholds.answer, new_trials, release.thresholds.answer)
    worse = [check.name for check in checks if check.is_worse]
    lines = [f"{'':<16}live    new"]
    record: dict[str, object] = {"promoted": not worse}
    for check in checks:
        lines.append(f"{check.name:<14}{check.live:>6}{check.new:>7}")
        record[check.name] = {"live": check.live, "new": check.new}
    if not worse:
        releases.push(replace(release, name=releases.keep(model)))
        lines.append("The new matcher is live.")
    emit(as_json, record, "\n".join(lines))
    if worse:
        raise MedqaError(f"The new matcher is worse in {', '.join(worse)}, so the live one stays.")


@app.command()
def rollback(as_json: Json = False) -> None:
    """Undo the last `promote` or `thresholds`."""
    live = Releases(Project().require()).roll_back()
    emit(
        as_json,
        asdict(live),
        f"Live now: matcher {live.name or 'as shipped'}, answering from {live.thresholds.answer}.",
    )


@app.command()
def thresholds(
    test: Test,
    wrong_rate: Annotated[
        float,
        typer.Option(min=0, max=0.5, help="The share of answers that may be wrong, such as 0.02."),
    ],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the cost, and change nothing.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Fit the confidence from which the bot answers, and show the coverage that it costs."""
    project = Project().require()
    trials = _trials(project, test)
    if not any(trial.case.same for trial in trials):
        raise MedqaError(f"{test} has no question that an entry should answer.")
    point = _fitted(trials, wrong_rate)
    releases = Releases(project)
    table = [faq.operating_point(trials, t) for t in sorted({*_COMPARED, point.threshold})]
    if not dry_run:
        releases.push(replace(releases.live(), threshold=point.threshold, wrong_rate=wrong_rate))
    lines = ["threshold  coverage  wrong answers"]
    for row in table:
        mark = "  <- fitted" if row == point else ""
        lines.append(
            f"{row.threshold:>9.3f}{row.answered:>10.1%}  {row.wrong} of {row.answers}{mark}"
        )
    if not dry_run:
        lines.append(f"The bot now answers from {point.threshold}. `rollback` undoes that.")
    if not wrong_rate:
        lines.append("No number of test questions can confirm that no answer is ever wrong.")
    elif point.answers * wrong_rate < _RULE_OF_THREE:
        lines.append(
            f"Too few test questions: to confirm an error rate of {wrong_rate:.1%}, you need "
            f"about {_RULE_OF_THREE / wrong_rate:.0f} that the bot answers."
        )
    record = {
        "threshold": point.threshold,
        "coverage": point.answered,
        "answers": point.answers,
        "wrong": point.wrong / point.answers,
    }
    emit(as_json, record | {"table": list(map(asdict, table))}, "\n".join(lines))
