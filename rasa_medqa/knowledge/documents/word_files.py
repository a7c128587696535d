"""Reads a Word file into blocks, as it looks with its tracked changes accepted."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.archives import checked_members
from rasa_medqa.text import markdown
from rasa_medqa.text.scripts import lowered, raised

from .blocks import SYMBOL_FONT, Block, Document, bold, paragraph, table_blocks, tidy_bold
from .word_styles import Numbering, Styles, W, is_on, value_of

_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
# Old versions of Word read a second copy of each text box and drawing from here.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_NOT_SHOWN = (f"{W}del", f"{W}moveFrom", f"{W}pPr", f"{W}sdtPr", _FALLBACK)
_CHARACTERS = {f"{W}tab": " ", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
# Word's outline level for body text.
_BODY_LEVEL = 9
_LINK_FIELD = re.compile(r'HYPERLINK\s+"([^"]+)"')
_LEFT_OUT = {
    f"{W}footnoteReference": "its footnotes are left out",
    f"{W}endnoteReference": "its endnotes are left out",
    f"{W}object": "an embedded object is left out",
    f"{_MATH}oMath": "an equation is left out; type it as text",
    f"{W}del": "it has tracked changes, and is read as if they were accepted",
    f"{W}ins": "it has tracked changes, and is read as if they were accepted",
}


def read_word_file(path: Path) -> Document:
    """Read a .docx file. Its headers and footers are not part of its text."""
    import docx

    checked_members(path)
    try:
        source = docx.Document(str(path))
    except Exception:
        # The library raises many kinds of error on damaged data.
        raise MedqaError(f"{path} is damaged, or is no Word file. Save it as .docx.") from None
    return _Reader(source).read()


def _outermost(parent: Any, *tags: str) -> Iterator[Any]:
    """Yield the shown elements of these kinds, but none within another."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _NOT_SHOWN:
            yield from _outermost(child, *tags)


