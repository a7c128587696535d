"""Tells whether a mention is denied. A denial never reaches outside its clause."""

from __future__ import annotations

from collections.abc import Iterable

from .language import Language, Negation
from .sentence import Span

# How many characters on each side of a mention are read.
_REACH = 60
# How many characters around a cue's start show that it is no denial, as in 有没有.
_CUE_CONTEXT = 2
# Only these can have ended, or hold their own denial. 退烧药没有了 denies no drug.
_DENIABLE = frozenset({"symptom", "disease", "crowd", "physiology", "term"})


def denials(text: str, mentions: Iterable[Span], language: Language) -> dict[Span, tuple[int, int]]:
    """Map each denied mention in normalised text to the stretch that it fills with its denial."""
    found: dict[Span, tuple[int, int]] = {}
    previous: Span | None = None
    for mention in sorted(mentions):
        extent = _denial(text, mention, language.negation)
        if not extent and previous and previous in found and previous.end == mention.start:
            # 没有发烧咳嗽 denies both; 不发烧咳嗽 leaves the cough standing.
            opening = found[previous][0]
            if language.negation.denied_run.match(text[opening : previous.start]):
                extent = (opening, mention.end)
        if extent:
            found[mention] = extent
        previous = mention
    return found


def _denial(text: str, mention: Span, patterns: Negation) -> tuple[int, int] | None:
    """Return the stretch of one mention with its denial, or None if it is not denied."""
    words = text[mention.start : mention.end]
    before = patterns.clause_break.split(text[max(0, mention.start - _REACH) : mention.start])[-1]
    after = patterns.clause_break.split(text[mention.end : mention.end + _REACH])[0]
    if patterns.undone_after.match(after) or patterns.relief.fullmatch(words):
        return None
    listed = patterns.denied_list.search(before)
    # "No fever, cough or rash" denies the cough; "no fever, cough since Monday" does not.
    if before.endswith(", ") and not patterns.list_goes_on.match(after):
        listed = None
    if cue := patterns.denied_before.search(before) or listed:
        start = mention.start - len(cue.group())
        if patterns.not_a_denial.search(text[max(0, start - _CUE_CONTEXT) : start + _CUE_CONTEXT]):
            return None
        return start, mention.end
    if mention.type not in _DENIABLE:
        return None
    in_context = before[-1:] + words
    if patterns.denied_inside.match(words) and not patterns.not_a_denial.search(in_context):
        return mention.start, mention.end
    if cue := patterns.denied_after.match(after):
        end = mention.end + cue.end()
        if not patterns.asked_after.match(text, end) and not patterns.relapse.match(text, end):
            return mention.start, end
    return None
