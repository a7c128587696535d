"""What an import reports about each file."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from rasa_medqa.knowledge.stores.protocol import Difference, Kind


@dataclass
class Details:
    """What a preview shows beyond a summary. The lists of ids are whole, unlike the examples."""

    examples: dict[Kind, list[Difference]] = field(default_factory=dict)
    removed_earlier: list[str] = field(default_factory=list)
    duplicates: list[str] = field(default_factory=list)
    lacks_header: bool = False


@dataclass
class Summary:
    """What became of a file's rows, or the `error` for which it was refused.

    `conflicts` are ids; the other lists hold questions, or a sentence for each row.
    """

    file: str
    error: str = ""
    is_document: bool = False
    rows: int = 0
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    repeated: int = 0
    removed: int = 0
    awaiting_review: int = 0
    unanswered: int = 0
    conflicts: list[str] = field(default_factory=list)
    conflict_questions: list[str] = field(default_factory=list)
    removed_earlier: list[str] = field(default_factory=list)
    rival_answers: list[str] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    encoding: str = ""
    sample: str = ""
    dry_run: bool = False
    # The key by which the import is undone, if it has changed something.
    batch: str = ""
    details: Details = field(default_factory=Details, compare=False)

    def to_json(self) -> dict[str, Any]:
        """Return the fields by name, without the details."""
        return {name: value for name, value in vars(self).items() if name != "details"}
