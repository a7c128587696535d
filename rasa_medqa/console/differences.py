"""How two versions of an entry differ, as the console marks it."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from rasa_medqa.knowledge.entry import Entry

from .calls import Json

_COMPARED = (
    "question",
    "alternatives",
    "answer",
    "audience",
    "topic",
    "source",
    "link",
    "reviewer",
    "review_date",
)
# A number is one piece, so that a dose which goes from 2.5 to 25 is marked whole.
_WORDS = re.compile(r"\d+(?:[.,]\d+)*|[A-Za-z]+|.", re.DOTALL)
_SENTENCES = re.compile(r"[^。！？!?\n]+|.", re.DOTALL)
# Comparing takes time with the square of the length, so a longer text is compared by sentences.
_MOST_WORDS = 1500
# Texts that share less than this read better as one removed and one added.
_LEAST_SHARED = 0.4


def _pieces(old: str, new: str) -> list[tuple[str, str]]:
    """Return the stretches of both texts, each marked as same, removed or added."""
    before = _WORDS.findall(old)
    after = _WORDS.findall(new)
    is_long = max(len(before), len(after)) > _MOST_WORDS
    if is_long:
        before = _SENTENCES.findall(old)
        after = _SENTENCES.findall(new)
    matcher = SequenceMatcher(None, before, after, autojunk=is_long)
    pieces = []
    if matcher.ratio() < _LEAST_SHARED:
        pieces = [("removed", old), ("added", new)]
    else:
        for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            old_text = "".join(before[old_start:old_end])
            new_text = "".join(after[new_start:new_end])
            if kind == "equal":
                pieces.append(("same", old_text))
            else:
                pieces += [("removed", old_text), ("added", new_text)]
    return [(mark, text) for mark, text in pieces if text]


def _text(entry: Entry | None, name: str) -> str:
    if not entry:
        return ""
    return "\n".join(entry.alternatives) if name == "alternatives" else str(getattr(entry, name))


def difference(old: Entry | None, new: Entry | None) -> list[Json]:
    """Return each field that differs, with its marked pieces."""
    fields = []
    for name in _COMPARED:
        before, after = _text(old, name), _text(new, name)
        if before != after:
            fields.append({"field": name, "pieces": _pieces(before, after)})
    return fields
