"""Digests that tell when a bot must be trained again."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from rasa_medqa import pretrained
from rasa_medqa.text.languages import LANGUAGES

from .folder import Project
from .template import LIMITS, RED_FLAGS, STARTER, starter_file

# The options of a pipeline's step that name a file.
_FILE_OPTIONS = ("lexicon", "red_flags", "limits")


def _digest(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        if path.is_file():
            digest.update(path.name.encode("utf-8", "replace"))
            digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


@cache
def package_fingerprint() -> str:
    """Cover this package's version, and the code and weights that training depends on."""
    package = Path(__file__).parents[1]
    code: list[Path] = []
    for part in ("text", "terms", "models"):
        code += sorted((package / part).rglob("*.py"))
    networks = (pretrained.INTENT, pretrained.ENTITIES, pretrained.TRIAGE)
    models = [folder / "model.json" for folder in networks]
    # A project without its own tables, or in another language, is trained with these.
    tables = [starter_file(RED_FLAGS, language) for language in LANGUAGES] + [STARTER / LIMITS]
    return version("rasa-medqa") + _digest(code + models + tables)


def bot_fingerprint(project: Project) -> str:
    """Cover every file that `rasa train` reads. Answers are not among them."""
    config = project.root / "config.yml"
    named: list[Path] = []
    for step in project.pipeline():
        named += [project.root / str(step[option]) for option in _FILE_OPTIONS if step.get(option)]
    data = [
        path
        for path in sorted((project.root / "data").rglob("*"))
        if path.suffix in (".yml", ".yaml", ".json", ".txt")
        or path.name in ("lexicon.csv", "red_flags.csv", "limits.csv")
    ]
    domain = [project.domain, *sorted(project.domain.rglob("*.y*ml"))]
    return package_fingerprint() + _digest([config, *domain, *named, *data])
