"""Cuts a long section into parts, between its items, paragraphs or sentences."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from rasa_medqa.text import markdown
from rasa_medqa.text.language import Documents

from .blocks import BULLET, Block, series_of

# Blocks that stay together: an item with its sub-items, or a paragraph with its table.
_Unit = list[Block]


def _length(blocks: Sequence[Block]) -> int:
    return sum(len(markdown.words_of(block.text)) for block in blocks)


def parts_of(blocks: Sequence[Block], rules: Documents) -> list[list[Block]]:
    """Return a section in parts of about one length. One that gives a dose may be longer."""
    if _length(blocks) <= rules.longest_section:
        return [list(blocks)]
    units = _with_doses_whole(_units(blocks, rules), rules)
    total = _length(blocks)
    target = total / math.ceil(total / rules.longest_section)
    parts: list[list[Block]] = [[]]
    filled = 0
    lead_in: list[Block] = []
    for unit in units:
        is_item = bool(_series(unit[0], rules))
        is_warning = not is_item and rules.warning.search(unit[0].folded)
        is_full = filled > 0 and filled + _length(unit) / 2 > target
        # A warning stays with the text above it, unless that is too long already.
        may_cut = not is_warning or filled > rules.longest_section
        if is_full and may_cut:
            # "Do not take it if:" is said again above the rest of its list.
            parts.append(list(lead_in) if is_item else [])
            filled = 0
        parts[-1] += unit
        filled += _length(unit)
        if not is_item:
            lead_in = [block for block in unit if block.folded.endswith(":")][:1]
    return [_rejoined(part, blocks) for part in parts]


def _series(block: Block, rules: Documents) -> str:
    return "bullet" if BULLET.match(block.plain) else series_of(block.folded, rules)[0]


def _continues(unit: _Unit, block: Block, outer_series: str, rules: Documents) -> bool:
    """Tell whether a block must stay with the unit above it."""
    if block.kind != "text":
        return True
    last = unit[-1]
    if last.folded.endswith(":") or last.level:
        return True
    series = _series(block, rules)
    is_list_item = any(_series(member, rules) for member in unit)
    if series == outer_series or not is_list_item:
        return False
    # An item takes all its sub-items, and other text while it has room.
    return bool(series) or _length(unit) < rules.longest_section


def _units(blocks: Sequence[Block], rules: Documents) -> list[_Unit]:
    """Group blocks so that a cut may fall between any two groups."""
    units: list[_Unit] = []
    outer_series = ""
    for block in blocks:
        series = _series(block, rules)
        outer_series = outer_series or series
        if units and _continues(units[-1], block, outer_series, rules):
            units[-1].append(block)
        elif series or block.kind != "text" or len(block.text) <= rules.longest_section:
            units.append([block])
        else:
            units += [[sentence] for sentence in _sentences(block, rules)]
    return units


def _sentences(block: Block, rules: Documents) -> list[Block]:
    links = [found.span() for found in markdown.LINK.finditer(block.plain)]
    ends = []
    for found in rules.sentence_end.finditer(block.folded):
        is_inside_link = any(start < found.end() < end for start, end in links)
        if not is_inside_link:
            ends.append(found.end())
    edges = pairwise([0, *ends, len(block.plain)])
    return [replace(block, text=block.plain[start:end]) for start, end in edges if start < end]


def _with_doses_whole(units: list[_Unit], rules: Documents) -> list[_Unit]:
    """Join all up to the last dose or warning: the drug may be named anywhere before its dose."""
    texts = [" ".join(block.folded for block in unit) for unit in units]
    if not any(map(rules.dose.search, texts)):
        return units
    last = max(
        at for at, text in enumerate(texts) if rules.dose.search(text) or rules.warning.search(text)
    )
    whole = [block for unit in units[: last + 1] for block in unit]
    return [whole, *units[last + 1 :]]


def _rejoined(part: Sequence[Block], originals: Sequence[Block]) -> list[Block]:
    """Put the sentences of one paragraph back into one line."""
    blocks: list[Block] = []
    for block in part:
        text = blocks[-1].text + block.text if blocks else ""
        if text and block not in originals and any(text.strip() in o.plain for o in originals):
            blocks[-1] = replace(block, text=text)
        else:
            blocks.append(block)
    return blocks
