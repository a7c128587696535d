"""Reads a PDF: its text with PDFium, its ruled tables with pdfplumber, and its scans by OCR."""

from __future__ import annotations

import io
import logging
import threading
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any

import pdfplumber
import pypdfium2

from rasa_medqa.errors import MedqaError
from rasa_medqa.progress import track

from .blocks import Document
from .lines import columns_in
from .page_layout import blocks_of_pages
from .pages import Box, Figure, Page, Piece, ReadPrint
from .pdf_text import Character, pieces_of, read_characters, shown_box

MOST_PAGES = 300
# OCR takes several seconds a page.
MOST_SCANNED_PAGES = 30
# The longer side of a page as OCR sees it: about 200 dots an inch for A4.
SCAN_PIXELS = 2400
# A page with fewer characters has only a stamp or a number as text, and the rest as a picture.
_FEWEST_CHARACTERS = 60
# A page is a scan if pictures cover more than this share of it, or as much of its text is hidden.
_SCAN_SHARE = 0.5
# A font without a table of its characters gives this share of nonsense, or more.
_GARBLED_SHARE = 0.2
# In points. A smaller picture is an icon.
_SMALLEST_FIGURE = 45
_FIGURE_PIXELS = 1800
# A page with fewer drawn lines has no ruled table, and pdfplumber is slow.
_FEWEST_RULES = 4
# The boxes that OCR draws are this much taller than the print.
_OCR_BOX_HEIGHT = 1.2
# Sizes that differ by this share are one.
_OCR_SIZE_NOISE = 0.18
# The size of a line with fewer characters cannot be told.
_FEWEST_MEASURED = 4
# As a share of the usual size of print.
_SPECK_SIZE = 0.6
# PDFium may be used by one thread at a time.
_ONE_READER = threading.Lock()
# It warns about every font that is a little odd.
logging.getLogger("pdfminer").setLevel(logging.ERROR)


def read_pdf(path: Path, read_print: ReadPrint | None) -> Document:
    """Read a PDF. Without `read_print`, one with a scanned page is refused."""
    with _ONE_READER:
        try:
            with closing(pypdfium2.PdfDocument(path)) as source:
                return _read(path, source, read_print)
        except pypdfium2.PdfiumError as error:
            if "password" in str(error).lower():
                raise MedqaError(
                    f"{path} is a PDF with a password. Open it, and print it to a new PDF."
                ) from None
            raise MedqaError(f"{path} is damaged, or is no PDF.") from None


def _read(path: Path, source: Any, read_print: ReadPrint | None) -> Document:
    if len(source) > MOST_PAGES:
        raise MedqaError(f"{path} has {len(source)} pages, and may have {MOST_PAGES}. Split it.")
    characters = [read_characters(page) for page in source]
    scans = [at for at, page in enumerate(source) if _is_scan(page, characters[at])]
    most_scans = MOST_SCANNED_PAGES if read_print else 0
    if len(scans) > most_scans:
        raise MedqaError(
            f"{path} has {len(scans)} scanned pages, and may have {most_scans}. "
            "Split it, or import the file that it was printed from."
        )
    document = Document()
    pages = []
    for at, shown in enumerate(track(source, f"Reading {path.name}", len(source))):
        page = Page(at + 1, shown.get_height())
        if read_print and at in scans:
            page.pieces = _scanned_pieces(shown, read_print)
            document.scanned_pages.add(page.number)
        else:
            page.tables = _ruled_tables(path, shown, page.number)
            cells = {cell for table in page.tables for row in table for cell in row}
            page.pieces = pieces_of(characters[at], list(cells))
            _add_figures(shown, page, document)
            if _is_mostly([character.is_invisible for character in characters[at]], _SCAN_SHARE):
                document.scanned_pages.add(page.number)
        if any("\ufffd" in piece.text for piece in page.pieces):
            document.notes.append(f"page {page.number} has characters that cannot be read (\ufffd)")
        pages.append(page)
    document.blocks = blocks_of_pages(pages)
    return document


def _is_mostly(findings: Sequence[bool], share: float) -> bool:
    return findings.count(True) > share * len(findings)


def _objects(shown: Any, kind: int) -> list[Box]:
    """Return where a page's images or paths lie, also those within a group."""
    boxes = []
    for found in shown.get_objects([kind]):
        bounds = found.get_bounds()
        group = found.container
        while group:
            bounds = group.get_matrix().on_rect(*bounds)
            group = group.container
        boxes.append(shown_box(shown, *bounds))
    return boxes


