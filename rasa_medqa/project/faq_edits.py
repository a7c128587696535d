"""Tells an edit of faq.csv from a file that was only half saved."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.stores.protocol import MergeReport

# An edit that removes this many entries waits for a person.
_MANY = 10
# So does one that removes this many, if they are most of the file.
_A_FEW = 3
_TEXTS = ("answer", "topic", "source", "link")


def _is_cut_from(new: Entry, old: Entry) -> bool:
    """Tell whether an entry is its earlier version with the end of its texts missing."""
    pairs = [(getattr(new, name), getattr(old, name)) for name in _TEXTS]
    is_shorter = any(short != whole for short, whole in pairs)
    return is_shorter and all(whole.startswith(short) for short, whole in pairs)


def _has_shortened(last: Entry, report: MergeReport) -> bool:
    changes = report.examples.get("changed", ())
    earlier = [change.record.latest for change in changes if change.offered == last]
    return any(old and _is_cut_from(last, old) for old in earlier)


def _ends_with_whole_line(path: Path) -> bool:
    # In UTF-16, a zero byte follows the line break.
    return path.read_bytes().rstrip(b"\0").endswith((b"\n", b"\r"))


def reason_to_hold_back(path: Path, entries: Sequence[Entry], report: MergeReport) -> str:
    """Say why the file's entries should wait for a person. `report` is a dry run of their merge."""
    removed = report.removed
    is_most = removed >= _A_FEW and removed > len(entries)
    if removed >= _MANY or is_most or (removed and not entries):
        return f"would remove {removed} of its entries"
    if not entries:
        return ""
    is_shortened = _has_shortened(entries[-1], report)
    # A cut through a character can make all the text read as another encoding.
    has_lost_text = removed or is_shortened or report.changed >= _MANY
    if (is_shortened and removed) or (has_lost_text and not _ends_with_whole_line(path)):
        return f"seems to be cut off in the row of “{entries[-1].question}”"
    return ""
