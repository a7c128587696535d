"""Scores captions with the COCO scorers, on lower-case words or on Chinese characters."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rasa_medqa.errors import MedqaError
from rasa_medqa.models.captioner.captioner import Captioner, units
from rasa_medqa.models.captioner.examples import Captioned
from rasa_medqa.progress import track

from .report import Report, share


def spaced(caption: str) -> str:
    """Return a caption as the scorers take it, with a space after each word or character."""
    return " ".join(units(caption))


def caption_scores(captions: Sequence[str], rows: Sequence[Captioned]) -> dict[str, float]:
    """Return corpus BLEU-4 and CIDEr. CIDEr can pass 1."""
    try:
        from pycocoevalcap.bleu.bleu import Bleu
        from pycocoevalcap.cider.cider import Cider
    except ImportError:
        raise MedqaError("Scoring captions needs: pip install pycocoevalcap") from None
    hypotheses = {n: [spaced(caption)] for n, caption in enumerate(captions)}
    references = {n: list(map(spaced, row.captions)) for n, row in enumerate(rows)}
    bleu_1_to_4, _ = Bleu(4).compute_score(references, hypotheses, verbose=0)
    cider, _ = Cider().compute_score(references, hypotheses)
    return {"bleu4": float(bleu_1_to_4[-1]), "cider": float(cider)}


def evaluate_captioner(
    captioner: Captioner, rows: Sequence[Captioned], regions: np.ndarray
) -> Report:
    """Score a caption of every image. `coverage` is the share whose caption the bot gives."""
    captions = [captioner.caption(grid) for grid in track(regions, "Captioning", len(rows))]
    figures = caption_scores([caption.text for caption in captions], rows)
    given = [
        captioner.knows(grid) and captioner.is_grounded(caption)
        for grid, caption in zip(regions, captions, strict=True)
    ]
    return Report(
        figures | {"coverage": share(given)},
        [
            {"image": str(row.image), "caption": caption.text, "confidence": caption.confidence}
            for row, caption in zip(rows, captions, strict=True)
        ],
    )
