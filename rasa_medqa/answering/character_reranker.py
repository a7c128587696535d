"""Reranks with a matcher that an operator trained and promoted under release 0.1.

Its final score weighs these signals by these names, so they stay as they were.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz import fuzz

from rasa_medqa.models.encoder.encoder import Encoder
from rasa_medqa.models.matcher.character_matcher import CharacterMatcher, canonical
from rasa_medqa.models.matcher.inputs import Asked
from rasa_medqa.terms.tokenizer import Tokenizer

from . import conflicts
from .candidate import Candidate
from .question import Question, analyse
from .reranker import Attention, weighted_sum

_MOST_WORDINGS = 4
_CACHED_WORDINGS = 8192
_SHORTEST_ANSWER = 15
_ANSWER_CHARACTERS = 600
_ANSWER_LOGIT_SCALE = 4


def _word_signals(
    asked: Question, best: Question, wordings: Sequence[Question]
) -> dict[str, float]:
    ours, theirs = asked.words, best.words
    all_wordings = " ".join(canonical(wording.sentence).text for wording in wordings)
    question_missed, rarest_missed = ours.missing_from(all_wordings)
    wording_missed, rarest_extra = theirs.missing_from(ours.text)
    subjects = {name for wording in wordings for name in wording.subjects}
    return {
        "overlap": ours.overlap(theirs),
        "order": fuzz.ratio(asked.verbatim, best.verbatim) / 100,
        "question_missed": question_missed,
        "rarest_missed": rarest_missed,
        "wording_missed": wording_missed,
        "rarest_extra": rarest_extra,
        "term_shared": float(not subjects.isdisjoint(asked.subjects)),
        "term_first": float(next(iter(asked.subjects), "") in best.subjects),
        "term_missed": float(not subjects.issuperset(asked.subjects)),
        "term_extra": float(not asked.subjects.keys() >= best.subjects.keys()),
        "intent": float(any(asked.aspects & wording.aspects for wording in wordings)),
        "several_wordings": float(len(wordings) > 1),
    }


class CharacterReranker:
    """A `Reranker` over a `CharacterMatcher`. Its `encoder` serves recall alone."""

    def __init__(self, matcher: CharacterMatcher, encoder: Encoder, tokenizer: Tokenizer) -> None:
        self.encoder = encoder
        self._matcher = matcher
        self._read = lru_cache(_CACHED_WORDINGS)(lambda text: analyse(tokenizer, text))

    def _network_signals(self, question: Question, candidate: Candidate) -> dict[str, float]:
        ours = canonical(question.sentence)
        wordings = {wording: self._read(wording) for wording in candidate.entry.wordings}
        overlaps = {text: question.words.overlap(read.words) for text, read in wordings.items()}
        nearest = sorted(overlaps, key=lambda text: -overlaps[text])[:_MOST_WORDINGS]
        theirs = [canonical(wordings[text].sentence) for text in nearest]
        logits = self._matcher.logits(ours, theirs)
        candidate.wording = nearest[int(logits.argmax())]
        signals = {"best_wording": float(logits.max()), "mean_wording": float(logits.mean())}
        if len(candidate.entry.answer) >= _SHORTEST_ANSWER:
            answer = canonical(self._read(candidate.entry.answer[:_ANSWER_CHARACTERS]).sentence)
            [logit] = self._matcher.logits(ours, [answer], is_answer=True)
            signals["answer"] = math.tanh(logit / _ANSWER_LOGIT_SCALE)
        return signals

    def score(self, question: Question, asked: Asked, candidates: Sequence[Candidate]) -> None:
        """Add to each candidate's signals, and set its logit."""
        for candidate in candidates:
            candidate.signals |= self._network_signals(question, candidate)
            wordings = [self._read(wording) for wording in candidate.entry.wordings]
            candidate.signals |= _word_signals(question, self._read(candidate.wording), wordings)
            offered = frozenset().union(*(wording.aspects for wording in wordings))
            if question.aspects and offered and question.aspects.isdisjoint(offered):
                candidate.signals["guard_aspect"] = 1.0
            for name in candidate.conflicts:
                has_own_signal = name in (conflicts.PATIENT, conflicts.DENIED)
                guard = name if has_own_signal else conflicts.SUBJECT
                candidate.signals[f"guard_{guard}"] = 1.0
            candidate.logit = weighted_sum(candidate.signals, self._matcher.description["fusion"])

    def confidences(self, candidates: Sequence[Candidate]) -> list[float]:
        """Return the sigmoid of each logit, since this matcher judges each candidate alone."""
        return [1 / (1 + math.exp(-candidate.logit)) for candidate in candidates]

    def attention(self, asked: Asked, candidate: Candidate) -> Attention:
        """Return an empty grid, since this matcher shows no attention."""
        return Attention([], [], [])
