"""Chooses among entries on one subject for different patients: a child, a mother, anyone."""

from __future__ import annotations

from collections.abc import Sequence

from rasa_medqa.knowledge.audience import ADULT

from .candidate import Candidate
from .conflicts import PATIENT
from .fit import Fit
from .question import Question

# An entry for another audience still competes if its logit lies at most this far behind.
_RIVAL_MARGIN = 4.0
# How far, in logits, the entry for this very patient is put ahead of such a rival.
_OWN_LEAD = 2.0


def _have_same_subject(first: Question, second: Question) -> bool:
    """The lexicon may not know the subject, but two questions in the same words share it."""
    return first.verbatim == second.verbatim or bool(first.subjects.keys() & second.subjects.keys())


def _counterparts(candidate: Candidate, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Return the near rivals that treat the same subject for another audience."""
    return [
        other
        for other in candidates
        if other.stored.audiences != candidate.stored.audiences
        and _have_same_subject(candidate.stored.question, other.stored.question)
        and other.logit > candidate.logit - _RIVAL_MARGIN
        and not other.conflicts
    ]


def counterpart_for_patient(
    candidate: Candidate, candidates: Sequence[Candidate]
) -> Candidate | None:
    """Return a candidate's best counterpart that was written for this very patient."""
    own = [other for other in _counterparts(candidate, candidates) if other.fit == Fit.OWN]
    return max(own, key=lambda other: other.logit, default=None)


def prefer_entries_for_patient(candidates: Sequence[Candidate]) -> None:
    """Lower the logit of each entry that has a counterpart written for this very patient."""
    for candidate in candidates:
        if candidate.is_verbatim or candidate.fit not in (Fit.NOT_WRITTEN_FOR, Fit.UNKNOWN):
            continue
        own = counterpart_for_patient(candidate, candidates)
        if not own:
            continue
        if candidate.fit == Fit.NOT_WRITTEN_FOR:
            # For a child, "Fever" must never be given in place of "Fever in children".
            candidate.conflicts.append(PATIENT)
            candidate.logit = min(candidate.logit, own.logit - _OWN_LEAD)
        elif candidate.logit < own.logit + _OWN_LEAD:
            # "Fever in infants" may suit a child of unknown age, so a clear lead stands.
            candidate.logit -= _OWN_LEAD


def is_unsafe_medicine(candidate: Candidate) -> bool:
    """Tell whether this is general advice on a medicine, asked for a child or a mother."""
    is_unsuited = candidate.fit == Fit.NOT_WRITTEN_FOR and not candidate.is_verbatim
    return is_unsuited and candidate.stored.question.is_about_medicine


def choices_by_patient(question: Question, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Return the best entry and its counterparts, if only the unknown patient tells them apart."""
    best = candidates[0]
    is_for_one_group = best.fit == Fit.UNKNOWN or best.stored.audiences == (ADULT,)
    if question.patient.is_known or not is_for_one_group:
        return []
    stored = best.stored.question
    others = [
        other
        for other in _counterparts(best, candidates)
        if other.stored.audiences and other.stored.question.aspects == stored.aspects
    ]
    # A question that names nobody, as the message does, is given unless others repeat its words.
    if best.is_verbatim or not stored.patient.is_known:
        others = [other for other in others if other.stored.question.verbatim == stored.verbatim]
    return [best, *others] if others else []
