"""Weighs the cosines of the operator's encoder into another reranker's scores."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from rasa_medqa.errors import MedqaError
from rasa_medqa.models.encoder.encoder import Encoder
from rasa_medqa.models.encoder.vectors import Encoded, unit
from rasa_medqa.models.matcher.inputs import Asked

from .candidate import Candidate
from .question import Question
from .reranker import Attention, Reranker, weighted_sum

MATCHER_LOGIT = "matcher_logit"
COSINES = ("external_cosine", "external_wording_cosine")
# With these weights, the other reranker's scores stand.
UNFITTED = {"bias": 0.0, MATCHER_LOGIT: 1.0}


def _cosine(message: Encoded, text: Encoded) -> float:
    assert message.external is not None and text.external is not None
    if len(message.external) != len(text.external):
        raise MedqaError(
            "The encoder's vectors have changed their width. Give the new model another "
            "encoder_model, so that the entries are encoded again."
        )
    return float(unit(message.external) @ unit(text.external))


class ExternalReranker:
    """A `Reranker` whose logit is a weighted sum of another's logit and two external cosines.

    `fit` returns the weights. It runs on first use, so a bot starts while a server is down.
    """

    def __init__(
        self, reranker: Reranker, encoder: Encoder, fit: Callable[[], Mapping[str, float]]
    ) -> None:
        self.encoder = encoder
        self._reranker = reranker
        self._fit_weights = fit

    @cached_property
    def _weights(self) -> Mapping[str, float]:
        return self._fit_weights()

    def score(self, question: Question, asked: Asked, candidates: Sequence[Candidate]) -> None:
        """Add to each candidate's signals, and set its logit."""
        self._reranker.score(question, asked, candidates)
        for candidate in candidates:
            whole = _cosine(asked.encoded, candidate.vectors.whole)
            wordings = [_cosine(asked.encoded, text) for text in candidate.vectors.wordings]
            nearest = max(wordings, default=whole)
            signals = dict(zip(COSINES, (whole, nearest), strict=True))
            signals[MATCHER_LOGIT] = candidate.logit
            candidate.signals |= signals
            candidate.logit = weighted_sum(signals, self._weights)

    def confidences(self, candidates: Sequence[Candidate]) -> list[float]:
        """Turn the logits into probabilities."""
        return self._reranker.confidences(candidates)

    def attention(self, asked: Asked, candidate: Candidate) -> Attention:
        """Return how each piece of the message attends to the candidate's pieces."""
        return self._reranker.attention(asked, candidate)
