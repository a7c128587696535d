"""`medqa backup`, `restore` and `forget`: looking after what is stored."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from rasa_medqa.plurals import counted
from rasa_medqa.project.folder import Project

from .output import Json, emit


def backup(file: Path, as_json: Json = False) -> None:
    """Write the knowledge base, conversations, feedback and matchers into one zip file."""
    from rasa_medqa.project.backup import back_up

    back_up(Project().require(), file)
    emit(as_json, {"file": str(file)}, f"Wrote {file}. It holds health data: keep it safe.")


def restore(
    file: Path,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace what is stored.")] = False,
    as_json: Json = False,
) -> None:
    """Load a backup into the stores that endpoints.yml names. Stop the bot first."""
    from rasa_medqa.project import backup

    backup.restore(Project().require(), file, overwrite=overwrite)
    emit(as_json, {"file": str(file)}, f"Restored {file}.")


def forget(sender: str, as_json: Json = False) -> None:
    """Remove all that is stored about one person."""
    from rasa_medqa.project.forgetting import forget_sender

    removed = forget_sender(Project().require(), sender)
    unknown = f"Nothing is stored about {sender}. Give the whole id, such as web:… or wechat:…"
    text = f"Removed {counted(removed, 'record')} of {sender}." if removed else unknown
    emit(as_json, {"removed": removed}, text)
