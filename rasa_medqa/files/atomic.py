"""Replaces a file in one step, so that a reader or a crash never meets half of it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rasa_medqa.errors import MedqaError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft's path; the draft becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_versioned(path: Path, version: int, content: Mapping[str, Any]) -> None:
    """Store JSON together with the number of its format."""
    with replacing(path) as draft:
        draft.write_text(json.dumps({"format": version, **content}, ensure_ascii=False), "utf-8")


def read_versioned(path: Path, version: int) -> dict[str, Any]:
    """Read what `write_versioned` stored, refusing a format newer than `version`."""
    try:
        content: dict[str, Any] = json.loads(path.read_text("utf-8"))
        found = int(content.pop("format"))
    except FileNotFoundError:
        raise MedqaError(f"{path} is missing.") from None
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise MedqaError(f"{path} is damaged ({error}).") from None
    if found > version:
        raise MedqaError(f"{path} was written by a newer rasa-medqa (format {found}). Upgrade.")
    return content