class _Reader:
    def __init__(self, source: Any) -> None:
        self._source = source
        self._styles = Styles(source.styles.element)
        self._numbering = Numbering(source.part, self._styles)
        self._document = Document()

    def read(self) -> Document:
        body = self._source.element.body
        self._document.blocks = self._blocks(body)
        notes = [note for tag, note in _LEFT_OUT.items() if body.find(f".//{tag}") is not None]
        self._document.notes = list(dict.fromkeys(self._document.notes + notes))
        return self._document

    def _blocks(self, parent: Any) -> list[Block]:
        blocks = []
        for element in _outermost(parent, f"{W}p", f"{W}tbl"):
            blocks += self._paragraph(element) if element.tag == f"{W}p" else self._table(element)
        return blocks

    def _table(self, table: Any) -> list[Block]:
        rows: list[list[list[Block]]] = []
        for line in _outermost(table, f"{W}tr"):
            skipped_columns = int(value_of(line.find(f"{W}trPr/{W}gridBefore")) or 0)
            row: list[list[Block]] = [[]] * skipped_columns
            for cell in _outermost(line, f"{W}tc"):
                merge = cell.find(f"{W}tcPr/{W}vMerge")
                is_continued = merge is not None and value_of(merge) != "restart"
                if is_continued and rows and len(row) < len(rows[-1]):
                    content = rows[-1][len(row)]
                else:
                    content = self._blocks(cell)
                spanned_columns = int(value_of(cell.find(f"{W}tcPr/{W}gridSpan")) or 1)
                row += [content] * spanned_columns
            rows.append(row)
        return table_blocks(rows)

    def _paragraph(self, element: Any) -> list[Block]:
        style = self._styles.name_of(element)
        if style.startswith("toc "):
            return []
        number = self._numbering.next_mark(element)
        text = self._text(element)
        size = self._main_size(element)
        blocks = []
        level = self._level(element, style)
        for line in filter(str.strip, text.split("\n")):
            blocks.append(paragraph(number + line.strip(), level=level, size=size))
            # Only a paragraph's first line has its number, and is its heading.
            number = ""
            level = 0
        if style == "title" and blocks and not self._document.title:
            self._document.title = blocks[0].plain
        for box in _outermost(element, f"{W}txbxContent"):
            blocks += self._blocks(box)
        return blocks

    def _main_size(self, element: Any) -> float:
        """Return the size, in points, in which most of a paragraph is printed."""
        sizes: Counter[float] = Counter()
        for run in _outermost(element, f"{W}r"):
            half_points = value_of(self._styles.of_run(run, element, "sz"))
            size = int(half_points) / 2 if half_points.isdecimal() else 0
            sizes[size] += len(run.findtext(f"{W}t") or "")
        return max(sizes, key=sizes.__getitem__, default=0)

    def _level(self, element: Any, style: str) -> int:
        """Title is level 1 and Heading 1 is level 2, so that the title stands above all."""
        if style == "title":
            return 1
        if heading := re.fullmatch(r"heading (\d)", style):
            return int(heading[1]) + 1
        outline = int(value_of(self._styles.of_paragraph(element, "outlineLvl")) or _BODY_LEVEL)
        # Outline level 0 is that of Heading 1.
        return outline + 2 if outline < _BODY_LEVEL else 0

    def _text(self, element: Any) -> str:
        """Word cuts text into runs anywhere, so neighbours of one look are joined first."""
        pieces = []
        field_link = ""
        for run in _outermost(element, f"{W}r"):
            if found := _LINK_FIELD.search(run.findtext(f"{W}instrText") or ""):
                field_link = found[1]
            if run.find(f"{W}fldChar[@{W}fldCharType='end']") is not None:
                field_link = ""
            link = self._address(run.getparent().get(f"{_RELATION}id")) or field_link
            is_bold = is_on(self._styles.of_run(run, element, "b"))
            position = value_of(self._styles.of_run(run, element, "vertAlign"))
            if words := self._run_text(run, element):
                pieces.append(((link, is_bold, position), words))
        text = ""
        for (link, is_bold, position), alike in groupby(pieces, key=lambda piece: piece[0]):
            words = "".join(words for _, words in alike)
            if position == "superscript":
                words = raised(words)
            elif position == "subscript":
                words = lowered(words)
            if not markdown.PICTURE.search(words):
                if link:
                    words = markdown.link(words, link)
                if is_bold:
                    words = "\n".join(map(bold, words.split("\n")))
            text += words
        return tidy_bold(text)

    def _run_text(self, run: Any, element: Any) -> str:
        if is_on(self._styles.of_run(run, element, "vanish")):
            return ""
        fonts = self._styles.of_run(run, element, "rFonts")
        font = "" if fonts is None else fonts.get(f"{W}ascii")
        text = ""
        for child in run:
            if child.tag == f"{W}t":
                text += _in_font(child.text or "", font)
            elif child.tag == f"{W}sym":
                text += _in_font(chr(int(child.get(f"{W}char"), 16)), child.get(f"{W}font"))
            else:
                text += _CHARACTERS.get(child.tag) or self._pictures(child)
        if any(is_on(self._styles.of_run(run, element, name)) for name in ("strike", "dstrike")):
            if text.strip():
                self._document.notes.append(f"the struck-out text “{text.strip()}” is left out")
            return ""
        return text

    def _address(self, relation_id: str | None) -> str:
        relation = self._source.part.rels.get(relation_id)
        return str(relation.target_ref) if relation and relation.is_external else ""

    def _pictures(self, drawing: Any) -> str:
        about = drawing.find(".//{*}docPr")
        label = "" if about is None else about.get("title", "")
        text = ""
        for image in drawing.iter("{*}blip", "{*}imagedata"):
            if any(above.tag in (_FALLBACK, f"{W}txbxContent") for above in image.iterancestors()):
                continue
            relation_id = image.get(f"{_RELATION}embed") or image.get(f"{_RELATION}id")
            relation = self._source.part.rels.get(relation_id)
            if relation and not relation.is_external:
                self._document.pictures[relation.target_ref] = relation.target_part.blob
                text += markdown.picture(label, relation.target_ref)
        return text


def _in_font(text: str, font: str | None) -> str:
    """Word shifts the characters of the Symbol font into the private use area, or does not."""
    if font != "Symbol":
        return text
    unshifted = "".join(chr(ord(char) & 0xFF) if char >= "\uf000" else char for char in text)
    return unshifted.translate(SYMBOL_FONT)
