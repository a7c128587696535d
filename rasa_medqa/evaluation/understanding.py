"""Measures intents, entities, linking and negation."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from rasa_medqa.files.labelled import ENTITY_COLUMNS, marked_spans, read_entities, read_intents
from rasa_medqa.files.tables import read_table
from rasa_medqa.models.entities.tagger import Tagger
from rasa_medqa.models.intent.classifier import Classifier
from rasa_medqa.progress import track
from rasa_medqa.terms.files import linked_mentions
from rasa_medqa.terms.lexicon import Lexicon
from rasa_medqa.terms.linker import DEFAULT_THRESHOLD, Linker
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.language import Language
from rasa_medqa.text.negation import denials
from rasa_medqa.text.normalise import normalise

from .report import Report, f_score, share, some


def _calibration_error(confidence: np.ndarray, right: np.ndarray, bins: int = 10) -> float:
    """Return the mean gap between confidence and accuracy, over equal bins of confidence."""
    bin_of = np.minimum(confidence * bins, bins - 1).astype(int)
    gaps = np.bincount(bin_of, weights=confidence - right.astype(float))
    return float(np.abs(gaps).sum() / len(confidence))


def evaluate_intents(classifier: Classifier, tokenizer: Tokenizer, path: Path) -> Report:
    """Measure a classifier's accuracy and calibration on rows of `text, intent`."""
    rows = some(read_intents(path), path)
    probabilities = classifier.probabilities([tokenizer(text) for text, _ in rows])
    top_three = np.argsort(-probabilities)[:, :3]
    ranked = np.array(classifier.labels)[top_three].tolist()
    right = np.array([best[0] == intent for best, (_, intent) in zip(ranked, rows, strict=True)])
    confidence = probabilities.max(axis=1)
    figures = {
        "top1": share(right),
        "top3": share(intent in best for best, (_, intent) in zip(ranked, rows, strict=True)),
        "accuracy": share(right),
        "calibration_error": _calibration_error(confidence, right),
    }
    return Report(
        figures,
        [
            {"text": text, "intent": intent, "predicted": best[0], "confidence": float(sure)}
            for (text, intent), best, sure in zip(rows, ranked, confidence, strict=True)
        ],
    )


def evaluate_entities(tagger: Tagger, tokenizer: Tokenizer, path: Path) -> Report:
    """Measure a tagger. An entity is right if its start, end and type all are."""
    rows = some(read_entities(path), path)
    found = tagger.tag([tokenizer(text) for text, _ in rows])
    right = sum(len(set(ours) & set(gold)) for ours, (_, gold) in zip(found, rows, strict=True))
    expected = sum(len(set(gold)) for _, gold in rows)
    predictions = []
    for (text, _), spans in zip(rows, found, strict=True):
        entities = [{"start": span.start, "end": span.end, "entity": span.type} for span in spans]
        predictions.append({"text": text, "entities": entities})
    return Report(f_score(right, sum(map(len, found)), expected), predictions)


def _is_standard_name(spelling: str, lexicon: Lexicon) -> bool:
    term = lexicon.get(spelling)
    return term is not None and normalise(term.name) == normalise(spelling)


def _read_mentions(path: Path, lexicon: Lexicon) -> list[tuple[str, str]]:
    """Return each mention with the standard name that it should link to."""
    columns = {"name": ("term",), "aliases": (), "text": (), "entities": ()}
    mentions = []
    for row in read_table(path, columns, ["name", "aliases"]):
        if "entities" in row.values:
            mentions += [(term.aliases[0], term.name) for term in linked_mentions(row)]
            continue
        name = row.text("name", required=True)
        for alias in row.items("aliases"):
            # An alias that is itself a standard name has no one right link.
            if not _is_standard_name(alias, lexicon):
                mentions.append((alias, name))
    return some(mentions, path)


def evaluate_linking(lexicon: Lexicon, path: Path, language: Language) -> Report:
    """Link given mentions: `name, aliases` rows, or entities with a `value`.

    `unseen` is the top-1 of mentions that the lexicon does not hold. `linked` is the share that
    pass the default threshold, and `precision` the share of those that are right.
    """
    mentions = _read_mentions(path, lexicon)
    linker = Linker(lexicon, language)
    distinct = dict.fromkeys(mention for mention, _ in mentions)
    names: dict[str, list[str]] = {}
    scores: dict[str, float] = {}
    for mention in track(distinct, "Linking", len(distinct)):
        links = linker.candidates(mention)[:5]
        names[mention] = [link.term.name for link in links]
        scores[mention] = links[0].score if links else 0.0
    sure = {mention for mention, score in scores.items() if score >= DEFAULT_THRESHOLD}
    top1 = share(names[mention][:1] == [name] for mention, name in mentions)
    figures = {
        "top1": top1,
        "top3": share(name in names[mention][:3] for mention, name in mentions),
        "top5": share(name in names[mention] for mention, name in mentions),
        "accuracy": top1,
        "unseen": share(names[m][:1] == [name] for m, name in mentions if not lexicon.get(m)),
        "linked": share(mention in sure for mention, _ in mentions),
        "precision": share(names[m][0] == name for m, name in mentions if m in sure),
    }
    predictions = [
        {"mention": mention, "value": name, "predicted": names[mention], "score": scores[mention]}
        for mention, name in mentions
    ]
    return Report(figures, predictions)


def evaluate_negation(path: Path, language: Language) -> Report:
    """Score `absent` against `present` for given mentions, in the patients' rows."""
    predictions = []
    for row in read_table(path, ENTITY_COLUMNS, ["text", "entities"]):
        if row.text("speaker") not in ("", "patient"):
            continue
        text, spans = marked_spans(row)
        denied = denials(normalise(text), spans, language)
        for span, entity in zip(spans, row.values["entities"], strict=True):
            status = entity.get("status")
            if status in ("absent", "present"):
                predictions.append(
                    {"text": text, "start": span.start, "status": status, "negated": span in denied}
                )
    absent = [p for p in some(predictions, path) if p["status"] == "absent"]
    negated = [p for p in predictions if p["negated"]]
    right = [p for p in absent if p["negated"]]
    return Report(f_score(len(right), len(negated), len(absent)), predictions)
