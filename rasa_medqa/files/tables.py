"""The one reader of tables: CSV, TSV, Excel and JSON, with headers in either language."""

from __future__ import annotations

import csv
import json
import logging
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from rasa_medqa.errors import MedqaError
from rasa_medqa.text.normalise import squeeze

from .encoding import read_lines

# Each field's possible headers, the preferred one first. `=name` allows that one alone.
Columns = Mapping[str, Sequence[str]]

_HEADER_WITHIN = 20
_LISTS = ("alternatives", "aliases")
_LONGEST_CELL = 1 << 24
_LIST_SEPARATOR = re.compile(r"(?<!\\)\||[｜\n]")
_GUARDED = re.compile(r"'*[=+\-@]")
logger = logging.getLogger(__name__)


class HeaderError(MedqaError):
    """The columns cannot be told from the header."""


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


@lru_cache(1024)
def _header_name(cell: str) -> str:
    """Templates add notes to their headers: 问题（必填）."""
    return squeeze(re.sub(r"(?<=\S)\s*[(（].*[)）]", "", cell))


def _positions(header: Sequence[object], columns: Columns) -> dict[str, list[int]]:
    """Return each field's columns. A list may run over several: 相似问1, 相似问2."""
    names = [_header_name(str(cell)) for cell in header]
    stems = [name.rstrip("0123456789") for name in names]
    positions = {}
    for field, spellings in columns.items():
        chosen = spellings and spellings[0].startswith("=")
        known = stems if field in _LISTS else names
        for spelling in map(_header_name, spellings if chosen else (field, *spellings)):
            if spelling in known:
                positions[field] = [i for i, name in enumerate(known) if name == spelling]
                break
    return positions


def _values(cells: Sequence[Any], positions: Mapping[str, list[int]]) -> dict[str, Any]:
    values = {}
    for field, at in positions.items():
        if found := [cells[i] for i in at if i < len(cells)]:
            several = field in _LISTS and len(found) > 1
            values[field] = "\n".join(str(cell or "") for cell in found) if several else found[0]
    return values


def _no_header(path: Path, columns: Columns, required: Collection[str]) -> MedqaError:
    wanted = " and ".join(f"'{f}' (or {', '.join(columns[f]).lstrip('=') or f})" for f in required)
    return HeaderError(f"{path}: found no header row with the columns {wanted}.")


def _json_records(path: Path, encoding: str | None) -> Iterator[tuple[str, object]]:
    """A .json file may be a list, an object around one list, or JSON Lines after all."""
    if path.name.lower().removesuffix(".gz").endswith(".json"):
        text = "".join(read_lines(path, encoding))
        try:
            content = json.loads(text)
        except (ValueError, RecursionError) as error:
            if getattr(error, "msg", "") != "Extra data":
                raise MedqaError(f"{path}: not valid JSON ({error}).") from None
        else:
            inside = content.values() if isinstance(content, dict) else [content]
            lists = [
                v for v in inside if isinstance(v, list) and all(isinstance(r, dict) for r in v[:1])
            ]
            items = [item for found in lists for item in found] if any(lists) else [content]
            yield from ((f"item {number}", item) for number, item in enumerate(items, 1))
            return
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.strip():
            try:
                yield f"line {number}", json.loads(line)
            except (ValueError, RecursionError):
                yield f"line {number}", None


def _json_rows(path: Path, columns: Columns, encoding: str | None) -> Iterator[Row]:
    positions = lru_cache(64)(lambda keys: _positions(keys, columns))
    for place, record in _json_records(path, encoding):
        if isinstance(record, dict):
            yield Row(f"{path}, {place}", _values(list(record.values()), positions(tuple(record))))
        else:
            yield Row(f"{path}, {place}", {}, "not a JSON object")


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
    for field, found in positions.items():
        if len(found) > 1 and field not in _LISTS:
            raise MedqaError(f"{place}: two columns are headed {header[found[0]]}. Rename one.")
    used = set(chain.from_iterable(positions.values()))
    others = tuple(str(name) for i, name in enumerate(header) if name and i not in used)
    for number, cells in enumerate(grid, at + 2):
        if cells == header or not any(str(cell).strip() for cell in cells):
            continue
        spills = any(str(cell).strip() for cell in cells[len(header) :])
        yield Row(
            f"{place}, row {number}",
            _values(list(map(_unguard, cells)), positions),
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
    for name in sheets:
        if name not in headers and sheets[name]:
            logger.warning("%s: the sheet %s has no such header row, and is left out.", path, name)
    for name, at in headers.items():
        yield from _records(f"{path}, sheet {name}", iter(sheets[name]), at, columns)
