"""Splits long text at sentence ends, for platforms that limit a message."""

from __future__ import annotations

import re
import unicodedata

_SENTENCE_END = re.compile(r"[。！？；\n][”）]?|[.!?]\s")
_PAUSE = re.compile(r"[，、,\s]")
# A break within the first third would waste most of the page.
_SHORTEST_PAGE_SHARE = 1 / 3


def _clings(text: str, at: int) -> bool:
    """An accent, a skin tone or a joined emoji belongs to the character before it."""
    return unicodedata.category(text[at]) in ("Mn", "Me", "Sk") or "\u200d" in text[at - 1 : at + 1]


def _best_break(fitting: str) -> int:
    """Return the end of the last sentence, or else of the last pause, or else of the text."""
    for pattern in (_SENTENCE_END, _PAUSE):
        ends = [found.end() for found in pattern.finditer(fitting)]
        if ends and ends[-1] > _SHORTEST_PAGE_SHARE * len(fitting):
            return ends[-1]
    return len(fitting)


def paginate(text: str, limit: int, encoding: str = "utf-8") -> list[str]:
    """Return parts of at most `limit` bytes each in that encoding."""
    pages = []
    while text := text.strip():
        encoded = text[:limit].encode(encoding, "replace")
        # Decoding drops a character that the limit has cut in two.
        fitting = encoded[:limit].decode(encoding, "ignore")
        cut = len(fitting)
        if cut < len(text):
            cut = _best_break(fitting)
            while cut > 1 and _clings(text, cut):
                cut -= 1
        pages.append(text[:cut].rstrip())
        text = text[cut:]
    return pages
