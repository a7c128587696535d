"""Recalls, reranks and decides whether to answer, suggest or abstain."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import dropwhile
from typing import Literal

from rasa_medqa.errors import MedqaError
from rasa_medqa.knowledge.stores.protocol import Store
from rasa_medqa.models.matcher.inputs import Asked
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.normalise import normalise, squeeze
from rasa_medqa.text.sentence import Sentence, Token

from . import audiences
from .candidate import Candidate
from .conflicts import PATIENT, conflicts_of
from .dialogue.wording import content_tokens, names_condition
from .fit import Fit, fit_of
from .head_start import HeadStart
from .question import PATIENT_TAG, Question, analyse
from .recall import Recall
from .reranker import Reranker
from .selector import MOST_CHOICES, NONE_FITS, Selector
from .stored_question import read_entry

MOST_SUGGESTIONS = 3
_CACHED_ENTRIES = 8192
# A stored question that is sent as it is gets this confidence, and the rest share what is left.
_VERBATIM_CONFIDENCE = 0.995
# Beside a candidate that is worth offering, others are offered down to this share of the threshold.
_RUNNER_UP_SHARE = 0.05
Decision = Literal["answer", "suggest", "abstain"]


@dataclass(frozen=True)
class Thresholds:
    """The least confidence to answer with an entry, and to offer its question."""

    answer: float = 0.7
    suggest: float = 0.1


@dataclass(frozen=True)
class Result:
    """The decision, with every candidate best first, and those worth offering.

    With `depends_on_patient`, the suggestions answer the same question for different people.
    """

    decision: Decision
    candidates: list[Candidate]
    suggestions: list[Candidate]
    question: Question
    asked: Asked
    depends_on_patient: bool = False

    @property
    def confidence(self) -> float:
        """The best candidate's confidence."""
        return self.candidates[0].confidence if self.candidates else 0.0


def _is_too_specific(question: Question, best: Candidate) -> bool:
    """Tell whether a message only names a condition, which is too little to give this entry."""
    if best.is_verbatim or not names_condition(question) or question.aspects:
        return False
    other_words = [token for token in content_tokens(question) if not token.term]
    if len(other_words) > 1:
        return False
    stored_subjects = best.stored.question.subjects.keys()
    is_on_other_subject = bool(stored_subjects) and stored_subjects.isdisjoint(question.subjects)
    return best.fit == Fit.UNKNOWN or is_on_other_subject


def _suggestions(candidates: Sequence[Candidate], least_confidence: float) -> list[Candidate]:
    """Return the best candidates to offer, with each stored question at most once."""
    by_question: dict[str, Candidate] = {}
    for candidate in candidates:
        if candidate.confidence >= least_confidence:
            by_question.setdefault(candidate.stored.question.verbatim, candidate)
    return list(by_question.values())[:MOST_SUGGESTIONS]


