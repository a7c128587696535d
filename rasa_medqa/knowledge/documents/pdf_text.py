"""Reads the characters of a PDF page, and gathers them into pieces of lines."""

from __future__ import annotations

import ctypes
import math
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import median
from typing import Any

import pypdfium2.raw as pdfium

from rasa_medqa.text.scripts import lowered, raised

from .blocks import SYMBOL_FONT
from .lines import without_spacing
from .pages import Box, Piece

# Distances are shares of the font's size. A wider gap ends a piece.
_WIDE_GAP = 1.2
# A wider gap between Latin letters is a space.
_WORD_GAP = 0.15
# Characters whose middles are nearer than this share a line.
_LINE_TOLERANCE = 0.6
# A superscript or subscript is no larger than this.
_SCRIPT_SIZE = 0.85
# It also lies at least this far off the line.
_SCRIPT_SHIFT = 0.08
# From the baseline to the top of a character.
_ASCENT = 0.85
# Bold is often faked by printing twice. A character's copy lies this near it.
_OVERPRINT_SHIFT = 0.15
# A word's copy lies this near it, in points.
_OVERPRINT_POINTS = 1.5
# It is printed within this many pieces of text after the original.
_OVERPRINT_WITHIN = 8
# A piece is bold if more than this share of its letters are.
_BOLD_SHARE = 0.8
# In radians. Text that leans more than this is a watermark, or runs down the margin.
_LARGEST_TILT = 0.1
# What PDFium gives for a hyphen at the end of a line.
_SOFT_HYPHENS = "\x02\ufffe"


@dataclass
class Character:
    """A character as the page shows it. An invisible one is what a scanner's own OCR read."""

    text: str
    box: Box
    size: float
    is_bold: bool
    is_invisible: bool
    follows_space: bool


def shown_box(page: Any, left: float, bottom: float, right: float, top: float) -> Box:
    """Convert from a PDF's coordinates to those of the page as it is shown, turned or not."""
    start_x, start_y, end_x, end_y = page.get_bbox()
    box = Box(left - start_x, end_y - top, right - start_x, end_y - bottom)
    width, height = end_x - start_x, end_y - start_y
    for _ in range(page.get_rotation() // 90):
        box = Box(height - box.bottom, box.left, height - box.top, box.right)
        width, height = height, width
    return box


def read_characters(page: Any) -> list[Character]:
    """Return the upright characters. One that is printed several times over is one, and bold."""
    characters = []
    by_text: dict[str, list[Character]] = defaultdict(list)
    for character in _printed(page):
        shift = _OVERPRINT_SHIFT * character.size
        for twin in reversed(by_text[character.text]):
            is_level = abs(twin.box.top - character.box.top) < shift
            if is_level and abs(twin.box.left - character.box.left) < shift:
                twin.is_bold = True
                break
        else:
            characters.append(character)
            by_text[character.text].append(character)
    for box in _overprinted(page):
        for character in characters:
            if box.holds(character.box):
                character.is_bold = True
    return characters


def _overprinted(page: Any) -> set[Box]:
    """Return where whole words are printed again. PDFium drops their copies from the text."""
    boxes = [found.get_bounds() for found in page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT])]
    overprinted = set()
    for at, box in enumerate(boxes):
        following = boxes[at + 1 : at + 1 + _OVERPRINT_WITHIN]
        if any(math.dist(box, other) < _OVERPRINT_POINTS for other in following):
            overprinted.add(shown_box(page, *box))
    return overprinted


def _printed(page: Any) -> Iterator[Character]:
    text_page = page.get_textpage()
    matrix = pdfium.FS_MATRIX()
    x, y = ctypes.c_double(), ctypes.c_double()
    name = ctypes.create_string_buffer(128)
    follows_space = False
    for at in range(text_page.count_chars()):
        text = chr(min(pdfium.FPDFText_GetUnicode(text_page, at), sys.maxunicode))
        if text.isspace():
            follows_space = text not in "\r\n" and not pdfium.FPDFText_IsGenerated(text_page, at)
            continue
        pdfium.FPDFText_GetMatrix(text_page, at, matrix)
        tilt = math.atan2(matrix.b, matrix.a) - math.radians(page.get_rotation())
        if abs(math.remainder(tilt, math.tau)) > _LARGEST_TILT:
            continue
        size = pdfium.FPDFText_GetFontSize(text_page, at) * math.hypot(matrix.a, matrix.b)
        # PDFium's own box may start a character too far left, so only its right edge is used.
        right = shown_box(page, *text_page.get_charbox(at, loose=True)).right
        pdfium.FPDFText_GetCharOrigin(text_page, at, x, y)
        origin = shown_box(page, x.value, y.value, x.value, y.value)
        top = origin.top - _ASCENT * size
        pdfium.FPDFText_GetFontInfo(text_page, at, name, len(name), None)
        font = name.value.lower()
        mode = pdfium.FPDFTextObj_GetTextRenderMode(pdfium.FPDFText_GetTextObject(text_page, at))
        # Word makes Chinese bold by drawing its outline too.
        is_bold = b"bold" in font or mode == pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE
        is_invisible = mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
        box = Box(origin.left, top, right, top + size)
        yield Character(_meant(text, font), box, size, is_bold, is_invisible, follows_space)
        follows_space = False


