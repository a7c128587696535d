"""The one reader of tables: CSV, TSV, Excel and JSON, with headers in either language."""

from __future__ import annotations

import csv
import json
import logging
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from rasa_medqa.errors import MedqaError

from . import workbooks
from .encoding import guess_encoding, read_lines
from .rows import (
    HEADER_WITHIN_ROWS,
    LIST_FIELDS,
    Columns,
    HeaderError,
    Remarks,
    Row,
    find_header,
    join_items,
    no_header,
    other_columns,
    positions_of,
    repeated_header,
)
from .sheet_rows import workbook_rows

__all__ = ["HeaderError", "Row", "is_json_lines", "join_items", "read_table", "write_csv"]

_DELIMITERS = ",\t;，|"
_LONGEST_CELL = 1 << 24
# What Excel would run as a formula.
_GUARDED = re.compile(r"'*[=+\-@]")
# A table that was copied from a chat or a wiki may come with Markdown's fence around it.
_CODE_FENCE = re.compile(r"\s*```\w*\s*")
_TOO_MANY_CELLS = "more cells than the header has; put quotes around text with commas"
logger = logging.getLogger(__name__)


def is_json_lines(path: Path) -> bool:
    """Tell by its name whether a file holds JSON Lines."""
    return path.name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson", ".json"))


def read_table(
    path: Path,
    columns: Columns,
    required: Collection[str],
    encoding: str | None = None,
    remarks: Remarks | None = None,
) -> Iterator[Row]:
    """Yield the rows under the first header that names every required field.

    What was guessed or left out goes into `remarks`, or else into the log.
    """
    noted = remarks or Remarks()
    if path.suffix.lower() in workbooks.SUFFIXES:
        yield from workbook_rows(path, columns, list(required), noted)
    else:
        noted.encoding = encoding or guess_encoding(path)
        if is_json_lines(path):
            yield from _json_rows(path, columns, noted.encoding)
        else:
            yield from _delimited_rows(path, columns, required, noted.encoding)
    if remarks is None:
        for line in noted.notes + noted.skipped:
            logger.warning("%s", line)


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Write a table that Excel opens as it is, and in which no cell runs as a formula."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        for row in rows:
            writer.writerow("'" + cell if _GUARDED.match(cell) else cell for cell in row)


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _GUARDED.match(cell) else cell


def _values(cells: Sequence[Any], positions: Mapping[str, list[int]]) -> dict[str, Any]:
    values = {}
    for field, columns in positions.items():
        found = [cells[at] for at in columns if at < len(cells)]
        if field in LIST_FIELDS and len(found) > 1:
            values[field] = "\n".join(str(cell or "") for cell in found)
        elif found:
            values[field] = found[0]
    return values


def _json_items(content: object) -> list[object]:
    """Return the records of a list, or of the lists in an object, or the object itself."""
    items: list[object] = []
    values = content.values() if isinstance(content, dict) else [content]
    for value in values:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            items += value
    return items or [content]


def _opens_with_list(path: Path, encoding: str) -> bool:
    lines = filter(None, map(str.strip, read_lines(path, encoding)))
    return next(lines, "").startswith("[")


def _json_records(path: Path, encoding: str) -> Iterator[tuple[str, object]]:
    """Whatever its name, a file may hold one JSON list, or JSON Lines."""
    is_named_json = path.name.lower().removesuffix(".gz").endswith(".json")
    if is_named_json or _opens_with_list(path, encoding):
        try:
            content = json.loads("".join(read_lines(path, encoding)))
        except (ValueError, RecursionError) as error:
            if is_named_json and getattr(error, "msg", "") != "Extra data":
                raise MedqaError(f"{path}: not valid JSON ({error}).") from None
        else:
            for number, item in enumerate(_json_items(content), 1):
                yield f"item {number}", item
            return
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.strip() and not _CODE_FENCE.fullmatch(line):
            try:
                yield f"line {number}", json.loads(line)
            except (ValueError, RecursionError):
                yield f"line {number}", None


def _json_rows(path: Path, columns: Columns, encoding: str) -> Iterator[Row]:
    # A record's keys are its header, and most records have the same.
    @lru_cache(64)
    def positions(keys: tuple[str, ...]) -> dict[str, list[int]]:
        return positions_of(keys, columns)

    for place, record in _json_records(path, encoding):
        if isinstance(record, dict):
            values = _values(list(record.values()), positions(tuple(record)))
            yield Row(f"{path}, {place}", values)
        else:
            yield Row(f"{path}, {place}", {}, "not a JSON object")


def _delimited_rows(
    path: Path, columns: Columns, required: Collection[str], encoding: str
) -> Iterator[Row]:
    csv.field_size_limit(_LONGEST_CELL)
    lines = read_lines(path, encoding)
    top = list(islice(lines, HEADER_WITHIN_ROWS))
    # For each delimiter that shows a header: the number of known columns, and the header's row.
    fits = {}
    for delimiter in _DELIMITERS:
        grid = list(csv.reader(top, delimiter=delimiter, skipinitialspace=True))
        if (at := find_header(grid, columns, required)) is not None:
            fits[delimiter] = len(positions_of(grid[at], columns)), at
    if not fits:
        raise no_header(path, columns, required)
    delimiter = max(fits, key=lambda tried: fits[tried][0])
    _, header_at = fits[delimiter]
    reader = csv.reader(chain(top, lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    place = f"{path}, row {header_at + 1}"
    try:
        for row in _records(path, reader, header_at, columns, delimiter):
            place = row.place
            yield row
    except csv.Error:
        # Past a stray quote the rows run together, so nothing after it can be trusted.
        raise MedqaError(f"{place}: the row after this one has an unmatched quote.") from None


def _records(
    path: Path, grid: Iterator[list[str]], header_at: int, columns: Columns, delimiter: str
) -> Iterator[Row]:
    header = next(islice(grid, header_at, None))
    positions = positions_of(header, columns)
    for field, found in positions.items():
        if len(found) > 1 and field not in LIST_FIELDS:
            raise repeated_header(str(path), header[found[0]])
    others = other_columns(header, positions)
    next_columns = {field: [found[-1] + 1] for field, found in positions.items()}
    # Nobody types a tab or a bar within a sentence.
    if delimiter in "\t|":
        next_columns = {}
    header_number = header_at + 1
    for number, cells in enumerate(grid, header_number + 1):
        text = "".join(cells).strip()
        if cells == header or not text or _CODE_FENCE.fullmatch(text):
            continue
        has_extra_cells = any(map(str.strip, cells[len(header) :]))
        yield Row(
            f"{path}, row {number}",
            _values(list(map(_unguard, cells)), positions),
            fault=_TOO_MANY_CELLS if has_extra_cells else "",
            other_columns=others,
            after_comma=_values(cells, next_columns),
            is_ragged=len(cells) != len(header),
        )
