"""Reads HTML, and Markdown by way of HTML, into blocks."""

from __future__ import annotations

import re
from dataclasses import replace
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement, PreformattedString
from markdown_it import MarkdownIt

from rasa_medqa.text import markdown
from rasa_medqa.text.scripts import lowered, raised

from .blocks import Block, Document, bold, paragraph, table_blocks, tidy_bold

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
# What opens a folded answer, or a term of a list, is a heading below all others.
_LABELS = ("summary", "dt")
_BLOCKS = (
    *_HEADINGS,
    *_LABELS,
    *("p", "div", "li", "ul", "ol", "dl", "dd", "tr", "table", "section", "article", "main"),
    *("blockquote", "hr", "br", "pre", "details", "figure", "figcaption", "caption", "header"),
)
_STRUCK = ("del", "s", "strike")
_UNSEEN = ("script", "style", "head", "title", "template", "noscript", "svg", "select", "iframe")
_INLINE = ("a", "b", "i", "u", "em", "strong", "span", "font", "img", "sub", "sup", "small", "ins")
_KNOWN = (*_BLOCKS, *_STRUCK, *_INLINE, "td", "th", "tbody", "thead", "script", "style")
# Only real tags, so that 血压<140 and a<b stay as they are.
TAG = re.compile(rf"</?(?:{'|'.join(_KNOWN)})(?:\s+[\w:-]+\s*=[^<>]*)?\s*/?>|<!--", re.IGNORECASE)
_OTHER_TAG = re.compile(r"</?[a-z][\w:-]*(?:\s+[\w:-]+\s*=[^<>]*)?\s*/?>|<https?://")
_AROUND_THE_TEXT = "nav, footer, aside, [role=navigation], [role=banner], [role=contentinfo]"
_FURNITURE_NAME = re.compile(r"(?:nav|navbar|menu|footer|foot|sidebar|breadcrumbs?|crumbs?|share)")
# A part of a page whose text is mostly links is a menu.
_MENU_SHARE = 0.8
_FEWEST_MENU_LINKS = 4
_WIDEST_SPAN = 100
# 1~~2毫升 is a range, and not the start of struck-out text.
_STRUCK_MARKDOWN = re.compile(r"(?<![\d~])~~(?=\S)(.+?)~~")
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n|\s.*\n)+---\n")


def parsed(html: str) -> BeautifulSoup:
    """Parse HTML as a browser does. Python's own parser nests cells without an end tag."""
    return BeautifulSoup(html, "html5lib")


def escape_comparisons(text: str) -> str:
    """Escape each `<` that opens no tag, as in Cr<ULN, so that a parser keeps what follows it."""

    def escaped(found: re.Match[str]) -> str:
        is_tag = TAG.match(text, found.start()) or _OTHER_TAG.match(text, found.start())
        return "<" if is_tag else "&lt;"

    return re.sub("<", escaped, text)


def fragment_blocks(html: str, base: str = "") -> list[Block]:
    """Return the blocks of a piece of HTML within other text, whose line breaks count."""
    soup = parsed(escape_comparisons(html))
    return _Reader(base, keeps_line_breaks=True).blocks(soup)


def read_markdown(text: str) -> Document:
    """Read a Markdown file. Emphasis is left alone, since answers have their own rule for `*`."""
    text = _FRONT_MATTER.sub("", text.replace("\r\n", "\n"))
    text = _STRUCK_MARKDOWN.sub(r"<del>\1</del>", text)
    # People who write Chinese often leave out the space.
    text = re.sub(r"(?m)^(#{1,6})(?=[^\x00-\x7f])", r"\1 ", text)
    parser = MarkdownIt("commonmark", {"breaks": True}).enable("table")
    html = parser.disable(["emphasis", "code"]).render(escape_comparisons(text))
    return Document(_Reader("").blocks(parsed(html)))


def read_page(soup: BeautifulSoup, base: str) -> Document:
    """Read a web page's own text, without the site around it. `base` is its address, if known."""
    full_title = soup.title.get_text().strip() if soup.title else ""
    # A page's title ends in the name of its site.
    title = re.split(r"\s+[-–—|]\s+|[_|｜]", full_title)[0]
    main = soup.select("main, [role=main]") or soup.select("article")
    root = main[0] if len(main) == 1 else soup
    for tag in root.select(_AROUND_THE_TEXT):
        tag.extract()
    for tag in root.select("header, div, ul, table"):
        if _is_furniture(tag):
            tag.extract()
    return Document(_Reader(base).blocks(root), title)


def _is_furniture(tag: Tag) -> bool:
    """Tell a menu, a footer or the like, by its class or id, or by being mostly links."""
    if tag.find("h1") and tag.name != "header":
        return False
    names = [*tag.get_attribute_list("class"), tag.get("id")]
    if any(_FURNITURE_NAME.fullmatch(str(name).lower().split("-")[-1]) for name in names):
        return not tag.find(_HEADINGS) or len(tag.find_all("a")) > 1
    links = tag.find_all("a")
    linked = sum(len(link.get_text(strip=True)) for link in links)
    is_menu = linked > _MENU_SHARE * len(tag.get_text(strip=True))
    return len(links) >= _FEWEST_MENU_LINKS and is_menu