def _meant(text: str, font: bytes) -> str:
    """Return what a font's own code, a ligature or a look-alike radical stands for."""
    if text in _SOFT_HYPHENS:
        return "-"
    if b"symbol" in font and "\uf000" <= text <= "\uf0ff":
        return chr(ord(text) & 0xFF).translate(SYMBOL_FONT)
    if b"dings" in font or b"dingbats" in font:
        return "•"
    is_radical = "\u2f00" <= text <= "\u2fdf"
    is_variant_or_ligature = "\uf900" <= text <= "\ufb06"
    if is_radical or is_variant_or_ligature:
        return unicodedata.normalize("NFKC", text)
    return "\ufffd" if unicodedata.category(text) in ("Cc", "Cs") else text


def pieces_of(characters: Sequence[Character], cells: Sequence[Box]) -> list[Piece]:
    """Gather characters into pieces, none of which runs from one of a table's cells to another."""
    by_cell: dict[Box | None, list[Character]] = defaultdict(list)
    for character in characters:
        own_cell = next((cell for cell in cells if cell.holds(character.box)), None)
        by_cell[own_cell].append(character)
    pieces: list[Piece] = []
    for inside in by_cell.values():
        pieces += map(_piece, _runs(inside))
    return pieces


def _runs(characters: Sequence[Character]) -> list[list[Character]]:
    """Follow the order of printing, and then join the runs that touch: a PDF may jump about."""
    printed: list[list[Character]] = []
    for character in characters:
        if printed and _follows(printed[-1][-1], character):
            printed[-1].append(character)
        else:
            printed.append([character])
    runs: list[list[Character]] = []
    for run in sorted(printed, key=lambda run: run[0].box.left):
        for earlier in runs:
            is_within = earlier[0].box.left <= run[0].box.left <= earlier[-1].box.left
            if _follows(earlier[-1], run[0]) or (is_within and _is_level(earlier[-1], run[0])):
                earlier += run
                earlier.sort(key=lambda character: character.box.left)
                break
        else:
            runs.append(run)
    return runs


def _is_level(first: Character, second: Character) -> bool:
    tolerance = _LINE_TOLERANCE * max(first.size, second.size)
    return abs(first.box.middle - second.box.middle) < tolerance


def _follows(last: Character, following: Character) -> bool:
    is_near = following.box.left - last.box.right < _WIDE_GAP * max(last.size, following.size)
    return _is_level(last, following) and last.box.left <= following.box.left and is_near


def _piece(run: Sequence[Character]) -> Piece:
    size = median(character.size for character in run)
    middle = median(character.box.middle for character in run)

    def position_of(character: Character) -> str:
        # A smaller character on the same baseline has its middle lower already.
        expected_drop = (_ASCENT - 0.5) * (size - character.size)
        drop = character.box.middle - middle - expected_drop
        if character.size > _SCRIPT_SIZE * size or abs(drop) < _SCRIPT_SHIFT * size:
            return "baseline"
        return "subscript" if drop > 0 else "superscript"

    text = ""
    right = run[0].box.left
    for position, alike in groupby(run, key=position_of):
        words = ""
        for character in alike:
            is_apart = character.box.left - right > _WORD_GAP * size
            # Chinese is often spread out to fill its line.
            is_latin = character.text.isascii() and (text + words)[-1:].isascii()
            if character.follows_space or (is_apart and is_latin):
                words += " "
            words += character.text
            right = character.box.right
        if position == "subscript":
            words = lowered(words)
        elif position == "superscript":
            words = raised(words)
        text += words
    # A bullet often has a font of its own, without a table of its characters.
    text = re.sub(r"^\ufffd(?![\ufffd\d])", "•", text.strip())
    letters = [character for character in run if character.text.isalpha()]
    bold_letters = [character for character in letters if character.is_bold]
    is_bold = len(bold_letters) > _BOLD_SHARE * len(letters)
    box = Box(run[0].box.left, middle - size / 2, right, middle + size / 2)
    return Piece(without_spacing(text.strip()), box, round(size, 1), is_bold)
