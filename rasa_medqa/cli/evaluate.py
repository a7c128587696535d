"""`medqa eval`: a model's figures on a test file."""

from __future__ import annotations

import asyncio
import json
import tempfile
from collections.abc import Iterator
from enum import Enum
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from rasa_medqa import pretrained
from rasa_medqa.answering.answerer import Answerer
from rasa_medqa.answering.rerankers import open_matcher, open_reranker
from rasa_medqa.errors import MedqaError
from rasa_medqa.evaluation import conversations, faq
from rasa_medqa.evaluation.report import Report
from rasa_medqa.evaluation.triage import TriageReport, evaluate_triage
from rasa_medqa.files.atomic import replacing
from rasa_medqa.files.tables import read_table
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.stores.embedded import EmbeddedStore
from rasa_medqa.knowledge.stores.encoding import encode_all
from rasa_medqa.project.folder import Project
from rasa_medqa.project.live import open_answerer
from rasa_medqa.project.releases import Releases
from rasa_medqa.project.triage import open_triage

from .output import Images, Json, emit, figures_text


class Task(str, Enum):
    """What can be measured."""

    intent = "intent"
    entities = "entities"
    matcher = "matcher"
    captioner = "captioner"
    faq = "faq"
    conversations = "conversations"
    linking = "linking"
    negation = "negation"
    triage = "triage"


def evaluate(
    task: Task,
    test: Path,
    model: Annotated[
        Path | None, typer.Option(help="A model's folder; else the shipped or live one.")
    ] = None,
    predictions: Annotated[
        Path | None, typer.Option(help="Write each row's result here, as JSON Lines.")
    ] = None,
    terms: Annotated[
        list[Path] | None,
        typer.Option(help="For linking: link to these terms, not to the lexicon."),
    ] = None,
    images: Images = None,
    as_json: Json = False,
) -> None:
    """Measure a model. docs/reference.md gives each task's columns and figures."""
    if model and task in (Task.linking, Task.negation, Task.conversations):
        raise MedqaError(f"{task.value} takes no --model.")
    if terms and task is not Task.linking:
        raise MedqaError("--terms is for linking only.")
    if predictions and predictions.resolve() == test.resolve():
        raise MedqaError("--predictions would overwrite the test file. Choose another name.")
    if task is Task.captioner:
        report = _captions(test, model, images)
    elif task is Task.conversations:
        report = _conversations(test)
    elif task in (Task.matcher, Task.faq):
        report = _matching(task, test, model)
    elif task is Task.triage:
        report = evaluate_triage(open_triage(Project(), model), test)
    else:
        report = _understanding(task, test, model, terms)
    if predictions:
        lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in report.predictions]
        with replacing(predictions) as draft:
            draft.write_text("".join(lines), "utf-8")
    record: dict[str, object] = {**report.figures, "rows": len(report.predictions)}
    text = figures_text(report.figures)
    if isinstance(report, TriageReport):
        record["by_sensitivity"] = report.by_sensitivity
        text += f"\n\n{report.sensitivity_table()}"
    emit(as_json, record, text)


def _understanding(task: Task, test: Path, model: Path | None, terms: list[Path] | None) -> Report:
    from rasa_medqa.evaluation import understanding
    from rasa_medqa.models.entities.tagger import Tagger
    from rasa_medqa.models.intent.classifier import Classifier
    from rasa_medqa.terms.files import read_terms
    from rasa_medqa.terms.lexicon import Lexicon

    project = Project()
    if task is Task.intent:
        classifier = Classifier(model or pretrained.of("intent", project.language_code()))
        return understanding.evaluate_intents(classifier, project.tokenizer(), test)
    if task is Task.entities:
        tagger = Tagger(model or pretrained.of("entities", project.language_code()))
        return understanding.evaluate_entities(tagger, project.tokenizer(), test)
    if task is Task.linking:
        if terms:
            lexicon = Lexicon(chain.from_iterable(map(read_terms, terms)))
        else:
            lexicon = project.tokenizer().lexicon
        return understanding.evaluate_linking(lexicon, test, project.language())
    return understanding.evaluate_negation(test, project.language())


def _conversations(test: Path) -> Report:
    from rasa_medqa.server.rehearsal import rehearse

    project = Project().require()
    store = project.open_store(project.tokenizer())
    scripts = conversations.read_scripts(test, store, project.language().longest_message)
    encode_all(store)
    return conversations.report(scripts, asyncio.run(rehearse(project, scripts)))


def _captions(test: Path, model: Path | None, images: Path | None) -> Report:
    from rasa_medqa.evaluation.captions import evaluate_captioner
    from rasa_medqa.models.captioner.captioner import Captioner
    from rasa_medqa.vision.datasets import cached_regions, read_captioned

    settings = Project().settings()
    shipped = pretrained.of("captioner", Project().language_code())
    captioner = Captioner(model or Path(settings.captioner or shipped))
    rows = read_captioned(test, captioner.language, images)
    return evaluate_captioner(captioner, rows, cached_regions(rows, settings.resnet_folder))


def _matching(task: Task, test: Path, model: Path | None) -> Report:
    from rasa_medqa.evaluation.matching import evaluate_matcher

    project = Project()
    questions = test.with_name("questions.jsonl")
    if task is Task.faq and not questions.exists():
        return _faq(open_answerer(project.require(), model), test)
    releases = Releases(project)
    tokenizer = project.tokenizer()
    folder = model or releases.folder_of(releases.live())
    encoder = project.encoder()
    if task is Task.matcher:
        return evaluate_matcher(open_matcher(folder, encoder), tokenizer, test)
    # A test set that brings its own stored questions is measured against those alone.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        store = EmbeddedStore(Path(scratch), tokenizer, encoder)
        store.merge(_read_entries(questions), "test")
        reranker = open_reranker(folder, encoder, tokenizer)
        return _faq(Answerer(store, tokenizer, reranker), test)


def _read_entries(path: Path) -> Iterator[Entry]:
    for row in read_table(path, {"id": (), "question": (), "answer": ()}, []):
        yield Entry(
            id=row.text("id", required=True),
            question=row.text("question", required=True),
            answer=row.text("answer"),
        )


def _faq(answerer: Answerer, test: Path) -> Report:
    cases = faq.read_cases(test, answerer.store, answerer.tokenizer.language.longest_message)
    return faq.report(faq.run_trials(answerer, cases))
