"""A spreadsheet's cells and sheets, as a person sees them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from rasa_medqa.text.scripts import lowered, raised

from .number_formats import UnknownFormatError, shown_number

# Excel stores 15 digits, so a longer number, such as an identity card's, has lost its last ones.
_FIRST_INEXACT_NUMBER = 1e15


@dataclass(frozen=True, eq=False, slots=True)
class Cell:
    """One cell. A merged cell is the same object in every place that it spans.

    A `note` says how the text differs from what is stored; a `fault` says why there is no text.
    """

    text: str = ""
    link: str = ""
    note: str = ""
    fault: str = ""
    is_struck: bool = False


@dataclass(frozen=True)
class Run:
    """A stretch of a cell's text in one font. `position` may be superscript or subscript."""

    text: str
    is_struck: bool = False
    position: str | None = None


@dataclass
class Sheet:
    """A grid of cells. Rows and columns count from 0."""

    name: str
    rows: list[list[Cell]]
    is_hidden: bool = False
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)

    def merge(self, rows: range, columns: range) -> None:
        """Let the top left cell of a range hold for all of it."""
        spanned = self.rows[rows.start : rows.stop]
        if not spanned or columns.start >= len(spanned[0]):
            return
        cell = spanned[0][columns.start]
        for row in spanned:
            for column in range(columns.start, min(columns.stop, len(row))):
                row[column] = cell


def text_cell(runs: Iterable[Run]) -> Cell:
    """Return the cell that runs of text make, without those that are struck out."""
    kept = ""
    struck = ""
    for run in runs:
        if run.is_struck:
            struck += run.text
        elif run.position == "superscript":
            kept += raised(run.text)
        elif run.position == "subscript":
            kept += lowered(run.text)
        else:
            kept += run.text
    if not struck.strip():
        return Cell(kept)
    note = f"the struck-out text “{struck.strip()}” is left out"
    return Cell(kept, note=note, is_struck=not kept.strip())


def number_cell(value: float, code: str, epoch: datetime, *, is_struck: bool) -> Cell:
    """Return the cell that a number shows in its format."""
    if abs(value) >= _FIRST_INEXACT_NUMBER:
        return Cell(fault="is a number of more than 15 digits, which Excel rounds; type it as text")
    try:
        return text_cell([Run(shown_number(value, code, epoch), is_struck)])
    except UnknownFormatError:
        return Cell(fault=f"has the format {code}, which cannot be read; type it as text")
