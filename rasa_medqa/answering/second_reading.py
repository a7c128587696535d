"""Has the cross-encoder read the best candidates again, where the first score leaves a doubt."""

from __future__ import annotations

from collections.abc import Sequence

from rasa_medqa.models.encoder.cross_encoder import CrossEncoder
from rasa_medqa.models.matcher.inputs import Asked

from .candidate import Candidate

FIRST_LOGIT = "first_logit"
CROSS_ENCODER = "cross_encoder"
# A reading takes as long as the whole search. Outside these confidences, and past two candidates,
# it gained little on the held-out clinics.
_LEAST_CONFIDENCE = 0.2
_SURE_CONFIDENCE = 0.85
_MOST_READ = 2


def in_doubt(candidates: Sequence[Candidate], confidences: Sequence[float]) -> list[Candidate]:
    """Return the candidates that are worth a second reading."""
    if max(confidences) >= _SURE_CONFIDENCE or any(candidate.verbatim for candidate in candidates):
        return []
    ranked = sorted(zip(candidates, confidences, strict=True), key=lambda pair: -pair[1])
    doubted = [candidate for candidate, share in ranked[:_MOST_READ] if share >= _LEAST_CONFIDENCE]
    # It reads only an entry's start, and a document's section may answer from anywhere in its text.
    return [] if any(candidate.entry.from_document for candidate in doubted) else doubted


def read_again(cross_encoder: CrossEncoder, asked: Asked, candidates: Sequence[Candidate]) -> None:
    """Add the cross-encoder's logit to each candidate's signals, beside the logit that it had."""
    entries = [(candidate.wording, candidate.entry.answer_words) for candidate in candidates]
    logits = cross_encoder.logits(asked.sentence.text, entries)
    for candidate, logit in zip(candidates, logits, strict=True):
        candidate.signals |= {FIRST_LOGIT: candidate.logit, CROSS_ENCODER: logit}