class Answerer:
    """The whole path from a question to a decision. Threads may share one."""

    def __init__(
        self,
        store: Store,
        tokenizer: Tokenizer,
        reranker: Reranker,
        thresholds: Thresholds | None = None,
        selector: Selector | None = None,
    ) -> None:
        self.selector = selector
        self.store = store
        self.tokenizer = tokenizer
        self.reranker = reranker
        self.thresholds = thresholds or Thresholds()
        self.read_entry = lru_cache(_CACHED_ENTRIES)(partial(read_entry, tokenizer))
        self._recall = Recall(store, reranker.encoder, tokenizer.lexicon, self.read_entry)
        self.head_start = HeadStart(partial(self._answer, as_unseen=False))

    def ask(self, text: str, *, as_unseen: bool = False) -> Result:
        """Answer a text that stands alone."""
        longest = self.tokenizer.language.longest_message
        if len(text) > longest:
            raise MedqaError(f"The question has {len(text)} characters, and may have {longest}.")
        return self.answer(analyse(self.tokenizer, text), as_unseen=as_unseen)

    def answer(self, question: Question, *, as_unseen: bool = False) -> Result:
        """Answer a question.

        A test asks `as_unseen`, since its question may have become an entry's alternative.
        """
        if as_unseen:
            return self._answer(question, as_unseen)
        return self.head_start.result(question)

    def _answer(self, question: Question, as_unseen: bool) -> Result:
        result = self._rank(question, as_unseen)
        if result.decision == "suggest":
            return self._retried_without_patient(result, as_unseen)
        return result

    def _retried_without_patient(self, result: Result, as_unseen: bool) -> Result:
        """Turn an offer into the answer if the message gets it once the patient is left out."""
        question = result.question
        without_patient = [token for token in question.sentence.tokens if token.pos != PATIENT_TAG]
        if len(without_patient) == len(question.sentence.tokens):
            return result
        # The encoder doubts an entry that does not name the patient, even one that suits them.
        best = result.candidates[0]
        if best.conflicts or best.stored.question.patient.is_known:
            return result
        # Drop any punctuation that now comes first.
        words = list(dropwhile(lambda token: not squeeze(token.text), without_patient))
        retried = self._rank(question.with_tokens(words), as_unseen)
        is_confirmed = retried.decision == "answer" and retried.candidates[0].entry == best.entry
        return replace(retried, question=question) if is_confirmed else result

    def settle(self, result: Result) -> Result:
        """Let the operator's language model settle a suggestion. The checks overrule its choice."""
        if not self.selector or result.decision != "suggest" or result.depends_on_patient:
            return result
        shown = result.candidates[:MOST_CHOICES]
        entries = [candidate.entry for candidate in shown]
        number = self.selector.choose(result.question.sentence.text, entries)
        if number is None:
            return result
        if number == NONE_FITS:
            return replace(result, decision="abstain", suggestions=[])
        chosen = shown[number - 1]
        for_patient = audiences.counterpart_for_patient(chosen, result.candidates)
        if chosen.conflicts or (chosen.fit != Fit.OWN and for_patient):
            return result
        sure = replace(
            chosen,
            confidence=max(chosen.confidence, self.thresholds.answer),
            signals=chosen.signals | {"selected": 1.0},
        )
        others = [candidate for candidate in result.candidates if candidate is not chosen]
        return self._decide(result.question, result.asked, [sure, *others])

    def _rank(self, question: Question, as_unseen: bool) -> Result:
        sentence = self._with_standard_names(question.sentence)
        message = self.reranker.encoder.message(sentence.text)
        asked = Asked(sentence, message, self.tokenizer.lexicon)
        candidates = self._recall.candidates(question, message, as_unseen=as_unseen)
        if not candidates:
            return Result("abstain", [], [], question, asked)
        self._mark_fit_and_conflicts(question, candidates)
        self.reranker.score(question, asked, candidates)
        audiences.prefer_entries_for_patient(candidates)
        self._set_confidences(candidates)
        for candidate in candidates:
            if audiences.is_unsafe_medicine(candidate) and PATIENT not in candidate.conflicts:
                candidate.conflicts.append(PATIENT)
        candidates.sort(key=lambda candidate: -candidate.confidence)
        return self._decide(question, asked, candidates)

    def _set_confidences(self, candidates: Sequence[Candidate]) -> None:
        has_verbatim = any(candidate.is_verbatim for candidate in candidates)
        shared = 1 - _VERBATIM_CONFIDENCE if has_verbatim else 1.0
        for candidate, share in zip(candidates, self.reranker.confidences(candidates), strict=True):
            candidate.confidence = share * shared
            if candidate.is_verbatim:
                candidate.confidence += _VERBATIM_CONFIDENCE

    def _with_standard_names(self, sentence: Sentence) -> Sentence:
        """Put the standard name after each rare alias, which the encoder may never have seen."""
        language = sentence.language
        tokens = []
        for token in sentence.tokens:
            tokens.append(token)
            name = normalise(token.term)
            is_unfamiliar = not language.is_common(token.text) and name not in sentence.text
            if is_unfamiliar and set(language.units(name)).isdisjoint(language.units(token.text)):
                tokens.append(Token(name, 0, 0, token.pos, token.term, token.term_type))
        return sentence if len(tokens) == len(sentence.tokens) else sentence.rebuilt(tokens)

    def _mark_fit_and_conflicts(self, question: Question, candidates: Sequence[Candidate]) -> None:
        for candidate in candidates:
            candidate.fit = fit_of(question, candidate.stored)
            # Earlier turns may have named a patient whom the stored wording does not suit.
            is_suited = candidate.fit >= Fit.GENERAL or not question.has_earlier_patient
            is_stored = question.verbatim in candidate.stored.verbatim_wordings
            candidate.is_verbatim = is_stored and is_suited
            if not candidate.is_verbatim:
                lexicon = self.tokenizer.lexicon
                candidate.conflicts = conflicts_of(question, candidate.stored, lexicon)
                if candidate.fit == Fit.OTHER:
                    candidate.conflicts.append(PATIENT)

    def _decide(self, question: Question, asked: Asked, candidates: list[Candidate]) -> Result:
        """Answer, suggest or abstain, given the candidates best first."""
        best = candidates[0]
        by_patient = audiences.choices_by_patient(question, candidates)
        # Entries that differ only in their audience count as one.
        together = max(best.confidence, sum(choice.confidence for choice in by_patient))
        has_words = bool(question.verbatim)
        if not has_words or together < self.thresholds.suggest:
            return Result("abstain", candidates, [], question, asked)
        if by_patient and together >= self.thresholds.answer:
            offered = by_patient[:MOST_SUGGESTIONS]
            return Result("suggest", candidates, offered, question, asked, depends_on_patient=True)
        suggestions = _suggestions(candidates, _RUNNER_UP_SHARE * self.thresholds.suggest)
        is_sure = best.confidence >= self.thresholds.answer and not best.conflicts
        if _is_too_specific(question, best):
            is_sure = False
        return Result("answer" if is_sure else "suggest", candidates, suggestions, question, asked)
