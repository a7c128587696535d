"""The project's trained Rasa model, made again only when the bot's files have changed."""

from __future__ import annotations

import gzip
import hashlib
import logging
import zlib
from pathlib import Path

from filelock import FileLock

from rasa_medqa.errors import MedqaError
from rasa_medqa.project.fingerprint import bot_fingerprint
from rasa_medqa.project.folder import Project

from .children import child

logger = logging.getLogger(__name__)


def model_path(project: Project) -> Path:
    """Return where the model for the bot's present files is, or would be."""
    name = hashlib.sha256(bot_fingerprint(project).encode()).hexdigest()[:16]
    return project.state / "models" / f"{name}.tar.gz"


def check_archive(model: Path) -> None:
    """Refuse a model file that is cut short or altered."""
    try:
        with gzip.open(model) as archive:
            if not archive.read():
                raise EOFError
    except (OSError, EOFError, zlib.error):
        raise MedqaError(f"{model} is damaged. Delete it, and the bot is trained again.") from None


def trained_model(project: Project) -> Path:
    """Return the model, training it first if it must."""
    model = model_path(project)
    model.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(model.parent / "training.lock"):
        if not model.exists():
            logger.info("Training the bot. With the starter files, that takes a minute or two.")
            with child("rasa_medqa.server.train_child", str(model)) as process:
                if process.wait():
                    raise MedqaError("Training failed, for the reason above.")
            for old in set(model.parent.glob("*.tar.gz")) - {model}:
                old.unlink()
    check_archive(model)
    return model
