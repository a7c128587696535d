"""The simple Markdown that an answer may hold: bold, lists, tables, links and pictures.

All else is plain text, so 5mg*10支*2盒 and 138****5678 stay as they are. That, and bold that ends
in Chinese punctuation, is why this is not CommonMark. `server/web/markdown.js` reads the same.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import quote

BOLD = re.compile(r"(?<![*0-9A-Za-z])\*\*(?![\s*])(.+?)(?<![\s*])\*\*(?!\*)")
LINK = re.compile(r"\[([^\[\]\n]*)\]\(((?:https?://|tel:|mailto:)(?:[^\s()]|\([^\s()]*\))+)\)")
PICTURE = re.compile(r"!\[([^\[\]\n]*)\]\(((?:[^\n()]|\([^\n()]*\))+)\)")
WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_TABLE = re.compile(r"^(\|.*\|) *\n\|[ :|]*-[ :|-]*\| *((?:\n\|.*\| *$)*)", re.MULTILINE)
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_UNSAFE_IN_ADDRESS = re.compile(r"[\s()]")


def link(label: str, address: str) -> str:
    """Write a link. One that a patient could not follow is only its label."""
    address = _UNSAFE_IN_ADDRESS.sub(lambda found: quote(found[0]), address.strip())
    written = f"[{_label(label) or address}]({address})"
    if label.strip() == address or not LINK.fullmatch(written):
        return label
    return written


def picture(label: str, address: str) -> str:
    """Write a picture."""
    address = _UNSAFE_IN_ADDRESS.sub(lambda found: quote(found[0]), address.strip())
    return f"![{_label(label)}]({address})"


def _label(text: str) -> str:
    return " ".join(text.replace("[", "(").replace("]", ")").split())


def table(rows: Sequence[Sequence[str]]) -> str:
    """Write a table whose first row is its header."""
    width = max(map(len, rows))
    lines = []
    for row in rows:
        cells = [" ".join(cell.split()).replace("|", "\\|") for cell in row]
        cells += [""] * (width - len(cells))
        lines.append(f"| {' | '.join(cells)} |")
    lines.insert(1, "|---" * width + "|")
    return "\n".join(lines)


def without_bold(text: str) -> str:
    """Return a text without its marks for bold."""
    return BOLD.sub(r"\1", text)


def words_of(text: str) -> str:
    """Return what a person reads, without any address: the text to search and to encode."""
    if not any(mark in text for mark in "*[|"):
        return text.strip()
    text = LINK.sub(r"\1", PICTURE.sub(r"\1", without_bold(text)))
    return _TABLE.sub(_table_in_lines, text).strip()


def plain_text(text: str, site: str, unnamed: str) -> str:
    """Return an answer for an app that shows no markup.

    `site` serves the stored pictures, if any does. `unnamed` is the word for one without a label.
    """

    def with_address(found: re.Match[str]) -> str:
        label, address = found.groups()
        if found.re is PICTURE and not WEB_ADDRESS.match(address):
            label = label or unnamed
            if not site:
                return f"[{label}]"
            address = f"{site.rstrip('/')}/{address}"
        address = address.removeprefix("tel:").removeprefix("mailto:")
        # The spaces tell an app where the address ends.
        return f" {address} " if label in ("", address) else f"{label} {address} "

    plain = LINK.sub(with_address, PICTURE.sub(with_address, without_bold(text)))
    plain = _TABLE.sub(_table_in_lines, plain)
    if plain == text:
        return text
    return "\n".join(filter(None, map(str.strip, plain.splitlines())))


def _cells(line: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in _CELL_EDGE.split(line.strip())[1:-1]]


def _table_in_lines(found: re.Match[str]) -> str:
    """Put each value beside its header, since columns do not line up on a phone."""
    header = _cells(found[1])
    lines = []
    for line in found[2].strip().splitlines():
        cells = _cells(line)
        names = header + [""] * (len(cells) - len(header))
        parts = []
        for name, cell in zip(names, cells, strict=False):
            if cell:
                parts.append(f"{name}: {cell}" if name else cell)
        lines.append(" | ".join(parts))
    return "\n".join(lines) or " | ".join(header)
