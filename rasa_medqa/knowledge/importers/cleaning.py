"""Turns HTML in imported cells into Markdown, and on request masks private numbers."""

from __future__ import annotations

import html
import re

from rasa_medqa.knowledge.documents.web_pages import TAG, fragment_blocks
from rasa_medqa.text import markdown

_CHARACTER_REFERENCE = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{2,6}|#x[\da-fA-F]{2,5});")
_PRIVATE_NUMBER = re.compile(
    r"(?<![\d.])(?:"
    r"\d{17}[\dXx]"  # Chinese identity card
    r"|(?:\+?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}"  # Chinese mobile
    r"|[(（]?0\d{2,3}[)） -]?\d{7,8}"  # Chinese landline
    r"|[48]00-?\d{3}-?\d{4}"  # Service line
    r"|\(?\d{3}[). -] ?\d{3}[.-]\d{4}"  # US telephone
    r"|\d{3}-\d\d-\d{4}"  # US Social Security
    r")(?!\d)"
)


def as_markdown(text: str) -> str:
    """Return HTML as the Markdown of an answer, a block a line; other text stays as it is."""
    if not TAG.search(text):
        return _CHARACTER_REFERENCE.sub(lambda found: html.unescape(found[0]), text).strip()
    blocks = fragment_blocks(text)
    # Where all is bold, nothing stands out.
    if all(block.is_bold for block in blocks):
        return "\n".join(block.plain for block in blocks)
    return "\n".join(block.text for block in blocks)


def without_markup(text: str) -> str:
    """Return the words of HTML; other text stays as it is."""
    return markdown.words_of(as_markdown(text)) if TAG.search(text) else as_markdown(text)


def redacted(text: str) -> str:
    """Mask telephone and identity numbers. Short ones, such as 120, stay."""
    return _PRIVATE_NUMBER.sub("***", text)
