"""Turns the pieces of text on pages into paragraphs and tables, in reading order."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from rasa_medqa.text import markdown
from rasa_medqa.text.language import Documents
from rasa_medqa.text.normalise import normalise

from .blocks import BULLET, Block, language_of, series_of, table_blocks
from .columns import columns_of, right_margin
from .lines import goes_on, joined, opens_block, without_spacing
from .pages import Box, Figure, Page, Piece, rows_of

# The share of a page, at its top and at its bottom, in which headers and footers lie.
_MARGIN_SHARE = 0.1
# Within this share, a number is the page's even with other text in its line.
_EDGE_SHARE = 0.07
# Where a document's number and dates stand, as a share of the first page from its top.
_LETTERHEAD_SHARE = 0.2
_PAGE_NUMBER = re.compile(r"[-–— ]*\d+(?: ?/ ?\d+)?[-–— ]*")
# Distances are in characters. A line is full if it ends this near the margin.
_MARGIN_SLACK = 2.5
# A shorter line is never full, however narrow its column.
_SHORTEST_FULL_LINE = 7
# A caption lies this far below its picture, or less.
_CAPTION_DISTANCE = 3
# A narrower gap does not part two cells.
_NARROWEST_GAP = 0.8
# Lines further apart than this are not one paragraph.
_WIDEST_LINE_GAP = 2
# Text that flows around a picture keeps this far from it, or less.
_PICTURE_CLEARANCE = 3
# Two lines whose sizes differ by this share are not one paragraph.
_SIZE_STEP = 0.12
_FEWEST_STACKED_ROWS = 3


@dataclass(frozen=True)
class _Line:
    """A block of one line, and the room that was left after it, in characters."""

    block: Block
    box: Box
    room: float = 0.0


def blocks_of_pages(pages: Sequence[Page]) -> list[Block]:
    """Return the blocks of a document, without its running headers and footers."""
    text = " ".join(piece.text for page in pages for piece in page.pieces)
    rules = language_of(text).documents
    _drop_running_lines(pages)
    lines = []
    for page in pages:
        _drop_control_fields(page, rules)
        _take_captions(page, rules)
        _fold_tables(page, rules)
        on_page = []
        for column in columns_of(page.pieces):
            on_page += _lines(column, page.figures, rules)
        for line in _with_figures(on_page, page.figures):
            lines.append(replace(line, block=replace(line.block, page=page.number)))
    return _paragraphs(lines, rules)


def _in_margins(page: Page) -> list[Piece]:
    margin = _MARGIN_SHARE * page.height
    return [piece for piece in page.pieces if not margin < piece.box.middle < page.height - margin]


def _drop_running_lines(pages: Sequence[Page]) -> None:
    """The first page keeps its header, which may be the only title."""

    def key(piece: Piece) -> tuple[str, int]:
        # Only a page's number may differ: two doses that differ are two lines.
        text = re.sub(r"(?i)(?:第|page) ?\d+|\d+ ?/ ?\d+$| \d+$", "", piece.text)
        band = round(piece.box.middle / _MARGIN_SHARE / pages[0].height)
        return text, band

    counts: Counter[tuple[str, int]] = Counter()
    for page in pages:
        counts.update(set(map(key, _in_margins(page))))
    for page in pages:
        in_tables = [Box.around(cell for row in table for cell in row) for table in page.tables]
        for piece in _in_margins(page):
            in_its_line = [other for other in page.pieces if piece.box.is_beside(other.box)]
            is_alone = len(in_its_line) == 1
            is_outermost = not _EDGE_SHARE < piece.box.middle / page.height < 1 - _EDGE_SHARE
            is_number = _PAGE_NUMBER.fullmatch(piece.text) and (is_alone or is_outermost)
            is_title = page is pages[0] and piece.box.middle < page.height / 2
            is_running = counts[key(piece)] >= max(2, len(pages) / 2) and not is_title
            if (is_number or is_running) and not any(box.holds(piece.box) for box in in_tables):
                page.pieces.remove(piece)


def _drop_control_fields(page: Page, rules: Documents) -> None:
    """Drop a document's number and dates, which share their lines with its title."""
    head = [piece for piece in page.pieces if piece.box.middle < _LETTERHEAD_SHARE * page.height]
    for row in rows_of(head):
        for at in range(len(row)):
            if rules.control_label.match(normalise(" ".join(piece.text for piece in row[at:]))):
                page.pieces = [piece for piece in page.pieces if piece not in row[at:]]
                break


