"""What every format of document is read into: a list of paragraphs, tables and pictures."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from rasa_medqa.text import markdown
from rasa_medqa.text.en import ENGLISH
from rasa_medqa.text.language import Documents, Language
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.zh import CHINESE

# Fonts such as Wingdings keep their bullets in the private use area.
BULLET = re.compile(r"[•●○◆◇■□▪▲△►▶➢➤★☆✓✔◎·‧・\uf000-\uf8ff]\s*|[-*] +|-(?=[^\x00-\x7f])")
# The Symbol font draws these in the places of other characters: its "m" is μ.
SYMBOL_FONT = str.maketrans("mabgd\xb3\xa3\xb1\xb4\xb0\xae\xad\xaf\xb7", "μαβγδ≥≤±×°→↑↓•")
# A cell longer than this holds the text of a page, and its table is only a frame.
_LONGEST_DATA_CELL = 200
_QUESTION_HEADER = re.compile("问题?|questions?")
_ANSWER_HEADER = re.compile("答[案复]?|[回解]答|answers?")


@dataclass(frozen=True)
class Block:
    """A paragraph, table or picture, in Markdown.

    `level` is that of a heading's style, from 1, and 0 for other text. `size` is in points.
    `page` and `size` are 0 where the format has none.
    """

    text: str
    kind: Literal["text", "table", "picture"] = "text"
    level: int = 0
    is_bold: bool = False
    size: float = 0.0
    page: int = 0
    # Set where a paragraph runs on to a later page.
    last_page: int = 0

    @property
    def pages(self) -> range:
        """The pages on which it stands."""
        return range(max(self.page, 1), max(self.page, self.last_page) + 1)

    @cached_property
    def plain(self) -> str:
        """The text without its marks for bold."""
        return markdown.without_bold(self.text).strip()

    @cached_property
    def folded(self) -> str:
        """`plain` as the patterns of a language read it. Offsets fit both."""
        return normalise(self.plain)


@dataclass
class Document:
    """`title` is one that the file states apart from its text; `pictures` are by their address."""

    blocks: list[Block] = field(default_factory=list)
    title: str = ""
    pictures: dict[str, bytes] = field(default_factory=dict)
    scanned_pages: set[int] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def language_of(text: str) -> Language:
    """Return the language of a document, which need not be the bot's."""
    chinese_characters = sum(map(CHINESE.is_written_in, text))
    english_words = len(re.findall("[A-Za-z]{2,}", text))
    # A Chinese text may name many drugs and units in English.
    return CHINESE if 2 * chinese_characters >= english_words else ENGLISH


def series_of(folded: str, rules: Documents) -> tuple[str, int]:
    """Return the style of the number that opens a line (一、 or 1. or (a)), and where it ends."""
    for name, mark in (*rules.heading_marks.items(), *rules.item_marks.items()):
        if found := mark.match(folded):
            return name, found.end()
    return "", 0


def paragraph(text: str, *, level: int = 0, size: float = 0.0) -> Block:
    """Return the block of a line of Markdown, noting whether all of it is bold."""
    text = text.strip()
    is_bold = "**" in text and not any(map(str.isalpha, markdown.BOLD.sub("", text)))
    is_picture = not markdown.PICTURE.sub("", text).strip()
    return Block(text, "picture" if is_picture else "text", level, is_bold, size)


def bold(text: str) -> str:
    """Mark a stretch of one line as bold, where Markdown can."""
    words = markdown.without_bold(text).strip()
    if not words or "*" in words or "\n" in words:
        return text
    return markdown.without_bold(text).replace(words, f"**{words}**", 1)


def tidy_bold(text: str) -> str:
    """Join bold stretches that touch, and unmark those that Markdown would not read as bold."""
    text = re.sub(r"(?<=[^*\s])\*\*( *)\*\*(?=[^*\s])(?!\d{4}\b)", r"\1", text)
    return re.sub(r"(?<=[0-9A-Za-z])\*\*(?=[^*\s])([^*\n]+)\*\*(?![0-9])", _unless_closing, text)


def _unless_closing(found: re.Match[str]) -> str:
    is_closing = found.string.count("**", 0, found.start()) % 2 == 1
    return found[0] if is_closing else found[1]


def table_blocks(rows: Sequence[Sequence[Sequence[Block]]]) -> list[Block]:
    """Return a table, given the blocks of each cell. A merged cell is one list in many places."""
    rows = [row for row in rows if any(row)]
    if not rows:
        return []
    texts = [list(map(_cell_text, row)) for row in rows]
    if pairs := _questions_and_answers(rows, texts[0]):
        return pairs
    cells: dict[int, Sequence[Block]] = {}
    for row in rows:
        cells.update((id(cell), cell) for cell in row)
    is_frame = any(map(_holds_more_than_data, cells.values()))
    has_one_column = max(map(len, rows)) == 1
    if is_frame or has_one_column:
        return [block for cell in cells.values() for block in cell]
    if len(rows) == 1:
        return [paragraph(" ".join(texts[0]))]
    return [Block(markdown.table(texts), "table")]


def _holds_more_than_data(cell: Sequence[Block]) -> bool:
    """Long text, a heading or another table shows that a table only lays out the page."""
    if len(markdown.words_of(_cell_text(cell))) > _LONGEST_DATA_CELL:
        return True
    return any(block.level or block.kind == "table" for block in cell)


def _cell_text(cell: Sequence[Block]) -> str:
    return " ".join(block.plain for block in cell)


def _questions_and_answers(
    rows: Sequence[Sequence[Sequence[Block]]], header: Sequence[str]
) -> list[Block]:
    """Return the rows of a table that is headed 问题 and 答案 as "Q:" lines with their text."""
    names = [normalise(name).strip() for name in header]
    questions = [at for at, name in enumerate(names) if _QUESTION_HEADER.fullmatch(name)]
    answers = [at for at, name in enumerate(names) if _ANSWER_HEADER.fullmatch(name)]
    if not questions or not answers:
        return []
    blocks = []
    for row in rows[1:]:
        if len(row) > max(questions[0], answers[0]):
            blocks.append(Block("Q: " + _cell_text(row[questions[0]])))
            blocks += [replace(block, level=0) for block in row[answers[0]]]
    return blocks
