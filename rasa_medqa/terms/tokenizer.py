"""Cuts text into words, keeping each lexicon term whole."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import ahocorasick

from rasa_medqa.text.language import Language
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.sentence import Sentence, Token
from rasa_medqa.text.zh import CHINESE
from rasa_medqa.text.zh.sounds import by_sound

from .compact import compact, is_compact
from .contrasts import contrast
from .lexicon import Lexicon, Term
from .spelling import SpellingMatcher

# Too many words of two characters sound like some term.
_SHORTEST_TYPO = 3
# A longer stretch does not sound like a term by chance, however it is segmented.
_LONGEST_CHANCE_MATCH = 4
# Below this IDF are characters such as 要, 被, 长 and 吗, which may follow almost any noun.
_COMMON_CHARACTER_IDF = 0.3
# Below this IDF are words that people use on their own: 头发 and 止痛, but not 糖尿.
_EVERYDAY_WORD_IDF = 0.7


class _Match(NamedTuple):
    start: int
    end: int
    term: Term


class Tokenizer:
    """jieba's or spaCy's words, recut around the lexicon's terms and their misspellings."""

    def __init__(self, lexicon: Lexicon, language: Language = CHINESE) -> None:
        self.lexicon = lexicon
        self.language = language
        self._spaced = SpellingMatcher(lexicon, language) if language.has_spaces else None
        self._by_sound = ahocorasick.Automaton()
        if not language.has_spaces:
            for spelling in lexicon.by_spelling:
                sound = by_sound(spelling)
                homophones = self._by_sound.get(sound, ())
                self._by_sound.add_word(sound, (*homophones, spelling))
        self._by_sound.make_automaton()

    def __call__(self, text: str) -> Sentence:
        """Tokenise text; white space yields no token."""
        text = normalise(text)
        edges = set(self.language.word_edges(text))
        terms = {}
        if self._spaced:
            matches = [_Match(*match) for match in self._spaced.matches(text)]
        else:
            matches = list(self._all_matches(text, edges))
        for start, end, term in _best_cover(matches):
            edges.difference_update(range(start, end))
            edges.update((start, end))
            terms[start] = term
        tokens = []
        for start, end in pairwise(sorted(edges)):
            word = text[start:end]
            if known := terms.get(start):
                tokens.append(Token(word, start, end, "n", known.name, known.type))
            elif not word.isspace():
                tokens.append(Token(word, start, end, self.language.part_of_speech(word)))
        return Sentence(text, tuple(tokens), self.language)

    def _all_matches(self, text: str, edges: set[int]) -> Iterator[_Match]:
        yield from self._matches(text, edges)
        if not is_compact(text):
            compacted, stretches = compact(text)
            compacted_edges = set(self.language.word_edges(compacted))
            for match in self._matches(compacted, compacted_edges):
                start, _ = stretches[match.start]
                _, end = stretches[match.end - 1]
                # A space may also part two words whose ends happen to spell a term.
                if start in edges and end in edges:
                    yield _Match(start, end, match.term)

    def _matches(self, text: str, edges: set[int]) -> Iterator[_Match]:
        """Yield each stretch that is a term, or sounds like one and looks mistyped."""
        if not self.lexicon.terms:
            return
        for last, spellings in self._by_sound.iter(by_sound(text)):
            end = last + 1
            start = end - len(spellings[0])
            if _inside_latin_word(text, start) or _inside_latin_word(text, end):
                continue
            written = text[start:end]
            if written in spellings:
                if not _is_accident(start, end, edges):
                    yield _Match(start, end, self.lexicon.by_spelling[written])
            elif start in edges and end in edges:
                own_edges = {edge - start for edge in range(start, end + 1) if edge in edges}
                for spelling in spellings:
                    if self._is_typo(written, spelling, own_edges):
                        yield _Match(start, end, self.lexicon.by_spelling[spelling])
                        break

    def _is_typo(self, written: str, spelling: str, edges: set[int]) -> bool:
        """Tell whether text that sounds like a spelling was meant to be it."""
        wrong = [i for i in range(len(written)) if written[i] != spelling[i]]
        if len(written) < _SHORTEST_TYPO or len(wrong) > len(written) // 2:
            return False
        # A wrong character that makes a word with its neighbour was probably meant.
        stands_alone = all(i in edges and i + 1 in edges for i in wrong)
        if len(written) <= _LONGEST_CHANCE_MATCH and not stands_alone:
            return False
        return not self._is_ordinary_text(written, wrong) and not contrast(written, spelling)

    def _is_ordinary_text(self, written: str, wrong: list[int]) -> bool:
        """Tell a whole word beside a very common character (癫痫 要) from a typo (糖尿 并)."""
        if wrong == [0]:
            character, rest = written[0], written[1:]
        elif wrong == [len(written) - 1]:
            character, rest = written[-1], written[:-1]
        else:
            return False
        is_word = rest in self.lexicon.by_spelling or self.language.idf(rest) < _EVERYDAY_WORD_IDF
        return is_word and self.language.idf(character) < _COMMON_CHARACTER_IDF


def _inside_latin_word(text: str, offset: int) -> bool:
    """Tell whether an offset falls between two Latin letters, or between two digits."""
    around = text[max(0, offset - 1) : offset + 1]
    return len(around) == 2 and around.isascii() and (around.isalpha() or around.isdigit())


def _is_accident(start: int, end: int, edges: set[int]) -> bool:
    """A short term may be bits of other words: 发烧 in 开发烧钱, 手 in 手机."""
    if end - start == 1:
        return start not in edges or end not in edges
    straddles_two_words = start not in edges and start + 1 in edges and end not in edges
    return end - start == 2 and straddles_two_words


def _best_cover(matches: list[_Match]) -> list[_Match]:
    """Choose matches that do not overlap: longest first, then leftmost."""
    taken: set[int] = set()
    chosen = []
    for match in sorted(matches, key=lambda match: (match.start - match.end, match.start)):
        offsets = range(match.start, match.end)
        if taken.isdisjoint(offsets):
            taken.update(offsets)
            chosen.append(match)
    return chosen