def _take_captions(page: Page, rules: Documents) -> None:
    """Move each caption to the picture above it, or it would cut into the text beside it."""
    for piece in list(page.pieces):
        if not rules.caption.fullmatch(normalise(piece.text)):
            continue
        for figure in page.figures:
            reach = replace(figure.box, bottom=figure.box.bottom + _CAPTION_DISTANCE * piece.size)
            if reach.holds(piece.box):
                figure.caption = f"{figure.caption} {piece.text}".strip()
                page.pieces.remove(piece)
                break


def _fold_tables(page: Page, rules: Documents) -> None:
    """Replace the pieces within each ruled table by one piece that holds its blocks."""
    for table in page.tables:
        contents: dict[Box, list[Piece]] = {}
        for row in table:
            for cell in row:
                contents[cell] = [piece for piece in page.pieces if cell.holds(piece.box)]
        filled = [cell for cell, pieces in contents.items() if pieces]
        # A frame around a paragraph or a page is no table.
        if len({cell.left for cell in filled}) < 2:
            continue
        lines = {cell: _lines(pieces, [], rules, cell) for cell, pieces in contents.items()}
        blocks = {cell: _paragraphs(inside, rules) for cell, inside in lines.items()}
        rows: list[list[list[Block]]] = []
        for row in table:
            if stacked := _unstacked([lines[cell] for cell in row]):
                rows += stacked
            else:
                rows.append([blocks[cell] for cell in row])
        taken = set().union(*contents.values())
        size = min(piece.size for piece in taken)
        page.pieces = [piece for piece in page.pieces if piece not in taken]
        page.pieces.append(Piece("", Box.around(filled), size, blocks=tuple(table_blocks(rows))))


def _unstacked(cells: Sequence[Sequence[_Line]]) -> list[list[list[Block]]]:
    """Return the rows that share one ruled row, if its cells have equally many short lines."""
    counts = {len(lines) for lines in cells}
    has_short_lines = any(all(line.room > 1 for line in lines) for lines in cells)
    if len(counts) > 1 or min(counts) < _FEWEST_STACKED_ROWS or not has_short_lines:
        return []
    rows = []
    for level in zip(*cells, strict=True):
        rows.append([[line.block] for line in level])
    return rows


def _cells(row: Sequence[Piece], rules: Documents) -> list[str]:
    """Return the texts of a line. A number or a bullet belongs to the text after it."""
    texts = [row[0].text]
    for before, piece in pairwise(row):
        # OCR parts a line wherever it misses a comma.
        if piece.box.left - before.box.right < _NARROWEST_GAP * piece.size:
            texts[-1] += f" {piece.text}"
        else:
            texts.append(piece.text)
    _, number_end = series_of(normalise(texts[0]), rules)
    is_mark = BULLET.fullmatch(texts[0]) or number_end == len(texts[0])
    if texts[0] and is_mark:
        texts[:2] = [" ".join(texts[:2])]
    # A Chinese word that is spread out, such as 禁  忌, is no row of cells.
    if all(len(text) == 1 and not text.isascii() for text in texts):
        return ["".join(texts)]
    return texts


def _with_whole_header(rows: list[list[str]]) -> list[list[str]]:
    """Join a header of two lines, which shows by a unit in brackets that is broken or moved."""
    first, second, *rest = rows
    is_broken = any(re.search(r"[(（][^)）]*$", cell) for cell in first)
    if rest and (is_broken or any(re.fullmatch(r"[(（]\D+[)）]", cell) for cell in second)):
        return [list(map(joined, first, second)), *rest]
    return rows


