"""Gives each recalled entry the probability that it answers the question."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, Protocol

import numpy as np

from rasa_medqa.models.encoder.encoder import Encoder
from rasa_medqa.models.encoder.vectors import unit
from rasa_medqa.models.matcher.inputs import Asked, Stored, stored_text
from rasa_medqa.models.matcher.matcher import Matcher
from rasa_medqa.terms.lexicon import Lexicon
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.normalise import normalise

from .candidate import Candidate
from .conflicts import SUBJECT, is_named
from .fit import Fit
from .question import Question, analyse

# Two entries this alike say the same thing, so neither takes confidence from the other.
_TWIN_COSINE = 0.93
# The cosines between which two entries pass from different to alike.
_ALIKE_COSINES = (0.5, 0.7)
_LARGEST_LOGIT = 30.0
# Two messages are often alike by chance, so this is taken off an alternative's logit.
_ALTERNATIVE_DOUBT = 1.0
# The overlaps between which a message passes from a paraphrase to a near copy.
_CLOSE_OVERLAP = (0.35, 0.65)
_REMEMBERED_WORDINGS = 8192


@dataclass(frozen=True)
class Attention:
    """One row of `weights` for each piece asked, and one column for each stored piece."""

    asked: list[str]
    stored: list[str]
    weights: list[list[float]]


class Reranker(Protocol):
    """What the answerer needs of a matcher, of today's kind or of the first release's."""

    encoder: Encoder

    def score(self, question: Question, asked: Asked, candidates: Sequence[Candidate]) -> None:
        """Add to each candidate's signals, and set its logit."""

    def confidences(self, candidates: Sequence[Candidate]) -> list[float]:
        """Turn the logits into probabilities."""

    def attention(self, asked: Asked, candidate: Candidate) -> Attention:
        """Return how each piece of the message attends to the candidate's pieces."""


