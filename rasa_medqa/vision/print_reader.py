"""Reads the printed text of a picture with RapidOCR, whose models come with its package."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from PIL import Image

from rasa_medqa.text.products import PrintedLine

from .images import is_scrolled

# A scrolled screenshot is read in strips of this height.
_STRIP_HEIGHT = 1280
# A strip is read with this much of its neighbours, so that no line of it is cut in two.
_MARGIN = 80
# The detector shrinks a picture by this factor, and finds nothing in a smaller one.
_SMALLEST_SIDE = 32
_OPTIONS = {
    "Global.log_level": "error",
    "Global.text_score": 0.7,
    # Otherwise a narrow picture is enlarged until its shorter side fits.
    "Det.limit_type": "max",
    "Det.limit_side_len": 1280,
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
}


def _line(text: str, corners: np.ndarray) -> PrintedLine:
    top_left, top_right, _, bottom_left = corners
    # Print may run downwards, so the letters' size is the shorter side, whichever that is.
    size, length = sorted(np.linalg.norm([top_right - top_left, bottom_left - top_left], axis=1))
    x, y = corners.mean(0)
    return PrintedLine(text, size=float(size), length=float(length), x=float(x), y=float(y))


class PrintReader:
    """OCR for photos and screenshots. Making one loads the models."""

    def __init__(self) -> None:
        from rapidocr import RapidOCR

        self._ocr = RapidOCR(params=_OPTIONS)

    def __call__(self, image: Image.Image) -> list[PrintedLine]:
        """Return the lines, from the top."""
        if not is_scrolled(image):
            return self._read(image)
        lines = []
        for start in range(0, image.height, _STRIP_HEIGHT):
            end = start + _STRIP_HEIGHT
            top = max(0, start - _MARGIN)
            strip = image.crop((0, top, image.width, min(image.height, end + _MARGIN)))
            placed = [replace(line, y=top + line.y) for line in self._read(strip)]
            lines += [line for line in placed if start <= line.y < end]
        return lines

    def _read(self, image: Image.Image) -> list[PrintedLine]:
        is_blank = image.getcolors(maxcolors=1) is not None
        if is_blank or min(image.size) < _SMALLEST_SIDE:
            return []
        bgr = np.ascontiguousarray(np.asarray(image)[..., ::-1])
        found = self._ocr(bgr)
        # The class of the result depends on the step at which RapidOCR found nothing more.
        texts = getattr(found, "txts", None)
        boxes = getattr(found, "boxes", None)
        if not texts or boxes is None:
            return []
        return [_line(text, corners) for text, corners in zip(texts, boxes, strict=True)]
