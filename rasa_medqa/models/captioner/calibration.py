"""Chooses, on training pictures, when a decoder declines to give a caption."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rasa_medqa.files.atomic import write_versioned
from rasa_medqa.models.stored import DESCRIPTION, FORMAT, read_description

from .captioner import KIND, Captioner

# Enough to place a 5% quantile, and each costs a beam search.
CALIBRATION_PICTURES = 300
# The share of these pictures that is turned away as unlike the training data.
_UNFAMILIAR_SHARE = 0.05
# The share whose captions are turned away. New pictures fail this more often, since the decoder
# has seen these, and both checks together should stay under 15%.
_UNGROUNDED_SHARE = 0.04


def calibrate(folder: Path, pictures: Sequence[np.ndarray]) -> None:
    """Write a decoder's thresholds. The principal axes were fitted without these pictures."""
    captioner = Captioner(folder)
    errors = [captioner.reconstruction_error(regions) for regions in pictures]
    evidence = [captioner.caption(regions).evidence for regions in pictures]
    thresholds = {
        "most_strangeness": float(np.quantile(errors, 1 - _UNFAMILIAR_SHARE)),
        "least_evidence": float(np.quantile(evidence, _UNGROUNDED_SHARE)),
    }
    write_versioned(folder / DESCRIPTION, FORMAT, read_description(folder, KIND) | thresholds)
