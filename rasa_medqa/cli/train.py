"""`medqa train`: a model from labelled files."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from rasa_medqa import pretrained
from rasa_medqa.answering.rerankers import is_character_matcher
from rasa_medqa.errors import MedqaError
from rasa_medqa.files.labelled import read_entities, read_intents
from rasa_medqa.models.matcher.options import Architecture
from rasa_medqa.models.matcher.pairs import read_pairs
from rasa_medqa.models.stored import DESCRIPTION, read_description
from rasa_medqa.plurals import counted
from rasa_medqa.project.folder import Project
from rasa_medqa.project.releases import Releases
from rasa_medqa.terms.tokenizer import Tokenizer

from .output import Images, Json, Lessons, emit

Row = TypeVar("Row")
logger = logging.getLogger(__name__)
app = typer.Typer(help="Train a model from labelled files.")
Data = Annotated[list[Path], typer.Argument(metavar="DATA...", help="JSON Lines, CSV or Excel.")]
Out = Annotated[Path, typer.Option(help="The folder for the model.")]
Epochs = Annotated[int | None, typer.Option(min=1, help="Passes over the data.")]
Seed = Annotated[int, typer.Option(min=0, max=2**30)]
FromScratch = Annotated[
    bool, typer.Option("--from-scratch", help="Do not start from trained weights.")
]


def _prepare(project: Project, out: Path, kind: str) -> Tokenizer:
    """Choose the device and return the tokenizer. Fail before training if `out` is unusable."""
    from rasa_medqa.models.fitting import use_training_device

    if (out / DESCRIPTION).exists():
        read_description(out, kind)
    use_training_device(project.settings().device)
    out.mkdir(parents=True, exist_ok=True)
    return project.tokenizer()


def _read_all(paths: list[Path], read: Callable[[Path], Iterable[Row]]) -> list[Row]:
    rows: list[Row] = []
    for path in paths:
        rows += read(path)
    return rows


def _done(as_json: bool, out: Path, examples: int) -> None:
    emit(
        as_json,
        {"model": str(out), "examples": examples},
        f"Trained on {counted(examples, 'example')}; the model is in {out}.",
    )


@app.command()
def intent(
    data: Data,
    out: Out,
    epochs: Epochs = None,
    from_scratch: FromScratch = False,
    pos: Annotated[bool, typer.Option(help="The part-of-speech branch.")] = True,
    matrix: Annotated[bool, typer.Option(help="The inner-product matrix branch.")] = True,
    augment: Annotated[bool, typer.Option(help="Train on variants of the examples too.")] = True,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train the intent CNN on rows of `text, intent`."""
    rows = _read_all(data, read_intents)
    tokenizer = _prepare(Project(), out, "intent")
    from rasa_medqa.models.intent.training import IntentOptions, train_intents

    options = IntentOptions(
        pos=pos,
        matrix=matrix,
        augment=augment,
        pretrained=not from_scratch,
        epochs=epochs,
        seed=seed,
    )
    train_intents([(tokenizer(text), label) for text, label in rows], out, options)
    _done(as_json, out, len(rows))


@app.command()
def entities(
    data: Data,
    out: Out,
    epochs: Epochs = None,
    from_scratch: FromScratch = False,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train the BiLSTM-CRF on rows of `text, entities`."""
    rows = _read_all(data, read_entities)
    tokenizer = _prepare(Project(), out, "entities")
    from rasa_medqa.models.entities.training import EntityOptions, train_entities

    options = EntityOptions(pretrained=not from_scratch, epochs=epochs, seed=seed)
    train_entities([(tokenizer(text), spans) for text, spans in rows], tokenizer, out, options)
    _done(as_json, out, len(rows))


@app.command()
def captioner(
    data: Annotated[
        list[Path], typer.Argument(metavar="DATA...", help="JSON Lines, or COCO's JSON.")
    ],
    out: Out,
    language: Annotated[
        str | None, typer.Option(help="The captions' column; else the bot's language.")
    ] = None,
    images: Images = None,
    pairs: Annotated[bool, typer.Option(help="The pair unit.")] = True,
    epochs: Epochs = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train a caption decoder on rows of `image` and captions. The same command resumes."""
    from rasa_medqa.vision.datasets import cached_regions, read_captioned

    project = Project()
    language = language or project.language_code()
    rows = _read_all(data, partial(read_captioned, language=language, images=images))
    _prepare(project, out, "captioner")
    from rasa_medqa.models.captioner.training import CaptionerOptions, train_captioner

    options = CaptionerOptions(language=language, pairs=pairs, epochs=epochs, seed=seed)
    train_captioner(rows, cached_regions(rows, project.settings().resnet_folder), out, options)
    _done(as_json, out, len(rows))


@app.command()
def matcher(
    data: Data,
    out: Out,
    start: Annotated[
        Path | None, typer.Option("--from", help="The model to go on from; else the live one.")
    ] = None,
    from_scratch: FromScratch = False,
    part: Annotated[
        list[str] | None, typer.Option(help="Such as encoder=gru. Implies --from-scratch.")
    ] = None,
    members: Annotated[
        int | None, typer.Option(min=1, help="How many networks to average.")
    ] = None,
    lessons: Lessons = False,
    epochs: Epochs = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train the matcher on `a, b, same` or `question, answer`. The same command resumes."""
    if start and (from_scratch or part):
        raise MedqaError(
            "--from keeps that model's weights and parts, so it cannot go with --from-scratch or "
            "--part."
        )
    architecture = Architecture.parse(part or [])
    pairs = _read_all(data, read_pairs)
    project = Project()
    tokenizer = _prepare(project, out, "matcher")
    if lessons:
        from rasa_medqa.evaluation.confirmed import with_confirmed_pairs

        pairs = with_confirmed_pairs(
            pairs, project.require().records(), project.open_store(tokenizer)
        )
    from rasa_medqa.models.matcher.training import MatcherOptions, train_matcher

    base = start
    if not (start or from_scratch or part):
        releases = Releases(project)
        base = releases.folder_of(releases.live())
    if base and is_character_matcher(base):
        logger.warning("%s is of an earlier design, so training starts from the shipped one.", base)
        base = pretrained.MATCHER
    options = MatcherOptions(base=base, architecture=architecture, members=members, seed=seed)
    if epochs:
        options = replace(options, epochs=epochs)
    train_matcher(pairs, project.encoder(), tokenizer, out, options)
    _done(as_json, out, len(pairs))
