"""Joins the lines that a page's edge or an editor broke, and reads plain text."""

from __future__ import annotations

import re
import unicodedata

from rasa_medqa.text import markdown
from rasa_medqa.text.language import Documents
from rasa_medqa.text.normalise import normalise

from .blocks import BULLET, Block, Document, language_of, paragraph, series_of

_ENDS_PARAGRAPH = re.compile(r"[。！？!?：:．；][”」）)]?$|[a-z]\.$")
_MUST_GO_ON = re.compile(r"[，、,（(「“~～]$")
_CANNOT_START = re.compile(r"[，、。,；：）)」”？！%％]")
_OPENS_BLOCK = re.compile(r"[【※①-⑳]|\[[^\x00-\x7f]{2,12}\]")
_HAN = r"[\u3000-\u303f\u3400-\u9fff\uff00-\uffef]"
# An editor that wraps lines does so at 60 columns or more, so a full line has about this many.
_NARROWEST_WRAP = 50
# A line with this share of the widest one's width is full.
_FULL_LINE_SHARE = 0.85
_FEWEST_WRAPPED_LINES = 2


def opens_block(line: str, rules: Documents) -> bool:
    """Tell whether a line starts with a number, a bullet or the like."""
    folded = normalise(line)
    marks = (rules.question_mark, rules.answer_mark)
    return bool(
        BULLET.match(line)
        or _OPENS_BLOCK.match(line)
        or series_of(folded, rules)[0]
        or any(mark.match(folded) for mark in marks)
    )


def goes_on(line: str, following: str, rules: Documents, *, is_full: bool) -> bool:
    """Tell whether a paragraph goes on in the following line. A full line reaches the margin."""
    if _CANNOT_START.match(following):
        return True
    # A range that is broken after its dash goes on with what looks like an item's number.
    if re.search(r"\d ?[~～-]$", line) and following[0].isdecimal():
        return True
    if opens_block(following, rules) or _ENDS_PARAGRAPH.search(line):
        return False
    return is_full or bool(_MUST_GO_ON.search(line))


def joined(line: str, following: str) -> str:
    """Join two lines, with a space where the script has them."""
    if re.search(rf"{_HAN}$|\S[-~/]$", line) or re.match(_HAN, following):
        return line + following
    return f"{line} {following}"


def without_spacing(text: str) -> str:
    """Remove the spaces with which a short Chinese word is spread out: 禁 忌."""
    return re.sub(rf"(?<!{_HAN}{_HAN})(?<={_HAN}) +(?={_HAN}(?!{_HAN}))", "", text)


def columns_in(line: str) -> int:
    """Return a line's width, in which a Chinese character counts twice."""
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in line)


def read_text(text: str) -> Document:
    """Read a text file. Lines with tabs between their cells are a table."""
    rules = language_of(text).documents
    lines = [line.strip() for line in text.splitlines()]
    widest = max(map(columns_in, lines), default=0)
    full = {
        at
        for at, line in enumerate(lines)
        if columns_in(line) >= max(_NARROWEST_WRAP, _FULL_LINE_SHARE * widest)
    }
    if len(full) < _FEWEST_WRAPPED_LINES:
        full = set()
    paragraphs: list[str] = []
    for at, line in enumerate(lines):
        before = lines[at - 1] if at else ""
        is_prose = line and before and "\t" not in line + before
        if is_prose and goes_on(before, line, rules, is_full=at - 1 in full):
            paragraphs[-1] = joined(paragraphs[-1], line)
        elif any(map(str.isalnum, line)):
            paragraphs.append(line)
        else:
            lines[at] = ""
    return Document(_with_tables(paragraphs, rules))


def _with_tables(paragraphs: list[str], rules: Documents) -> list[Block]:
    groups: list[list[list[str]]] = []
    for line in paragraphs:
        cells = [line.replace("\t", " ")] if opens_block(line, rules) else line.split("\t")
        if groups and len(cells) > 1 and len(cells) == len(groups[-1][0]):
            groups[-1].append(cells)
        else:
            groups.append([cells])
    return [
        Block(markdown.table(rows), "table") if len(rows) > 1 else paragraph(" ".join(rows[0]))
        for rows in groups
    ]
