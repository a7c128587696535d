"""Folds width, case and traditional characters, one character for one.

The result is as long as the input, so an offset into either is an offset into both.
"""

from __future__ import annotations

import re
import unicodedata
from functools import cache

from opencc import OpenCC

_MEANINGFUL = re.compile(r"[^\W_]|[+±↑↓<>≤≥%]|(?<![a-z])-|-(?![a-z\d])|(?<=\d)[.:/~](?=\d)")
# Unicode's categories of controls, format marks, surrogates and separators.
_INVISIBLE = ("Cc", "Cf", "Cs", "Zs", "Zl", "Zp")


@cache
def _simplifier() -> OpenCC:
    return OpenCC("tw2s")


def _fold(char: str) -> str:
    if char == "\n":
        return char
    if unicodedata.category(char) in _INVISIBLE:
        return " "
    folded = unicodedata.normalize("NFKC", char).lower()
    if len(folded) != 1:
        return char
    # What GB 2312 holds is simplified already; OpenCC would turn 么 into 幺.
    if folded == "著" or not folded.encode("gb2312", "ignore"):
        simplified: str = _simplifier().convert(folded)
        return simplified if len(simplified) == 1 else folded
    return folded


class _Folded(dict[int, str]):
    """A table for `str.translate`, which fills as characters are met."""

    def __missing__(self, code: int) -> str:
        self[code] = _fold(chr(code))
        return self[code]


_FOLDED = _Folded()


def normalise(text: str) -> str:
    """Return the folded text, with invisible characters as spaces."""
    return text.translate(_FOLDED)


def squeeze(text: str) -> str:
    """Return only the letters and digits of the folded text, for comparing two texts."""
    return "".join(filter(str.isalnum, normalise(text)))


def verbatim_form(text: str) -> str:
    """Return the letters and digits of the folded text, and the signs that change a meaning."""
    return "".join(_MEANINGFUL.findall(normalise(text)))
