"""A table's records, and how its header names their fields."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from rasa_medqa.errors import MedqaError
from rasa_medqa.text.normalise import squeeze

# Each field's possible headers, the preferred one first. `=name` allows that one alone.
Columns = Mapping[str, Sequence[str]]

# A title and notes may stand above the header.
HEADER_WITHIN_ROWS = 20
_BAR = re.compile(r"(?<!\\)\||[｜丨]")
# What else parts the items of a list, in a cell that has no bar. A wording may hold 、 and ，.
_SEPARATORS = {
    "alternatives": re.compile(r"\n|；|##|(?<!&[lg]t)(?<!&amp)(?<!&nbsp);"),
    # A comma between digits belongs to a chemical's name.
    "aliases": re.compile(r"\n|[；;、]|##|(?<!\d)，|，(?!\d)"),
}
_LINE_BREAK = re.compile("\n")
LIST_FIELDS = tuple(_SEPARATORS)
_YES = ("true", "1", "yes", "是")
_NO = ("false", "0", "no", "否")


class HeaderError(MedqaError):
    """The columns cannot be told from the header."""


@dataclass
class Remarks:
    """What reading a file had to guess, change or leave out. `skipped` has a line for each row."""

    encoding: str = ""
    notes: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Row:
    """One record, and where it stands in its file.

    `links` holds the address of each field whose cell is a hyperlink. `after_comma` holds, for a
    field of a CSV row, the next cell, which a comma without quotes may have cut from it.
    """

    place: str
    values: dict[str, Any]
    fault: str = ""
    other_columns: tuple[str, ...] = ()
    links: Mapping[str, str] = field(default_factory=dict)
    after_comma: Mapping[str, str] = field(default_factory=dict)
    is_ragged: bool = False

    def error(self, cause: str) -> MedqaError:
        """Return an error that names this row."""
        return MedqaError(f"{self.place}: {cause}.")

    def text(self, name: str, *, required: bool = False) -> str:
        """Return a field as trimmed text."""
        if self.fault:
            raise self.error(self.fault)
        text = self._as_text(name, self.values.get(name))
        if required and not text:
            raise self.error(f"'{name}' is empty")
        return text

    def items(self, name: str) -> list[str]:
        """Return a JSON list, or the parts of a cell."""
        parts = self.values.get(name)
        if parts is None and not self.fault:
            return []
        if not isinstance(parts, list):
            parts = split_items(self.text(name), name)
        texts = [self._as_text(name, part) for part in parts]
        return list(dict.fromkeys(filter(None, texts)))

    def flag(self, name: str) -> bool:
        """Return a yes-or-no field."""
        word = self.text(name, required=True).lower()
        if word not in _YES + _NO:
            raise self.error(f"'{name}' is {word!r}, and should be true or false")
        return word in _YES

    def _as_text(self, name: str, value: object) -> str:
        if value is None:
            return ""
        if isinstance(value, (list, dict)):
            raise self.error(f"'{name}' should be text")
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        # JSON can hold half of a surrogate pair, which could not be stored.
        text = str(value).encode("utf-8", "replace").decode()
        return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def split_items(text: str, name: str) -> list[str]:
    """Return the items of a cell of the field `name`."""
    if _BAR.search(text):
        parts = _BAR.sub("\n", text).split("\n")
    else:
        parts = _SEPARATORS.get(name, _LINE_BREAK).split(text)
    return [part.replace("\\|", "|") for part in parts]


def join_items(items: Iterable[str]) -> str:
    """Write a list into one cell, as `Row.items` reads it."""
    text = "|".join(item.replace("|", "\\|") for item in items)
    if not _BAR.search(text) and any(marks.search(text) for marks in _SEPARATORS.values()):
        # The bar says that the other marks are part of the item.
        return text + "|"
    return text


@lru_cache(1024)
def _header_name(cell: str) -> str:
    """Templates add notes to their headers: 问题（必填）."""
    return squeeze(re.sub(r"(?<=\S)\s*[(（].*[)）]", "", cell, flags=re.DOTALL))


def positions_of(header: Sequence[str], columns: Columns) -> dict[str, list[int]]:
    """Return each field's columns. A list may run over several: 相似问1, 相似问2."""
    names = list(map(_header_name, header))
    stems = [name.rstrip("0123456789") for name in names]
    positions = {}
    for name, spellings in columns.items():
        is_chosen = bool(spellings) and spellings[0].startswith("=")
        known = stems if name in LIST_FIELDS else names
        allowed = spellings if is_chosen else (name, *spellings)
        for spelling in map(_header_name, allowed):
            if spelling in known:
                positions[name] = [at for at, found in enumerate(known) if found == spelling]
                break
    return positions


def find_header(
    top: Sequence[Sequence[str]], columns: Columns, required: Collection[str]
) -> int | None:
    """Return the number of the first row that names every required field."""
    for number, cells in enumerate(top):
        if set(required) <= set(positions_of(cells, columns)):
            return number
    return None


def no_header(path: object, columns: Columns, required: Collection[str]) -> HeaderError:
    """Return the error for a table in which `find_header` found none."""
    wanted = []
    for name in required:
        spellings = ", ".join(columns[name]).lstrip("=")
        wanted.append(f"'{name}' (or {spellings or name})")
    return HeaderError(f"{path}: found no header row with the columns {' and '.join(wanted)}.")


def repeated_header(place: str, heading: str) -> MedqaError:
    """Return the error for two columns of one field."""
    return MedqaError(f"{place}: two columns are headed {heading}. Rename one.")


def other_columns(header: Sequence[str], positions: Mapping[str, list[int]]) -> tuple[str, ...]:
    """Return the headings that name no field."""
    used = set().union(*positions.values())
    return tuple(dict.fromkeys(name for at, name in enumerate(header) if name and at not in used))
