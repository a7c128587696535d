"""Finds a document's title, and parts its text into sections."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from rasa_medqa.text import markdown
from rasa_medqa.text.language import Documents
from rasa_medqa.text.normalise import normalise, squeeze

from .blocks import BULLET, Block, Document, series_of
from .headings import ASKED, BRACKETED, STYLED, HeadingFinder, body_size, is_question
from .lines import opens_block

# A title stands among this many blocks at the top.
_LETTERHEAD_BLOCKS = 8
# A slip to sign starts among this many at the end.
_RECEIPT_BLOCKS = 8
# A control line gives a document's number, version or date.
_LONGEST_CONTROL_LINE = 60
# No document has more levels, and a question could not name them.
_DEEPEST = 6


@dataclass(frozen=True)
class Section:
    """Text, with the headings above it from the outermost."""

    headings: tuple[str, ...]
    blocks: list[Block]


class Outline:
    """A document's title and sections. `left_out` holds the text that is in none of them."""

    def __init__(self, document: Document, rules: Documents) -> None:
        self._rules = rules
        self.finder = HeadingFinder(rules, body_size(document.blocks))
        self.left_out: list[str] = []
        title, blocks = self._titled(self._content(document.blocks), document.title)
        self.title = self.subject(title) or self._drug_name(blocks[:_LETTERHEAD_BLOCKS])
        self.sections = self._with_cautions(list(self._parted(blocks, ())))

    def _leave_out(self, blocks: Sequence[Block]) -> None:
        self.left_out += [
            markdown.words_of(block.text) for block in blocks if block.kind != "picture"
        ]

    def _content(self, blocks: Sequence[Block]) -> list[Block]:
        """Return the blocks without document numbers, good wishes and the slip to sign."""
        kept: list[Block] = []
        for at, block in enumerate(blocks):
            is_near_end = at > 0 and len(blocks) - at <= _RECEIPT_BLOCKS
            if is_near_end and self._rules.receipt.fullmatch(block.folded):
                self._leave_out(blocks[at:])
                break
            is_at_edge = at < _LETTERHEAD_BLOCKS or is_near_end
            is_control = is_at_edge and self._is_control(block)
            is_repeat = kept and block.text == kept[-1].text and block.kind == "text"
            if is_control or self._rules.furniture.fullmatch(block.folded):
                self._leave_out([block])
            elif not is_repeat:
                kept.append(block)
        return kept

    def _is_control(self, block: Block) -> bool:
        """Tell whether a line or a table gives the document's number, version or dates."""
        is_short = len(block.folded) <= _LONGEST_CONTROL_LINE and "。" not in block.folded
        if is_short and self._rules.control_label.match(block.folded):
            return True
        return block.kind == "table" and len(self._rules.control_label.findall(block.folded)) > 1

    def _titled(self, blocks: list[Block], stated: str) -> tuple[str, list[Block]]:
        """Return the title, and the blocks without it and the letterhead.

        `stated` is the title that the file gives apart from its text, if any.
        """
        head = list(takewhile(self._may_be_letterhead, blocks[:_LETTERHEAD_BLOCKS]))
        names = [block for block in head if self._rules.organisation.fullmatch(block.folded)]
        lines = [block for block in head if block.kind == "text" and block not in names]
        candidates = list(takewhile(lambda block: not block.level, lines))
        styled = [block for block in blocks if block.level and block not in names]
        highest = [block for block in styled if block.level <= styled[0].level]
        has_printed_title = any(map(self.finder.stands_out, candidates))
        if len(highest) == 1 and highest[0] in lines and not has_printed_title:
            candidates = highest
        elif stated:
            candidates = [block for block in candidates if squeeze(block.plain) in squeeze(stated)]
        title = max(candidates, key=lambda block: round(block.size), default=None)
        if title is None or not self._is_above_all(title, blocks):
            self._leave_out(names)
            return stated, [block for block in blocks if block not in names]
        # What stands above a title is the letterhead, and so is a logo beside it.
        after = blocks.index(title) + 1
        letterhead = blocks[: after - 1] + [name for name in head[after:] if name in names]
        if title.page:
            letterhead += [block for block in head[after : after + 1] if block.kind == "picture"]
        self._leave_out(letterhead)
        return title.plain, [block for block in blocks[after:] if block not in letterhead]

    def _may_be_letterhead(self, block: Block) -> bool:
        if block.kind == "picture" or block.level:
            return True
        if self._rules.organisation.fullmatch(block.folded):
            return True
        is_label = block.folded.endswith(":") or self.finder.is_standard(block.plain)
        is_marked = opens_block(block.plain, self._rules)
        return self.finder.is_short(block) and not is_label and not is_marked

    def _drug_name(self, blocks: Sequence[Block]) -> str:
        """Return the name that a package insert states in its text."""
        for block in blocks:
            if found := self._rules.drug_name.search(block.folded):
                return block.plain[found.start(1) : found.end(1)]
        return ""

    def _is_above_all(self, title: Block, blocks: Sequence[Block]) -> bool:
        """A first question is no title if it is one of several alike, or all that there is."""
        below = blocks[blocks.index(title) + 1 :]
        if not is_question(title.plain):
            return bool(below)
        if title.level:
            return any(block.level and is_question(block.plain) for block in below)
        return all(block.size < title.size for block in below)

    def subject(self, title: str) -> str:
        """Return a title without words such as 说明书."""
        title = self.finder.cleaned(title).strip("《》")
        padding = self._rules.title_padding.search(normalise(title))
        if not padding:
            return title
        return (title[: padding.start()] + title[padding.end() :]).strip()

    def _parted(self, blocks: list[Block], above: tuple[str, ...]) -> Iterator[Section]:
        """Yield a section's own text, and then its subsections."""
        text = normalise(" ".join(markdown.words_of(block.text) for block in blocks))
        has_dose = bool(self._rules.dose.search(text))
        is_long = len(text) > self._rules.longest_section
        needs_parting = not above or (is_long and not has_dose)
        headings = self.finder.top_level(blocks, needs_parting=needs_parting)
        if above and headings and headings[0].series not in (ASKED, BRACKETED):
            asks = any(is_question(heading.text) for heading in headings)
            # The parts of one answer, or of one dosage, are read together.
            is_answer = is_question(above[-1]) and (has_dose or not is_long) and not asks
            is_dosage = has_dose and self.finder.is_standard(above[-1])
            if is_answer or is_dosage:
                headings = []
        if not headings or len(above) >= _DEEPEST:
            yield Section(above, blocks)
            return
        own = blocks[: headings[0].at]
        # A line such as "Do not take it if:" holds for each of the parts that follow it.
        is_lead_in = own and own[-1].folded.endswith(":") and headings[0].series != STYLED
        lead_in = [own.pop()] if is_lead_in else []
        yield Section(above, own)
        ends = [heading.at for heading in headings[1:]] + [len(blocks)]
        for heading, end in zip(headings, ends, strict=True):
            below = blocks[heading.at + 1 : end]
            if self._rules.unwanted_heading.fullmatch(normalise(heading.text)):
                self._leave_out(blocks[heading.at : end])
                continue
            first, *subsections = self._parted(below, (*above, heading.text))
            body = first.blocks
            if heading.rest:
                body = [heading.rest, *body]
            elif not below:
                body = self._bare_heading_text(blocks[heading.at])
            yield replace(first, blocks=lead_in + body if body else [])
            yield from subsections

    def _bare_heading_text(self, heading: Block) -> list[Block]:
        """A bold line with nothing below it says something itself, such as 孕妇禁用."""
        if heading.level or is_question(heading.plain):
            self._leave_out([heading])
            return []
        return [heading]

    def _with_cautions(self, sections: Sequence[Section]) -> list[Section]:
        """Drop the sections without text, and keep each "Note" with the text that it is about."""
        kept: list[Section] = []
        for section in sections:
            if not section.blocks:
                continue
            heading = section.headings[-1] if section.headings else ""
            is_caution = self._rules.caution_heading.fullmatch(normalise(heading))
            is_bare = [block.plain for block in section.blocks] == [heading]
            parents = section.headings[:-1]
            is_related = kept and kept[-1].headings[: len(section.headings) - 1] == parents
            if is_related and is_caution and not is_bare:
                kept[-1].blocks.extend([Block(heading, level=1), *section.blocks])
            elif is_related and is_bare:
                kept[-1].blocks.extend(section.blocks)
            else:
                kept.append(section)
        return kept


def written(blocks: Sequence[Block], rules: Documents) -> str:
    """Return blocks as the Markdown of an answer."""
    lines: list[str] = []
    for block in blocks:
        text = block.text
        if not lines and (mark := rules.answer_mark.match(block.folded)):
            text = block.plain[mark.end() :]
        elif block.level and "*" not in block.plain:
            text = f"**{block.plain}**"
        elif bullet := BULLET.match(text):
            text = "- " + text[bullet.end() :]
        elif series_of(block.folded, rules)[0] == "digit":
            text = re.sub(r"^(\d+\.)(?=\S)", r"\1 ", text)
        lines.append(text)
    return "\n".join(filter(None, lines))
