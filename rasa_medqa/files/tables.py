"""The one reader of tables: CSV, TSV, Excel and JSON Lines, with headers in either language."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from rasa_medqa.errors import MedqaError
from rasa_medqa.text.normalise import squeeze

from .encoding import read_lines

# Each field's possible headers, the preferred one first.
Columns = Mapping[str, Sequence[str]]

_HEADER_WITHIN = 20
_LONGEST_CELL = 1 << 24
_LIST_SEPARATOR = re.compile(r"(?<!\\)\||[｜\n]")
_GUARDED = re.compile(r"'*[=+\-@]")


@dataclass(frozen=True)
class Row:
    """One record, and where it stands in its file."""

    place: str
    values: dict[str, Any]
    fault: str = ""
    other_columns: tuple[str, ...] = ()

    def error(self, cause: str) -> MedqaError:
        """Return an error that names this row."""
        return MedqaError(f"{self.place}: {cause}.")

    def text(self, field: str, *, required: bool = False) -> str:
        """Return a field as trimmed text."""
        if self.fault:
            raise self.error(self.fault)
        text = self._as_text(field, self.values.get(field))
        if required and not text:
            raise self.error(f"'{field}' is empty")
        return text

    def items(self, field: str) -> list[str]:
        """Return a JSON list, or the parts of a cell between `|` or line breaks."""
        value = self.values.get(field)
        if not isinstance(value, list):
            value = [part.replace("\\|", "|") for part in _LIST_SEPARATOR.split(self.text(field))]
        return list(dict.fromkeys(filter(None, (self._as_text(field, part) for part in value))))

    def flag(self, field: str) -> bool:
        """Return a yes-or-no field."""
        word = self.text(field, required=True).lower()
        if word not in ("true", "1", "yes", "是", "false", "0", "no", "否"):
            raise self.error(f"'{field}' is {word!r}, and should be true or false")
        return word in ("true", "1", "yes", "是")

    def _as_text(self, field: str, value: object) -> str:
        if isinstance(value, list | dict):
            raise self.error(f"'{field}' should be text")
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        text = "" if value is None else str(value).encode("utf-8", "replace").decode()
        return re.sub(r"\r\n?", "\n", text).strip()


def is_json_lines(path: Path) -> bool:
    """Tell by its name whether a file holds JSON Lines."""
    return path.name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson", ".json"))


def read_table(
    path: Path, columns: Columns, required: Collection[str], encoding: str | None = None
) -> Iterator[Row]:
    """Yield the rows under the first header that names every required field."""
    if is_json_lines(path):
        return _json_rows(path, columns, encoding)
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods"):
        return _workbook_rows(path, columns, required)
    return _delimited_rows(path, columns, required, encoding)


def join_items(items: Iterable[str]) -> str:
    """Write a list into one cell, as `Row.items` reads it."""
    return "|".join(item.replace("|", "\\|") for item in items)


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Write a table that Excel opens as it is, and in which no cell runs as a formula."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(["'" + c if _GUARDED.match(c) else c for c in row] for row in rows)


def _unguard(cell: object) -> object:
    guarded = isinstance(cell, str) and cell.startswith("'") and _GUARDED.match(cell)
    return str(cell)[1:] if guarded else cell


def _positions(header: Sequence[object], columns: Columns) -> dict[str, int]:
    names = [squeeze(str(cell)) for cell in header]
    return {
        field: names.index(present[0])
        for field, spellings in columns.items()
        if (present := [name for name in map(squeeze, (field, *spellings)) if name in names])
    }


def _no_header(path: Path, columns: Columns, required: Collection[str]) -> MedqaError:
    wanted = " and ".join(f"'{f}' (or {', '.join(columns[f]) or f})" for f in required)
    return MedqaError(f"{path}: found no header row with the columns {wanted}.")


def _json_rows(path: Path, columns: Columns, encoding: str | None) -> Iterator[Row]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if isinstance(record, dict):
            values = list(record.values())
            yield Row(place, {f: values[i] for f, i in _positions(list(record), columns).items()})
        else:
            yield Row(place, {}, "not a JSON object; JSON Lines holds one object a line")


def _find_header(
    top: Sequence[Sequence[object]], columns: Columns, required: Collection[str]
) -> int | None:
    fitting = (n for n, cells in enumerate(top) if set(required) <= set(_positions(cells, columns)))
    return next(fitting, None)


def _records(
    place: str, grid: Iterator[Sequence[object]], at: int, columns: Columns
) -> Iterator[Row]:
    header = next(islice(grid, at, None))
    positions = _positions(header, columns)
    others = tuple(
        str(name) for i, name in enumerate(header) if name and i not in positions.values()
    )
    for number, cells in enumerate(grid, at + 2):
        if cells == header or not any(str(cell).strip() for cell in cells):
            continue
        spills = any(str(cell).strip() for cell in cells[len(header) :])
        yield Row(
            f"{place}, row {number}",
            {field: _unguard(cells[i]) for field, i in positions.items() if i < len(cells)},
            "more cells than the header has; put quotes around text with commas" if spills else "",
            others,
        )


def _delimited_rows(
    path: Path, columns: Columns, required: Collection[str], encoding: str | None
) -> Iterator[Row]:
    csv.field_size_limit(_LONGEST_CELL)
    lines = read_lines(path, encoding)
    top = list(islice(lines, _HEADER_WITHIN))
    fits = []
    for delimiter in ",\t;，|":
        grid = list(csv.reader(top, delimiter=delimiter, skipinitialspace=True))
        if (at := _find_header(grid, columns, required)) is not None:
            fits.append((len(_positions(grid[at], columns)), delimiter, at))
    if not fits:
        raise _no_header(path, columns, required)
    _, delimiter, at = max(fits, key=lambda fit: fit[0])
    reader = csv.reader(chain(top, lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    place = f"{path}, row {at + 1}"
    try:
        for row in _records(str(path), reader, at, columns):
            place = row.place
            yield row
    except csv.Error:
        # Past a stray quote the rows run together, so nothing after it can be trusted.
        raise MedqaError(f"{place}: the row after this one has an unmatched quote.") from None


def _workbook_rows(path: Path, columns: Columns, required: Collection[str]) -> Iterator[Row]:
    try:
        book = CalamineWorkbook.from_path(path)
        sheets = {
            name: book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except (CalamineError, OSError) as error:
        raise MedqaError(f"{path}: cannot be opened as a spreadsheet ({error}).") from None
    headers = {
        name: at
        for name, grid in sheets.items()
        if (at := _find_header(grid[:_HEADER_WITHIN], columns, required)) is not None
    }
    if not headers:
        raise _no_header(path, columns, required)
    for name, at in headers.items():
        yield from _records(f"{path}, sheet {name}", iter(sheets[name]), at, columns)