def _lines(
    pieces: Sequence[Piece], figures: Sequence[Figure], rules: Documents, cell: Box | None = None
) -> list[_Line]:
    """Return the lines of a column or a cell. Lines with the same gaps are an unruled table."""
    lines = []
    for width, group in groupby(rows_of(pieces), key=lambda row: len(_cells(row, rules))):
        rows = list(group)
        texts = [_cells(row, rules) for row in rows]
        if width > 1 and len(rows) > 1 and not cell and not opens_block(texts[0][0], rules):
            box = Box.around(piece.box for row in rows for piece in row)
            lines.append(_Line(Block(markdown.table(_with_whole_header(texts)), "table"), box))
            continue
        for row, cells in zip(rows, texts, strict=True):
            box = Box.around(piece.box for piece in row)
            if row[0].blocks or not row[0].text:
                lines += [_Line(block, box, float("inf")) for block in row[0].blocks]
                continue
            main = max(row, key=lambda piece: len(piece.text))
            margin = cell.right - main.size / 2 if cell else right_margin(pieces)
            for figure in figures:
                if figure.box.is_beside(box) and box.centre < figure.box.left:
                    margin = min(margin, figure.box.left - _PICTURE_CLEARANCE * main.size)
            is_short = not cell and box.width < _SHORTEST_FULL_LINE * main.size
            room = float("inf") if is_short else (margin - box.right) / main.size
            block = Block(without_spacing(" ".join(cells)), is_bold=main.is_bold, size=main.size)
            lines.append(_Line(block, box, room))
    return lines


def _with_figures(lines: Sequence[_Line], figures: Sequence[Figure]) -> list[_Line]:
    """Put each picture after the last line that starts above its middle, in its column."""
    placed = list(lines)
    for figure in sorted(figures, key=lambda figure: (figure.box.top, figure.box.left)):
        above = [at for at, line in enumerate(placed) if line.box.top <= figure.box.middle]
        over = [at for at in above if placed[at].box.left < figure.box.right]
        block = Block(markdown.picture(figure.caption, figure.address), "picture")
        placed.insert(max(over, default=-1) + 1, _Line(block, figure.box))
    return placed


def _paragraphs(lines: Sequence[_Line], rules: Documents) -> list[Block]:
    """Join lines into paragraphs. A picture beside a paragraph comes after it."""
    blocks: list[Block] = []
    last: _Line | None = None
    last_at = 0
    for line in lines:
        if last and line.block.kind == "text" and _goes_on(last, line, rules):
            begun = blocks[last_at]
            is_bold = begun.is_bold and line.block.is_bold
            text = joined(begun.text, line.block.text)
            blocks[last_at] = replace(begun, text=text, is_bold=is_bold, last_page=line.block.page)
            last = line
            continue
        blocks.append(line.block)
        if line.block.kind == "text":
            last, last_at = line, len(blocks) - 1
        elif line.block.kind == "table":
            last = None
    return blocks


def _goes_on(last: _Line, line: _Line, rules: Documents) -> bool:
    before, after = last.block, line.block
    is_alike = abs(before.size - after.size) <= _SIZE_STEP * before.size
    is_heading = before.is_bold and not after.is_bold and len(before.text) <= rules.longest_heading
    # A word of Latin letters moves to the next line whole.
    first_word = re.match(r"[!-~]*", after.text)
    needed = _MARGIN_SLACK + len(first_word[0] if first_word else "") / 2
    gap = line.box.top - last.box.bottom
    is_below = before.page != after.page or gap < _WIDEST_LINE_GAP * before.size
    # A line that breaks off within a sentence, where the next one ends too, has reached a margin.
    is_flush = abs(last.box.right - line.box.right) < before.size
    is_mid_sentence = "，" in before.text and (is_flush or after.text.endswith("。"))
    has_no_room = last.room < needed or (is_mid_sentence and not opens_block(before.text, rules))
    is_full = has_no_room and is_alike and is_below and not is_heading
    return goes_on(before.text, after.text, rules, is_full=is_full)