def weighted_sum(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    """Weigh the evidence. A signal that a model has no weight for counts for nothing."""
    return weights["bias"] + sum(weights.get(name, 0.0) * value for name, value in signals.items())


def rivalry(candidates: Sequence[Candidate]) -> np.ndarray:
    """Return how far each two candidates compete, from 0 to 1. Each does so with itself.

    Twins never compete. Alike entries do not either if the message nearly repeats one of them,
    since a large knowledge base often holds one question in several wordings.
    """
    vectors = unit(np.stack([candidate.vectors.whole.sentence for candidate in candidates]))
    cosines = vectors @ vectors.T
    closeness = candidates[0].signals.get("closeness", 0.0)  # It is the same in all of them.
    competing = 1 - closeness * np.interp(cosines, _ALIKE_COSINES, (0, 1))
    questions = np.array([candidate.stored.question.verbatim for candidate in candidates])
    competing[(cosines >= _TWIN_COSINE) | (questions[:, None] == questions)] = 0
    np.fill_diagonal(competing, 1)
    return np.asarray(competing)


def shared_confidences(candidates: Sequence[Candidate]) -> list[float]:
    """Share the probability among rival candidates and "none of them", whose logit is 0."""
    odds = np.exp([min(candidate.logit, _LARGEST_LOGIT) for candidate in candidates])
    return list((odds / (1 + rivalry(candidates) @ odds)).tolist())


def weights_at(closeness: float, description: Mapping[str, Any]) -> dict[str, float]:
    """Blend a matcher's two sets of weights.

    Meaning must decide for a message in a patient's own words. For one that nearly repeats a
    stored wording, the few words that differ say more.
    """
    weights = dict(description["fusion"])
    for name, close in description.get("close_fusion", {}).items():
        weights[name] += closeness * (close - weights[name])
    return weights


def _whole(candidate: Candidate) -> Stored:
    return stored_text(
        candidate.entry.question, candidate.entry.answer_words, candidate.vectors.whole
    )


def _wording(candidate: Candidate, wording: str) -> Stored:
    encoded = candidate.vectors.wordings[candidate.entry.wordings.index(wording)]
    return stored_text(wording, "", encoded)


def _word_signals(
    question: Question, wording: Question, entry_text: str, lexicon: Lexicon
) -> dict[str, float]:
    """Weigh the message's words that the entry lacks, and the wording's that the message lacks."""
    ours, theirs = question.words, wording.words
    named = [normalise(name) for name in question.subjects if is_named(name, entry_text, lexicon)]
    message_missed, rarest_missed = ours.missing_from(" ".join([theirs.text, entry_text, *named]))
    wording_missed, rarest_extra = theirs.missing_from(ours.text)
    return {
        "overlap": ours.overlap(theirs),
        "message_missed": message_missed,
        "rarest_missed": rarest_missed,
        "wording_missed": wording_missed,
        "rarest_extra": rarest_extra,
        "unasked_aspect": float(not question.aspects.issuperset(wording.aspects)),
    }


def _question_signals(question: Question, stored: Question) -> dict[str, float]:
    """Compare what is asked, as the lexicon and the cues see it."""
    has_same_subjects = question.subjects.keys() == stored.subjects.keys()
    is_specific = bool(question.subjects and question.aspects)
    is_same = is_specific and has_same_subjects and question.aspects == stored.aspects
    has_unasked_number = bool(stored.quantities) and not question.quantities
    return {"same_question": float(is_same), "unasked_number": float(has_unasked_number)}


def _closeness(candidates: Sequence[Candidate]) -> float:
    """Return 0 for a message in its own words, rising to 1 as it repeats a stored wording."""
    most = max(candidate.signals["overlap"] for candidate in candidates)
    return float(np.interp(most, _CLOSE_OVERLAP, (0, 1)))


def _is_on_rival_subject(candidate: Candidate, candidates: Sequence[Candidate]) -> bool:
    """It treats another disease or drug, though some candidate treats the one that was named."""
    if SUBJECT not in candidate.conflicts or candidate.signals["on_subject"]:
        return False
    return any(other.signals["on_subject"] for other in candidates)


class AttentionReranker:
    """Joins the matcher's reading of each entry with the other evidence."""

    def __init__(self, matcher: Matcher, tokenizer: Tokenizer) -> None:
        self.matcher = matcher
        self.encoder = matcher.encoder
        self._read = lru_cache(_REMEMBERED_WORDINGS)(partial(analyse, tokenizer))

    def _wording_logits(
        self, asked: Asked, candidates: Sequence[Candidate]
    ) -> dict[tuple[str, str], float]:
        """Read each entry's question and nearest wording alone. The keys are ids and wordings."""
        pairs = {
            (candidate.entry.id, wording): (asked, _wording(candidate, wording))
            for candidate in candidates
            for wording in (candidate.entry.question, candidate.wording)
            if candidate.vectors.wordings
        }
        logits = self.matcher.logits(list(pairs.values())).tolist() if pairs else []
        return dict(zip(pairs, logits, strict=True))

    def _choose_wordings(self, asked: Asked, candidates: Sequence[Candidate]) -> None:
        """Set the wording that each candidate is judged by, and its signals of attention.

        An alternative stands in for its entry only where the message seems to mean the same.
        So staff can attach whole messages, without drawing other messages to the entry.
        """
        wholes = self.matcher.logits([(asked, _whole(candidate)) for candidate in candidates])
        alone = self._wording_logits(asked, candidates)
        for candidate, whole in zip(candidates, wholes.tolist(), strict=True):
            entry = candidate.entry
            best = max(whole, alone.get((entry.id, entry.question), whole))
            nearest = alone.get((entry.id, candidate.wording), whole) - _ALTERNATIVE_DOUBT
            if nearest > max(best, 0):
                candidate.signals |= {"attention": nearest, "best_attention": nearest}
            else:
                candidate.signals |= {"attention": whole, "best_attention": best}
                candidate.wording = entry.question

    def score(self, question: Question, asked: Asked, candidates: Sequence[Candidate]) -> None:
        """Add to each candidate's signals, and set its logit."""
        self._choose_wordings(asked, candidates)
        for candidate in candidates:
            is_alternative = candidate.wording != candidate.entry.question
            nearest = self._read(candidate.wording) if is_alternative else candidate.stored.question
            candidate.signals |= {
                "message_length": math.log(len(asked.pieces)),
                **_word_signals(question, nearest, candidate.stored.own_text, asked.lexicon),
                **_question_signals(question, candidate.stored.question),
                "rival_subject": float(_is_on_rival_subject(candidate, candidates)),
                "own_audience": float(candidate.fit == Fit.OWN),
                "unknown_audience": float(candidate.fit == Fit.UNKNOWN),
                **{f"conflict_{name}": 1.0 for name in candidate.conflicts},
            }
        closeness = _closeness(candidates)
        weights = weights_at(closeness, self.matcher.description)
        for candidate in candidates:
            candidate.signals["closeness"] = closeness
            candidate.logit = weighted_sum(candidate.signals, weights)

    def confidences(self, candidates: Sequence[Candidate]) -> list[float]:
        """Turn the logits into probabilities."""
        return shared_confidences(candidates)

    def attention(self, asked: Asked, candidate: Candidate) -> Attention:
        """Return how each piece of the message attends to the candidate's pieces."""
        whole = candidate.vectors.whole
        pieces = []
        for number, (start, end) in enumerate(whole.offsets):
            in_question = number < whole.question_length
            text = candidate.entry.question if in_question else candidate.entry.answer_words
            pieces.append(text[start:end].strip())
        grid = self.matcher.attention(asked, _whole(candidate))
        rows = [row for row, piece in enumerate(asked.pieces) if piece.isalnum()]
        # An answer has too many pieces to show, so it keeps those that something attends to most.
        attended = set(grid[rows].argmax(1).tolist())
        columns = [
            column
            for column, piece in enumerate(pieces)
            if piece.isalnum() and (column < whole.question_length or column in attended)
        ]
        return Attention(
            [asked.pieces[row] for row in rows],
            [pieces[column] for column in columns],
            grid[np.ix_(rows, columns)].tolist(),
        )