def _span(cell: Tag, name: str) -> int:
    """Return a cell's `colspan` or `rowspan`."""
    value = str(cell.get(name, "")).strip()
    if not value.isdecimal():
        return 1
    return min(max(int(value), 1), _WIDEST_SPAN)


class _Reader:
    """Walks a tree, gathering inline text until a block ends."""

    def __init__(self, base: str, *, keeps_line_breaks: bool = False) -> None:
        self._base = base
        self._keeps_line_breaks = keeps_line_breaks

    def blocks(self, parent: Tag) -> list[Block]:
        blocks: list[Block] = []
        text = ""
        for node in parent.children:
            if not isinstance(node, Tag) or not self._holds_blocks(node):
                text += self._inline(node)
            elif not self._is_unseen(node):
                blocks += self._paragraphs(text) + self._block(node)
                text = ""
        return blocks + self._paragraphs(text)

    @staticmethod
    def _holds_blocks(tag: Tag) -> bool:
        names = [name for name in _BLOCKS if name != "br"]
        return tag.name in names or bool(tag.find(names))

    @staticmethod
    def _is_unseen(tag: Tag) -> bool:
        style = "".join(str(tag.get("style", "")).lower().split())
        if tag.name in _UNSEEN + _STRUCK or "line-through" in style:
            return True
        # A folded answer is hidden until it is clicked; a hidden word is never seen.
        is_hidden = tag.has_attr("hidden") or "display:none" in style
        return is_hidden and tag.name in _INLINE

    @staticmethod
    def _paragraphs(text: str) -> list[Block]:
        lines = [" ".join(line.split()) for line in tidy_bold(text).split("\n")]
        return [paragraph(line) for line in lines if line]

    def _block(self, tag: Tag) -> list[Block]:
        if tag.name == "table":
            caption = tag.find("caption", recursive=False)
            return (self.blocks(caption) if caption else []) + self._table(tag)
        if tag.name in ("ul", "ol"):
            return self._list(tag)
        if tag.name == "pre":
            return self._paragraphs(tag.get_text())
        blocks = self.blocks(tag)
        words = " ".join(markdown.words_of(block.text) for block in blocks if block.kind == "text")
        if words and tag.name in _HEADINGS:
            return [Block(words, level=int(tag.name[1]))]
        if words and tag.name in _LABELS:
            return [Block(words, level=len(_HEADINGS) + 1)]
        return blocks

    def _list(self, tag: Tag) -> list[Block]:
        start = str(tag.get("start", ""))
        number = int(start) if start.isdecimal() else 1
        blocks = []
        for child in tag.find_all(recursive=False):
            inside = [] if self._is_unseen(child) else self._block(child)
            if child.name == "li" and inside and inside[0].kind == "text" and not inside[0].level:
                mark = f"{number}. " if tag.name == "ol" else "- "
                inside[0] = replace(inside[0], text=mark + inside[0].text)
                number += 1
            blocks += inside
        return blocks

    def _table(self, table: Tag) -> list[Block]:
        lines = [line for line in table.find_all("tr") if line.find_parent("table") is table]
        grid: list[dict[int, list[Block]]] = [{} for _ in lines]
        for at, line in enumerate(lines):
            column = 0
            for cell in line.find_all(["td", "th"], recursive=False):
                while column in grid[at]:
                    column += 1
                content = [] if self._is_unseen(cell) else self.blocks(cell)
                columns = range(column, column + _span(cell, "colspan"))
                for spanned in grid[at : at + _span(cell, "rowspan")]:
                    spanned.update(dict.fromkeys(columns, content))
        rows = []
        for cells in filter(None, grid):
            rows.append([cells.get(column, []) for column in range(max(cells) + 1)])
        return table_blocks(rows)

    def _inline(self, node: PageElement) -> str:
        if isinstance(node, NavigableString) and not isinstance(node, PreformattedString):
            if self._keeps_line_breaks:
                return str(node)
            # A browser shows no space where a line of Chinese was broken in the source.
            return re.sub(r"(?<=[^\x00-\x7f])\s*\n\s*(?=[^\x00-\x7f])", "", node).replace("\n", " ")
        if not isinstance(node, Tag) or self._is_unseen(node):
            return ""
        if node.name == "br":
            return "\n"
        if node.name == "img":
            # Pages that load their pictures late, as WeChat's do, keep the address elsewhere.
            address = str(node.get("data-src") or node.get("src") or "")
            label = str(node.get("alt") or "")
            return markdown.picture(label, self._absolute(address)) if address else ""
        text = "".join(map(self._inline, node.children))
        style = "".join(str(node.get("style", "")).lower().split())
        if node.name == "sup" or "vertical-align:super" in style:
            return raised(text)
        if node.name == "sub":
            return lowered(text)
        if node.name in ("b", "strong") or re.search("font-weight:(?:bold|[6-9]00)", style):
            return bold(text)
        if node.name == "a" and not node.find("img") and not str(node.get("href")).startswith("#"):
            return markdown.link(text, self._absolute(str(node.get("href") or "")))
        return text

    def _absolute(self, address: str) -> str:
        # A page that a browser saved keeps its pictures in a folder beside it.
        if not address or "_files/" in address:
            return address
        try:
            return urljoin(self._base, address)
        except ValueError:
            return address
