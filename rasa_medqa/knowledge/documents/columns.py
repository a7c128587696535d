"""Finds the order in which a page of several columns is read."""

from __future__ import annotations

from collections.abc import Sequence

from .pages import Box, Piece, rows_of

# Prose has long lines. The columns of a table have not, and must be read across.
_FEWEST_FULL_LINES = 3
# The width of a long line, in characters.
_NARROWEST_COLUMN = 9
# The share of a column's text that its long lines must hold.
_PROSE_SHARE = 0.4
# How far, in characters, a line may reach into the gap between two columns.
_OVERHANG = 0.4


def columns_of(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """Return the parts of a page in reading order. Each is read from top to bottom."""
    starts = {
        round(piece.box.left - _OVERHANG * piece.size)
        for piece in pieces
        if piece.box.width >= _NARROWEST_COLUMN * piece.size
    }
    # The gap that the fewest lines cross is the likeliest gutter.
    for gutter in sorted(starts, key=lambda at: (len(_crossing(pieces, at)), at)):
        parts = _parted_at(pieces, gutter)
        if len(parts) > 1:
            return [column for part in parts for column in columns_of(part)]
    return [list(pieces)] if pieces else []


def _crossing(pieces: Sequence[Piece], gutter: float) -> list[Piece]:
    return [piece for piece in pieces if piece.box.left < gutter < piece.box.right]


def _parted_at(pieces: Sequence[Piece], gutter: float) -> list[list[Piece]]:
    """Part each band of the page that has prose on both sides. A line across ends a band."""
    bands: list[list[Piece]] = [[]]
    for row in rows_of(pieces):
        if _crossing(row, gutter):
            bands += [row, []]
        else:
            bands[-1] += row
    parts: list[list[Piece]] = [[]]
    for band in bands:
        left = [piece for piece in band if piece.box.left < gutter]
        right = [piece for piece in band if piece.box.left >= gutter]
        if _is_prose(left) and _is_prose(right):
            parts += [left, right, []]
        else:
            parts[-1] += band
    return list(filter(None, parts))


def _is_prose(pieces: Sequence[Piece]) -> bool:
    """Tell whether pieces are a column of prose, or several."""
    wide = [piece for piece in pieces if piece.box.width >= _NARROWEST_COLUMN * piece.size]
    if len(wide) < _FEWEST_FULL_LINES:
        return False
    in_wide = sum(len(piece.text) for piece in wide)
    text = " ".join(piece.text for piece in pieces)
    has_sentences = any(mark in text for mark in ("。", ". ", "，"))
    return has_sentences and in_wide >= _PROSE_SHARE * len(text)


def right_margin(pieces: Sequence[Piece]) -> float:
    """Return where the lines of a column end."""
    return Box.around(piece.box for piece in pieces).right
