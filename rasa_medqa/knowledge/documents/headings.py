"""Finds the headings among a document's blocks, one level at a time."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from rasa_medqa.text.language import Documents
from rasa_medqa.text.normalise import normalise

from .blocks import BULLET, Block, series_of
from .lines import without_spacing

# Series of headings that have no number.
STYLED = "styled"
BRACKETED = "bracketed"
ASKED = "asked"
PROMINENT = "prominent"
LABELLED = "labelled"
_BRACKETS = re.compile(
    r"[【〖]([^】〗]{1,20})[】〗][:：]?\s*|\[([^\x00-\x7f]{2,12})\](?!\()[:：]?\s*"
)
# What opens a paragraph and names its subject: "便秘：".
_RUN_IN = re.compile(r"([^:。,!?]{1,16}?) ?(?::(?!\d|//)|[─—]+)")
_CLAUSE_END = re.compile(r"[。,;!?]|:(?!\d)|\.(?: |$)")
_ENDS_SENTENCE = re.compile(r"[。;!]|[.,]$")
_QUOTES = ("「", "“", '"')
# Print that is this much larger than the body's stands out.
_LARGER = 1.12
# How many times the usual limit a heading may be long, if it is a question or has a style.
_QUESTION_ALLOWANCE = 2
_STYLED_ALLOWANCE = 4


@dataclass(frozen=True)
class Heading:
    """The heading in the block at `at`. `rest` is what that block adds to the text below it."""

    at: int
    text: str
    series: str
    rest: Block | None = None


def body_size(blocks: Sequence[Block]) -> float:
    """Return the size in which most of a document is printed."""
    sizes: Counter[float] = Counter()
    for block in blocks:
        if block.kind == "text":
            sizes[block.size] += len(block.text)
    return max(sizes, key=sizes.__getitem__, default=0.0)


def is_question(text: str) -> bool:
    """Tell whether a heading asks something."""
    return text.rstrip(":： ").endswith(("?", "？"))


class HeadingFinder:
    """Tells headings from text by their words, numbers and print. `size` is the body's."""

    def __init__(self, rules: Documents, size: float) -> None:
        self._rules = rules
        self._size = size

    def cleaned(self, text: str) -> str:
        """Return a heading without its bullet, number, brackets and colon."""
        if bullet := BULLET.match(text):
            text = text[bullet.end() :]
        _, number_end = series_of(normalise(text), self._rules)
        text = text[number_end:]
        if mark := self._rules.question_mark.match(normalise(text)):
            text = text[mark.end() :]
        if brackets := _BRACKETS.fullmatch(text):
            text = brackets[1] or brackets[2]
        return without_spacing(text.strip(" :：※\u3000"))

    def opening(self, block: Block) -> str:
        """Return the first clause of a paragraph, to stand for it in a question."""
        text = self.cleaned(block.plain)
        # One character is too short for a clause.
        if end := _CLAUSE_END.search(normalise(text), pos=2):
            text = text[: end.start()]
        return text[: self._rules.longest_heading].strip()

    def is_standard(self, heading: str) -> bool:
        """Tell whether a heading is known by its words."""
        return any(known.fullmatch(normalise(heading)) for known in self._rules.standard_headings)

    def is_short(self, block: Block) -> bool:
        """Tell whether a block is short enough for a heading, and no sentence."""
        text = self.cleaned(block.plain)
        longest = self._rules.longest_heading
        if is_question(text):
            longest *= _QUESTION_ALLOWANCE
        folded = normalise(text)
        has_text_after_label = re.search(r":[^:]*[、,\d]", folded) and not is_question(text)
        return (
            block.kind == "text"
            and 1 < len(text) <= longest
            and not _ENDS_SENTENCE.search(folded)
            and not has_text_after_label
            and "](" not in text
        )

    def stands_out(self, block: Block) -> bool:
        """Tell whether a block is bold or large."""
        is_large = self._size > 0 and block.size > _LARGER * self._size
        return block.is_bold or is_large

    def top_level(self, blocks: Sequence[Block], *, needs_parting: bool) -> list[Heading]:
        """Return the outermost headings of a section.

        Bold lines, labels and the items of a list count only in a section that `needs_parting`.
        """
        if styled := self._styled(blocks):
            return styled
        sure, doubtful = self._candidate_series(blocks, needs_parting=needs_parting)
        contenders = [headings for headings in sure if len(headings) > 1]
        first = min((headings[0].at for headings in contenders), default=len(blocks))
        # A list is the outer level only if the surer headings lie within its items.
        contenders += [
            headings for headings in doubtful if len(headings) > 1 and headings[0].at < first
        ]
        if not contenders:
            contenders = [headings for headings in sure if headings]
        if contenders:
            return min(contenders, key=lambda headings: headings[0].at)
        return self._labelled(blocks) if needs_parting else []

    def _candidate_series(
        self, blocks: Sequence[Block], *, needs_parting: bool
    ) -> tuple[list[list[Heading]], list[list[Heading]]]:
        """Return the series that are surely headings, and those that may be only a list."""
        sure = [self._bracketed(blocks), self._asked(blocks)]
        doubtful = []
        for series, members in self._numbered(blocks).items():
            found = self._as_headings(blocks, members, series)
            questions = [heading for heading in found if is_question(heading.text)]
            if series in self._rules.heading_marks or len(questions) > len(found) / 2:
                sure.append(found)
            elif needs_parting:
                doubtful.append(found)
            if needs_parting and not found:
                doubtful.append(self._run_in(blocks, members, series))
        prominent = self._prominent(blocks, needs_parting=needs_parting)
        if not any(self._interrupts(prominent, other, blocks) for other in sure + doubtful):
            sure.append(prominent)
        return sure, doubtful

    def _styled(self, blocks: Sequence[Block]) -> list[Heading]:
        """A heading that comes before any higher one is at the top level too."""
        headings: list[Heading] = []
        # People also give whole paragraphs a heading's style.
        longest = _STYLED_ALLOWANCE * self._rules.longest_heading
        for at, block in enumerate(blocks):
            is_heading = block.level and len(block.plain) <= longest
            if is_heading and (not headings or block.level <= blocks[headings[-1].at].level):
                headings.append(Heading(at, self.cleaned(block.plain), STYLED))
        return headings

    def _bracketed(self, blocks: Sequence[Block]) -> list[Heading]:
        headings = []
        for at, block in enumerate(blocks):
            if found := _BRACKETS.match(block.plain):
                text = without_spacing(found[1] or found[2])
                headings.append(Heading(at, text, BRACKETED, _after(block, found.end())))
        return headings

    def _asked(self, blocks: Sequence[Block]) -> list[Heading]:
        """Find "Q:" lines, which may hold their answer too."""
        headings = []
        for at, block in enumerate(blocks):
            _, start = series_of(block.folded, self._rules)
            if not (mark := self._rules.question_mark.match(block.folded, start)):
                continue
            end = len(block.plain)
            is_long = end > self._rules.longest_heading and block.folded.endswith(("。", "."))
            for pause in re.finditer(r"[?。 ]+", block.folded):
                is_answered = self._rules.answer_mark.match(block.folded, pause.end())
                if pause.start() > mark.end() and (is_answered or (is_long and "?" in pause[0])):
                    end = pause.end()
                    break
            text = block.plain[mark.end() : end].strip()
            headings.append(Heading(at, text, ASKED, _after(block, end)))
        return headings

    def _numbered(self, blocks: Sequence[Block]) -> dict[str, list[int]]:
        """Return the positions of the numbered blocks, by their style of number."""
        members = defaultdict(list)
        for at, block in enumerate(blocks):
            if series := series_of(block.folded, self._rules)[0]:
                members[series].append(at)
        return members

    def _as_headings(
        self, blocks: Sequence[Block], members: Sequence[int], series: str
    ) -> list[Heading]:
        """A series is one of headings if half of its members are short, with text below them."""
        ends = [*members[1:], len(blocks)]
        titles = {
            at
            for at, end in zip(members, ends, strict=True)
            if self.is_short(blocks[at]) and _has_text(blocks[at + 1 : end])
        }
        # The last item of any list has text below it.
        is_plain_list = titles == {members[-1]} and len(members) > 1
        if len(titles) < len(members) / 2 or is_plain_list:
            return []
        headings = []
        for at in members:
            if at in titles:
                headings.append(Heading(at, self.cleaned(blocks[at].plain), series))
            else:
                headings.append(self._paragraph_heading(blocks[at], at, series))
        return headings

    def _paragraph_heading(self, block: Block, at: int, series: str) -> Heading:
        """Name a paragraph by its label or its first clause, and keep all of it as the text."""
        return Heading(at, self._label(block) or self.opening(block), series, rest=block)

    def _label(self, block: Block) -> str:
        text = self.cleaned(block.plain)
        found = _RUN_IN.match(normalise(text))
        return text[: found.end(1)] if found else ""

    def _run_in(
        self, blocks: Sequence[Block], members: Sequence[int], series: str
    ) -> list[Heading]:
        """Find paragraphs such as （一）便秘：…, which stay whole as their own text."""
        labelled = [at for at in members if self._label(blocks[at]) or self.is_short(blocks[at])]
        if series not in self._rules.heading_marks or len(labelled) < len(members):
            return []
        return [self._paragraph_heading(blocks[at], at, series) for at in members]

    def _prominent(self, blocks: Sequence[Block], *, needs_parting: bool) -> list[Heading]:
        """Find lines without a number that ask something, are known headings, or stand out."""
        found = []
        has_dose = any(self._rules.dose.search(block.folded) for block in blocks)
        for at, block in enumerate(blocks[:-1]):
            is_marked = series_of(block.folded, self._rules)[0] or _BRACKETS.match(block.plain)
            if is_marked or self._rules.question_mark.match(block.folded):
                continue
            text = self.cleaned(block.plain)
            is_item = BULLET.match(block.plain) and BULLET.match(blocks[at + 1].plain)
            is_known = (is_question(text) or self.is_standard(text)) and not is_item
            # Doses and their warnings are printed in bold too.
            is_advice = has_dose and self._is_advice(block)
            is_shown = needs_parting and self.stands_out(block) and not is_advice
            if self.is_short(block) and (is_known or is_shown) and not text.startswith(_QUOTES):
                found.append(Heading(at, text, PROMINENT))
        sizes = sorted((blocks[heading.at].size for heading in found), reverse=True)
        if len(sizes) > 1:
            # Those clearly smaller than the second largest are a level further down.
            found = [heading for heading in found if _LARGER * blocks[heading.at].size >= sizes[1]]
        return found

    def _is_advice(self, block: Block) -> bool:
        is_label = block.folded.endswith(":") or self._rules.heading_word.search(block.folded)
        is_warning = self._rules.warning.search(block.folded) and not is_label
        return bool(is_warning or self._rules.dose.search(block.folded))

    def _labelled(self, blocks: Sequence[Block]) -> list[Heading]:
        """Find short lines that end in a colon, and paragraphs that open with a known heading."""
        headings = []
        for at, block in enumerate(blocks):
            if series_of(block.folded, self._rules)[0] or block.kind != "text":
                continue
            if block.folded.endswith(":") and self.is_short(block) and at + 1 < len(blocks):
                headings.append(Heading(at, self.cleaned(block.plain), LABELLED))
            elif self.is_standard(self._label(block)):
                headings.append(Heading(at, self._label(block), LABELLED, block))
        return headings if len(headings) > 1 else []

    def _interrupts(
        self, outer: Sequence[Heading], inner: Sequence[Heading], blocks: Sequence[Block]
    ) -> bool:
        """Tell whether some headings stand between 一 and 二 of others, and so are below them."""
        for before, after in pairwise(inner):
            is_numbered = series_of(blocks[after.at].folded, self._rules)[0]
            starts_again = self._rules.first_number.match(blocks[after.at].folded)
            is_between = any(before.at < heading.at < after.at for heading in outer)
            if is_numbered and is_between and not starts_again:
                return True
        return False


def _after(block: Block, start: int) -> Block | None:
    text = block.plain[start:].strip()
    return replace(block, text=text, is_bold=False, level=0) if text else None


def _has_text(blocks: Sequence[Block]) -> bool:
    return any(block.kind != "picture" for block in blocks)
