"""Joins a tagger's entities with the lexicon's matches, so that each appears once."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rasa_medqa.text.language import Language
from rasa_medqa.text.negation import denials
from rasa_medqa.text.sentence import Span

from .files import UNTYPED
from .lexicon import Lexicon
from .linker import Link, Linker
from .tokenizer import Tokenizer

# Taggers and lexicons disagree about which of the two a complaint is.
_INTERCHANGEABLE = {"disease", "symptom"}


@dataclass(frozen=True)
class Mention:
    """An entity, its term if it has one, and whether the text denies it."""

    span: Span
    link: Link | None
    negated: bool


def _gives_way(tagged: Span, matches: Sequence[Span]) -> bool:
    """A tagged span yields to the lexicon, unless it is a longer name around its matches."""
    inside = [match for match in matches if match.overlaps(tagged)]
    if any(match.start < tagged.start or match.end > tagged.end for match in inside):
        return True
    if tagged.type == "symptom" and any(match.type in _INTERCHANGEABLE for match in inside):
        return True
    covered = sum(match.end - match.start for match in inside) == tagged.end - tagged.start
    return covered and (len(inside) == 1 or all(match.type != "body" for match in inside))


def _typed(match: Span, tagged: Collection[Span]) -> Span:
    """A word list gives no type, but the tagger may know one."""
    if match.type == UNTYPED:
        for span in tagged:
            if (span.start, span.end) == (match.start, match.end):
                return span
    return match


class MentionFinder:
    """Finds, links and negates the entities of a text."""

    def __init__(self, lexicon: Lexicon, threshold: float, language: Language) -> None:
        self._tokenizer = Tokenizer(lexicon, language)
        self._linker = Linker(lexicon, language)
        self._threshold = threshold
        self._types = {term.type for term in lexicon.terms}
        self._linker.candidates("warm up")  # Builds its index before the first patient waits.

    def find(
        self, text: str, tagged: Collection[Span], fixed: Collection[Span] = ()
    ) -> list[Mention]:
        """Return the mentions in order. `fixed` spans stay as they are, whatever overlaps them."""
        sentence = self._tokenizer(text)
        matches = {Span(t.start, t.end, t.term_type): t.term for t in sentence.tokens if t.term}
        medical = self._types | _INTERCHANGEABLE
        kept = list(fixed)
        for span in tagged:
            if span.type not in medical or not _gives_way(span, list(matches)):
                kept.append(span)
        links: dict[Span, Link | None] = {}
        for span in kept:
            links[span] = self._link(sentence.text[span.start : span.end], span.type)
        for span, name in matches.items():
            if not any(map(span.overlaps, kept)):
                written = sentence.text[span.start : span.end]
                links[_typed(span, tagged)] = self._linker.link(written) or self._linker.link(name)
        denied = denials(sentence.text, links, sentence.language)
        return [Mention(span, links[span], span in denied) for span in sorted(links)]

    def _link(self, mention: str, kind: str) -> Link | None:
        if kind not in self._types and UNTYPED not in self._types:
            return None
        link = self._linker.link(mention, self._threshold)
        if not link:
            return None
        is_exact = link.score == 1
        type_fits = link.term.type in (kind, UNTYPED) or {kind, link.term.type} == _INTERCHANGEABLE
        return link if is_exact or type_fits else None
