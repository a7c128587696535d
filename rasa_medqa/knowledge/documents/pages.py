"""What lies on a page of a PDF. Lengths are in points, from the top left corner."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .blocks import Block

if TYPE_CHECKING:
    from PIL import Image

# Reads a picture's lines of print, each with its left, top, right and bottom in pixels.
ReadPrint = Callable[["Image.Image"], list[tuple[str, tuple[float, float, float, float]]]]
# Shorter text, such as a bullet or a number, joins a line of any size.
_SHORTEST_OWN_LINE = 4


@dataclass(frozen=True)
class Box:
    """A rectangle."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, boxes: Iterable[Box]) -> Box:
        """Return the smallest box that holds all of these."""
        edges = [(box.left, box.top, box.right, box.bottom) for box in boxes]
        lefts, tops, rights, bottoms = zip(*edges, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        """From left to right."""
        return self.right - self.left

    @property
    def height(self) -> float:
        """From top to bottom."""
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        """Halfway down."""
        return (self.top + self.bottom) / 2

    @property
    def centre(self) -> float:
        """Halfway across."""
        return (self.left + self.right) / 2

    def holds(self, other: Box) -> bool:
        """Tell whether another box has its centre within this one."""
        return self.left <= other.centre <= self.right and self.is_beside(other)

    def is_beside(self, other: Box) -> bool:
        """Tell whether another box has its middle at a height that this one spans."""
        return self.top <= other.middle <= self.bottom

    def overlaps(self, other: Box) -> bool:
        """Tell whether two boxes share any area."""
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom


@dataclass(frozen=True)
class Piece:
    """Text in one line without a wide gap, or else the finished `blocks` of a table."""

    text: str
    box: Box
    size: float
    is_bold: bool = False
    blocks: tuple[Block, ...] = ()


@dataclass
class Figure:
    """A picture, with its address in the document."""

    address: str
    box: Box
    caption: str = ""


@dataclass
class Page:
    """Each of `tables` is a list of rows with the box of each cell; merged cells share one."""

    number: int
    height: float
    pieces: list[Piece] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    tables: list[list[list[Box]]] = field(default_factory=list)


def rows_of(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Group pieces into lines, from the top and from the left. A table is a line by itself."""
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=_height_on_page):
        first = rows[-1][0] if rows else None
        if first and not first.blocks and not piece.blocks and _is_level(first, piece):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.box.left) for row in rows]


def _height_on_page(piece: Piece) -> float:
    return piece.box.top if piece.blocks else piece.box.middle


def _is_level(first: Piece, second: Piece) -> bool:
    smaller, larger = sorted((first.size, second.size))
    # The small print beside a large title is a line of its own.
    is_alike = larger < 2 * smaller or min(len(first.text), len(second.text)) < _SHORTEST_OWN_LINE
    return is_alike and abs(first.box.middle - second.box.middle) < larger / 2
