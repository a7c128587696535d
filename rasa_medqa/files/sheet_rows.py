"""Turns the sheets of a workbook into records."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from .cells import Cell, Sheet
from .rows import (
    HEADER_WITHIN_ROWS,
    LIST_FIELDS,
    Columns,
    Remarks,
    Row,
    find_header,
    no_header,
    other_columns,
    positions_of,
    repeated_header,
    split_items,
)
from .workbooks import read_sheets


class _Line(NamedTuple):
    """A row's number, counted from 1, and its cells."""

    number: int
    cells: list[Cell]


def workbook_rows(
    path: Path, columns: Columns, required: Sequence[str], remarks: Remarks
) -> Iterator[Row]:
    """Yield the records of every visible sheet that has a header."""
    tables = []
    for sheet in read_sheets(path):
        if not any(map(_has_content, sheet.rows)):
            continue
        top = [_texts(cells) for cells in sheet.rows[:HEADER_WITHIN_ROWS]]
        at = find_header(top, columns, required)
        if sheet.is_hidden:
            remarks.notes.append(f"{path}: the sheet {sheet.name} is hidden, and is skipped.")
        elif at is None:
            remarks.notes.append(f"{path}: the sheet {sheet.name} has no header, and is skipped.")
        else:
            tables.append(_Table(f"{path}, sheet {sheet.name}", sheet, at, columns, remarks))
    if not tables:
        raise no_header(path, columns, required)
    for table in tables:
        yield from table.rows(required)


def _texts(cells: Sequence[Cell]) -> list[str]:
    return [cell.text for cell in cells]


def _has_content(cells: Sequence[Cell]) -> bool:
    return any(cell.text.strip() or cell.fault or cell.note for cell in cells)


class _Table:
    """The part of a sheet from its header down."""

    def __init__(
        self, place: str, sheet: Sheet, header_at: int, columns: Columns, remarks: Remarks
    ) -> None:
        self._place = place
        self._sheet = sheet
        self._remarks = remarks
        self._header_at = header_at
        self._header = sheet.rows[header_at]
        self._positions = positions_of(_texts(self._header), columns)
        self._others = other_columns(_texts(self._header), self._positions)
        for name, found in self._positions.items():
            heading = self._header[found[0]].text
            if name not in LIST_FIELDS and len({self._header[at] for at in found}) > 1:
                raise repeated_header(place, heading)
            if sheet.hidden_columns.intersection(found):
                remarks.notes.append(f"{place}: the column {heading} is hidden, and is read too.")

    def rows(self, required: Collection[str]) -> Iterator[Row]:
        """Yield a record for each row, or for all the rows of a merged question."""
        keys = [self._positions[name][0] for name in required]
        group: list[_Line] = []
        for line in self._lines(keys):
            # A merged cell is one object in every row that it spans.
            if group and keys and line.cells[keys[0]] is group[0].cells[keys[0]]:
                reason = f"is joined to row {group[0].number}, with which it is merged"
                self._skip(line.number, reason)
                group.append(line)
                continue
            if group:
                yield self._record(group, required)
            group = [line]
        if group:
            yield self._record(group, required)

    def _lines(self, keys: Sequence[int]) -> Iterator[_Line]:
        """Yield the rows that hold data. `keys` are the columns of the required fields."""
        for at in range(self._header_at + 1, len(self._sheet.rows)):
            cells = self._sheet.rows[at]
            is_header = any(cells[key] is self._header[key] for key in keys)
            if is_header or _texts(cells) == _texts(self._header) or not _has_content(cells):
                continue
            if at in self._sheet.hidden_rows:
                self._skip(at + 1, "is hidden")
            elif keys and cells[keys[0]].is_struck:
                self._skip(at + 1, "is struck out")
            elif len(keys) > 1 and cells[keys[0]] is cells[keys[1]]:
                self._skip(at + 1, f"is a heading across the columns: {cells[keys[0]].text}")
            else:
                yield _Line(at + 1, cells)

    def _skip(self, number: int, reason: str) -> None:
        self._remarks.skipped.append(f"{self._place}, row {number}: {reason}.")

    def _record(self, group: Sequence[_Line], required: Collection[str]) -> Row:
        place = f"{self._place}, row {group[0].number}"
        values: dict[str, str | list[str]] = {}
        links = {}
        fault = ""
        for name, found in self._positions.items():
            cells: list[Cell] = []
            for line in group:
                cells += [line.cells[at] for at in found if line.cells[at] not in cells]
            texts = list(dict.fromkeys(cell.text for cell in cells if cell.text.strip()))
            if name in LIST_FIELDS:
                items = []
                for text in texts:
                    items += split_items(text, name)
                values[name] = items
            else:
                # The rows of a merged question may each have an id or a date of their own.
                values[name] = "\n".join(texts if name in required else texts[:1])
            for cell in cells:
                if cell.link:
                    links[name] = cell.link
                if cell.fault:
                    fault = f"'{name}' {cell.fault}"
        for line in group:
            notes = dict.fromkeys(cell.note for cell in line.cells if cell.note)
            self._remarks.notes += [f"{place}: {note}." for note in notes]
        return Row(place, values, fault, self._others, links)
