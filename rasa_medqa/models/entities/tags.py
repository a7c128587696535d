"""Spans as one tag a character, and the best path through tag scores.

Tag 0 is outside. Each type then has four: begin, inside, end and single.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from rasa_medqa.text.sentence import Span

_TAGS_A_TYPE = 4
_BEGIN = 0
_INSIDE = 1
_END = 2
_SINGLE = 3
# A score that no path recovers from. Minus infinity would give NaNs in training.
FORBIDDEN = -1e4


def tag_count(types: Sequence[str]) -> int:
    """Return how many tags these entity types need."""
    return 1 + _TAGS_A_TYPE * len(types)


def to_tags(length: int, spans: Iterable[Span], types: Sequence[str]) -> np.ndarray:
    """Tag a text; of spans that overlap, the first is kept."""
    tags = np.zeros(length, np.int32)
    for span in spans:
        if 0 <= span.start < span.end <= length and not tags[span.start : span.end].any():
            first = 1 + _TAGS_A_TYPE * types.index(span.type)
            tags[span.start : span.end] = first + _INSIDE
            tags[span.start] = first + _BEGIN
            tags[span.end - 1] = first + (_END if span.end - span.start > 1 else _SINGLE)
    return tags


def to_spans(tags: Sequence[int], types: Sequence[str]) -> list[Span]:
    """Read the spans off a well-formed path."""
    spans = []
    start = 0
    for offset, tag in enumerate(tags):
        if tag == 0:
            continue
        kind, part = divmod(tag - 1, _TAGS_A_TYPE)
        if part in (_BEGIN, _SINGLE):
            start = offset
        if part in (_END, _SINGLE):
            spans.append(Span(start, offset + 1, types[kind]))
    return spans


def grammar(count: int) -> np.ndarray:
    """Return what to add to the transitions so that only well-formed paths can win."""
    kind, part = np.divmod(np.arange(count) - 1, _TAGS_A_TYPE)
    in_entity = kind >= 0
    leaves_open = in_entity & ((part == _BEGIN) | (part == _INSIDE))
    continues = in_entity & ((part == _INSIDE) | (part == _END))
    same_type = kind[:, None] == kind
    # Rows are the tag before. An open entity must go on in its type, and nothing else may go on.
    allowed = np.where(leaves_open[:, None], continues & same_type, ~continues)
    return np.where(allowed, 0, FORBIDDEN).astype(np.float32)


def viterbi(scores: np.ndarray, transitions: np.ndarray) -> list[int]:
    """Return the best path. Paths come from tag 0 and return to it, as they do in training."""
    best = transitions[0] + scores[0]
    backpointers = []
    for row in scores[1:]:
        arrivals = best[:, None] + transitions
        backpointers.append(arrivals.argmax(0))
        best = arrivals.max(0) + row
    path = [int((best + transitions[:, 0]).argmax())]
    for previous in reversed(backpointers):
        path.append(int(previous[path[-1]]))
    return path[::-1]
