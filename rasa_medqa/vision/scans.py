"""Reads the print of a scanned page, with the place of each line."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image

# A page's print is smaller than a photo's, so it is read at a larger size.
_LONGEST_SIDE = 2400
_OPTIONS = {
    "Global.log_level": "error",
    "Global.max_side_len": _LONGEST_SIDE,
    "Det.limit_type": "max",
    "Det.limit_side_len": _LONGEST_SIDE,
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
}


class ScanReader:
    """OCR for scanned pages. It loads RapidOCR when the first one comes."""

    @cached_property
    def _ocr(self) -> Any:
        from rapidocr import RapidOCR

        return RapidOCR(params=_OPTIONS)

    def __call__(self, page: Image.Image) -> list[tuple[str, tuple[float, float, float, float]]]:
        """Return each line with its left, top, right and bottom, in pixels."""
        bgr = np.ascontiguousarray(np.asarray(page)[..., ::-1])
        found = self._ocr(bgr)
        if not getattr(found, "txts", None):
            return []
        lines = []
        for text, corners in zip(found.txts, found.boxes, strict=True):
            left, top = corners.min(axis=0).tolist()
            right, bottom = corners.max(axis=0).tolist()
            lines.append((text, (left, top, right, bottom)))
        return lines
