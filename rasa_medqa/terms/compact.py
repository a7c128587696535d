"""Reads 维生素 B12 as 维生素B12, and Ⅱ型 as 2型, while keeping the way back to the text."""

from __future__ import annotations

import re

_NUMERALS = {
    spelling: str(number)
    for number, spellings in enumerate(("i", "ii Ⅱ ⅱ", "iii Ⅲ ⅲ", "iv Ⅳ ⅳ"), 1)
    for spelling in spellings.split()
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
    for found in (*_LOOSE.finditer(text), None):
        end = found.start() if found else len(text)
        characters += text[position:end]
        stretches += [(offset, offset + 1) for offset in range(position, end)]
        if found:
            position = found.end()
            if found[0] in _NUMERALS:
                characters.append(_NUMERALS[found[0]])
                stretches.append(found.span())
    return "".join(characters), stretches
