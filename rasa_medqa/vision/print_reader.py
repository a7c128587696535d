"""Reads the printed text of a picture with RapidOCR, whose models come with its package."""

from __future__ import annotations

import numpy as np
from PIL import Image

_OPTIONS = {
    "Global.log_level": "error",
    "Global.text_score": 0.7,
    # Otherwise a narrow picture is enlarged until its shorter side fits.
    "Det.limit_type": "max",
    "Det.limit_side_len": 1280,
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
}
_SMALLEST_SIDE = 32


class PrintReader:
    """Holds the loaded models."""

    def __init__(self) -> None:
        from rapidocr import RapidOCR

        self._read = RapidOCR(params=_OPTIONS)

    def __call__(self, image: Image.Image) -> list[str]:
        """Return the lines, from the top."""
        if min(image.size) < _SMALLEST_SIDE:
            return []
        blue_first = np.ascontiguousarray(np.asarray(image)[..., ::-1])
        return list(getattr(self._read(blue_first), "txts", None) or ())
