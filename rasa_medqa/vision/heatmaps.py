"""Draws where each word of a caption looked."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rasa_medqa.models.captioner.captioner import Caption
from rasa_medqa.models.captioner.pairing import COARSE, PAIRS
from rasa_medqa.models.captioner.resnet import GRID, SIDE

_COLUMNS = 5
# In pixels. The label is the band above a tile, which holds its word.
_LABEL_HEIGHT = 30
_FONT_SIZE = 18
_PADDING = 4
# Of 255: a region that a word ignores is dimmed to this, and stays recognisable.
_DIMMEST = 40
# Each cell of the coarse grid is pooled from this many regions each way, at this stride.
_POOL = 3
_STRIDE = 2
_FONTS = ("NotoSansCJK-Regular.ttc", "wqy-microhei.ttc", "msyh.ttc", "Hiragino Sans GB.ttc")


def _font() -> ImageFont.FreeTypeFont | None:
    for name in _FONTS:
        try:
            return ImageFont.truetype(name, _FONT_SIZE)
        except OSError:
            continue
    return None


def _heat(weights: np.ndarray) -> np.ndarray:
    """Return a word's attention as a grid from 0 to 1.

    A pair's weight is spread over the regions that its two cells were pooled from.
    """
    heat = weights[: GRID * GRID].reshape(GRID, GRID).copy()
    for pair, weight in zip(PAIRS, weights[GRID * GRID :], strict=False):
        for row, column in (divmod(cell, COARSE) for cell in pair):
            top, left = _STRIDE * row, _STRIDE * column
            heat[top : top + _POOL, left : left + _POOL] += weight / (len(pair) * _POOL**2)
    return np.asarray(heat / heat.max())


def _lit(picture: Image.Image, weights: np.ndarray) -> Image.Image:
    brightness = _DIMMEST + (255 - _DIMMEST) * _heat(weights)
    mask = Image.fromarray(brightness.astype(np.uint8)).resize(picture.size)
    return Image.composite(picture, Image.new("RGB", picture.size), mask)


def draw_attention(image: Image.Image, caption: Caption, target: Path) -> None:
    """Write one tile a word. Without a Chinese font, such a word is labelled by its number."""
    picture = image.resize((SIDE, SIDE))
    chinese_font = _font()
    font = chinese_font or ImageFont.load_default(_FONT_SIZE)
    rows = math.ceil(len(caption.words) / _COLUMNS)
    sheet = Image.new("RGB", (_COLUMNS * SIDE, rows * (SIDE + _LABEL_HEIGHT)), "white")
    for number, (word, weights) in enumerate(zip(caption.words, caption.attention, strict=True)):
        row, column = divmod(number, _COLUMNS)
        left, top = column * SIDE, row * (SIDE + _LABEL_HEIGHT)
        sheet.paste(_lit(picture, weights), (left, top + _LABEL_HEIGHT))
        shown = word if chinese_font or word.isascii() else ""
        corner = (left + _PADDING, top + _PADDING)
        ImageDraw.Draw(sheet).text(corner, f"{number + 1}  {shown}", "black", font)
    sheet.save(target)