def _is_scan(shown: Any, characters: Sequence[Character]) -> bool:
    """Tell whether a page's words are a picture, outlines, or in a font that cannot be read."""
    if not characters:
        return next(shown.get_objects(), None) is not None
    # The replacement character, and the private use area below that of the symbol fonts.
    garbled = [char.text == "\ufffd" or "\ue000" <= char.text < "\uf000" for char in characters]
    if _is_mostly(garbled, _GARBLED_SHARE):
        return True
    if len(characters) >= _FEWEST_CHARACTERS:
        return False
    images = _objects(shown, pypdfium2.raw.FPDF_PAGEOBJ_IMAGE)
    covered = sum(box.width * box.height for box in images)
    return bool(covered > _SCAN_SHARE * shown.get_width() * shown.get_height())


def _scanned_pieces(shown: Any, read_print: ReadPrint) -> list[Piece]:
    scale = SCAN_PIXELS / max(shown.get_size())
    lines = []
    for text, edges in read_print(shown.render(scale=scale).to_pil().convert("RGB")):
        if text.strip():
            lines.append((text.strip(), Box(*(edge / scale for edge in edges))))
    if not lines:
        return []
    usual = median(_print_size(text, box) for text, box in lines)
    pieces = []
    for text, box in lines:
        size = _print_size(text, box)
        # A speck, or a comma by itself, is often read as a digit.
        if len(text) == 1 and box.height < _SPECK_SIZE * usual:
            continue
        is_usual = abs(size - usual) < _OCR_SIZE_NOISE * usual or len(text) < _FEWEST_MEASURED
        pieces.append(Piece(text, box, round(usual if is_usual else size, 1)))
    return pieces


def _print_size(text: str, box: Box) -> float:
    """Chinese characters are square, so a line's length tells their size better than its height."""
    if text.isascii() or box.height > box.width:
        return min(box.height, box.width) / _OCR_BOX_HEIGHT
    return min(2 * box.width / columns_in(text), box.height)


def _ruled_tables(path: Path, shown: Any, number: int) -> list[list[list[Box]]]:
    paths = list(shown.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_PATH]))
    if sum(map(pypdfium2.raw.FPDFPath_CountSegments, paths)) < _FEWEST_RULES:
        return []
    try:
        with pdfplumber.open(path, pages=[number]) as plumbed:
            [page] = plumbed.pages
            found = [table.cells for table in page.find_tables()]
            across, down = page.cropbox[:2]
    except Exception:
        # pdfminer is stricter than PDFium. The table is then read by the gaps between its cells.
        return []
    tables = []
    for edges in found:
        cells = [Box(x0 - across, y0 - down, x1 - across, y1 - down) for x0, y0, x1, y1 in edges]
        lefts = sorted({cell.left for cell in cells})
        tops = sorted({cell.top for cell in cells})
        rows = []
        for top in tops:
            rows.append([_cell_at(cells, left, top) for left in lefts])
        tables.append(rows)
    return tables


def _cell_at(cells: Sequence[Box], left: float, top: float) -> Box:
    for cell in cells:
        if cell.left <= left < cell.right and cell.top <= top < cell.bottom:
            return cell
    return Box(left, top, left, top)


def _add_figures(shown: Any, page: Page, document: Document) -> None:
    """Cut the pictures from the drawn page, so that an arrow or a cross on one stays with it."""
    whole = Box(0, 0, *shown.get_size())
    boxes: list[Box] = []
    for box in _objects(shown, pypdfium2.raw.FPDF_PAGEOBJ_IMAGE):
        beneath = sum(len(piece.text) for piece in page.pieces if box.holds(piece.box))
        if whole.holds(box) and beneath < _FEWEST_CHARACTERS:
            touching = [other for other in boxes if other.overlaps(box)]
            boxes = [other for other in boxes if other not in touching]
            boxes.append(Box.around([box, *touching]))
    boxes = [box for box in boxes if min(box.width, box.height) >= _SMALLEST_FIGURE]
    if not boxes:
        return
    scale = _FIGURE_PIXELS / max(whole.width, whole.height)
    drawn = shown.render(scale=scale).to_pil().convert("RGB")
    for box in boxes:
        edges = (
            max(box.left, 0),
            max(box.top, 0),
            min(box.right, whole.right),
            min(box.bottom, whole.bottom),
        )
        content = io.BytesIO()
        drawn.crop([round(edge * scale) for edge in edges]).save(content, "JPEG", quality=90)
        address = f"page-{page.number}-picture-{len(page.figures) + 1}"
        document.pictures[address] = content.getvalue()
        page.figures.append(Figure(address, box))
