"""A project's triage, as its files and its config.yml set it up."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from rasa_medqa import pretrained
from rasa_medqa.errors import MedqaError
from rasa_medqa.text.languages import LANGUAGES
from rasa_medqa.triage.detector import SENSITIVITIES, USUAL_SENSITIVITY, Triage
from rasa_medqa.triage.limits import Limit, read_limits
from rasa_medqa.triage.model import Model, TriageModel
from rasa_medqa.triage.phrases import fold
from rasa_medqa.triage.rules import RedFlag, read_red_flags

from .folder import Project
from .template import LIMITS, RED_FLAGS, starter_file


def _is_for_another_language(flags: list[RedFlag], code: str) -> bool:
    is_written_in = LANGUAGES[code].is_written_in
    return bool(flags) and not any(is_written_in(fold(flag.phrases[0])) for flag in flags)


def red_flags_of(project: Project, code: str, configured: str | None = None) -> list[RedFlag]:
    """Return the rules of a bot in the language `code`, and the starters' for other languages."""
    own = project.root / (configured or RED_FLAGS)
    if not configured and not own.exists():
        own = starter_file(RED_FLAGS, code)
    flags = read_red_flags(own)
    others = []
    for other in LANGUAGES:
        starter = starter_file(RED_FLAGS, other)
        # Configs of two languages may share a folder, whose one table then serves only one.
        is_covered = other == code and not _is_for_another_language(flags, code)
        if not is_covered and starter != own:
            others += read_red_flags(starter)
    return flags + others


def _detector_options(project: Project) -> dict[str, Any]:
    for step in project.pipeline():
        if str(step.get("name")).endswith("RedFlagDetector"):
            return step
    return {}


def limits_of(project: Project) -> list[Limit]:
    """Return the limits that `RedFlagDetector` is set up with."""
    configured = _detector_options(project).get("limits")
    return read_limits(project.root / configured if configured else project.file(LIMITS))


def _open_model(folder: Path, project: Project) -> Model:
    from rasa_medqa.triage.first_model import LINEAR, FirstModel

    if (folder / LINEAR).exists():
        return FirstModel(folder, project.language())
    return TriageModel(folder)


def open_triage(project: Project, model: Path | None = None) -> Triage:
    """Return triage as the bot would have it after training, or with another `model` folder."""
    options = _detector_options(project)
    sensitivity = options.get("sensitivity", USUAL_SENSITIVITY)
    if sensitivity not in SENSITIVITIES:
        raise MedqaError(f"config.yml: sensitivity should be from 0 to {SENSITIVITIES[-1]}.")
    code = str(options.get("language") or project.language_code())[:2].lower()
    return Triage(
        red_flags_of(project, code, options.get("red_flags")),
        limits_of(project),
        _open_model(model, project) if model else TriageModel(pretrained.TRIAGE),
        sensitivity,
    )
