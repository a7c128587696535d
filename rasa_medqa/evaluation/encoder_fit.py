"""Fits how much the operator's encoder counts, on clinics that no shipped network trained on."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from rasa_medqa.answering.answerer import Answerer
from rasa_medqa.answering.external_reranker import COSINES, MATCHER_LOGIT
from rasa_medqa.answering.reranker import Reranker, rivalry
from rasa_medqa.files.tables import read_table
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.stores.embedded import EmbeddedStore
from rasa_medqa.terms.tokenizer import Tokenizer

from .faq import Case, Trial, run_trials

_COLUMNS = ("question", "answer", "messages", "unanswered")
_SIGNALS = (MATCHER_LOGIT, *COSINES)
# The order of the weights is the bias, and then each signal.
_BOUNDS = [
    (None, None),
    # The matcher's score holds the penalties for conflicts, so it is never given up.
    (0.5, 1.0),
    # A high cosine never counts against an entry.
    (0, None),
    (0, None),
]
# The mean of the prior: the matcher's score as it is, and no cosine.
_MATCHER_ALONE = np.array([0.0, 1.0, 0.0, 0.0])
# The matcher's own weights rest on far more questions, so it takes evidence to move away.
_PRIOR_PRECISION = 10.0
# Keeps the exponential finite.
_LARGEST_LOGIT = 50


def clinic_trials(path: Path, tokenizer: Tokenizer, reranker: Reranker) -> list[Trial]:
    """Put a model-written clinic's messages to its own entries."""
    entries = []
    cases = []
    for number, row in enumerate(read_table(path, dict.fromkeys(_COLUMNS, ()), _COLUMNS)):
        if question := row.text("question"):
            entries.append(Entry(id=str(number), question=question, answer=row.text("answer")))
        for text in filter(None, row.text("messages").split("|")):
            cases.append(Case(text, str(number), same=True))
        for text in filter(None, row.text("unanswered").split("|")):
            cases.append(Case(text, "", same=False))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        store = EmbeddedStore(Path(scratch), tokenizer, reranker.encoder)
        store.merge(entries, path.name)
        return run_trials(Answerer(store, tokenizer, reranker), cases)


def fit_weights(trials: Sequence[Trial]) -> dict[str, float]:
    """Make the right entry likeliest, or "none of them" where it is not among the candidates."""
    width = max(len(trial.ids) for trial in trials)
    # The first signal stays 1, for the bias.
    signals = np.ones((len(trials), width, 1 + len(_SIGNALS)))
    # Masks over the candidates: the right one, those that compete with it, and all but padding.
    right = np.zeros((len(trials), width))
    rivals = np.zeros_like(right)
    present = np.zeros_like(right)
    for row, trial in enumerate(trials):
        candidates = trial.result.candidates
        for column, candidate in enumerate(candidates):
            signals[row, column, 1:] = [candidate.signals[name] for name in _SIGNALS]
        present[row, : len(candidates)] = 1
        rivals[row, : len(candidates)] = 1
        if trial.case.entry_id in trial.ids:
            named = trial.ids.index(trial.case.entry_id)
            right[row, named] = 1
            rivals[row, : len(candidates)] = rivalry(candidates)[named]

    # One encoder's cosines lie between 0.7 and 0.9, and another's between 0 and 0.8.
    cosines = signals[:, :, -len(COSINES) :]
    means = cosines[present > 0].mean(0)
    spreads = cosines[present > 0].std(0) + np.finfo(np.float32).eps
    cosines[:] = (cosines - means) / spreads

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the negative log-likelihood with its Gaussian prior, and the gradient."""
        logits = signals @ weights
        odds = np.exp(np.minimum(logits, _LARGEST_LOGIT)) * rivals
        total = 1 + odds.sum(1)  # "None of them" has odds of 1.
        moved = weights - _MATCHER_ALONE
        negative_log_likelihood = np.log(total).sum() - (logits * right).sum()
        penalty = _PRIOR_PRECISION * moved @ moved / 2
        gradient = np.einsum("nk,nkf->f", odds / total[:, None] - right, signals)
        return negative_log_likelihood + penalty, gradient + _PRIOR_PRECISION * moved

    bias, of_matcher, *standardised = minimize(loss, _MATCHER_ALONE, jac=True, bounds=_BOUNDS).x
    # Undo the standardising, so that the weights apply to raw cosines.
    of_cosines = np.array(standardised) / spreads
    weights = [bias - of_cosines @ means, of_matcher, *of_cosines]
    return dict(zip(("bias", *_SIGNALS), map(float, weights), strict=True))
