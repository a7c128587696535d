"""What to import, and how."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rasa_medqa.knowledge.stores.protocol import Overwrite


@dataclass(frozen=True)
class Options:
    """How to import; see docs/knowledge.md. `headers` names the column of a field."""

    overwrite: Overwrite = False
    restore: bool = False
    dry_run: bool = False
    redact: bool = False
    encoding: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    # An upload must not make the server fetch anything.
    may_fetch: bool = True
    # Looking for new rows whose question another entry has reads the whole knowledge base.
    finds_duplicates: bool = False
    # The ids of rows to leave out, which count as repeated.
    left_out: Collection[str] = ()


@dataclass(frozen=True)
class Source:
    """A file, the name by which its owner knows it, and the origin of its entries."""

    path: Path
    name: str
    origin: str
    is_within_another: bool = False
