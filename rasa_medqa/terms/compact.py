"""Reads 维生素 B12 as 维生素B12, and Ⅱ型 as 2型, while keeping the way back to the text."""

from __future__ import annotations

import re
from itertools import pairwise

_NUMERALS = {
    "i": "1",
    **dict.fromkeys(("ii", "Ⅱ", "ⅱ"), "2"),
    **dict.fromkeys(("iii", "Ⅲ", "ⅲ"), "3"),
    **dict.fromkeys(("iv", "Ⅳ", "ⅳ"), "4"),
}
_LOOSE = re.compile(
    rf"(?<![a-z])(?:{'|'.join(_NUMERALS)})(?= *[型期级度类])"
    # Spaces between two Latin words or numbers do part them.
    r"|(?<=[^a-z\d ]) +|(?<=[a-z\d]) +(?=[^a-z\d ])"
)


def is_compact(text: str) -> bool:
    """Tell whether `compact` would leave a text as it is."""
    return not _LOOSE.search(text)


def compact(text: str) -> tuple[str, list[tuple[int, int]]]:
    """Return normalised text without its loose spaces, and each character's stretch of `text`."""
    characters: list[str] = []
    stretches: list[tuple[int, int]] = []
    position = 0
    for found in _LOOSE.finditer(text):
        characters += text[position : found.start()]
        stretches += pairwise(range(position, found.start() + 1))
        if found[0] in _NUMERALS:
            characters.append(_NUMERALS[found[0]])
            stretches.append(found.span())
        position = found.end()
    characters += text[position:]
    stretches += pairwise(range(position, len(text) + 1))
    return "".join(characters), stretches
