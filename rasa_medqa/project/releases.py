"""Which matcher is live, with its thresholds, and those before it to roll back to."""

from __future__ import annotations

import shutil
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock

from rasa_medqa import pretrained
from rasa_medqa.answering.answerer import Thresholds
from rasa_medqa.errors import MedqaError
from rasa_medqa.files.atomic import read_versioned, write_versioned
from rasa_medqa.models.stored import DESCRIPTION

from .folder import Project

FORMAT = 1
_NAME_DIGITS = 12


@dataclass(frozen=True)
class Release:
    """A matcher (the shipped one has no name), and the threshold fitted for `wrong_rate`."""

    name: str = ""
    threshold: float | None = None
    wrong_rate: float | None = None

    @property
    def thresholds(self) -> Thresholds:
        """The fitted threshold, or the default."""
        return Thresholds(answer=self.threshold) if self.threshold else Thresholds()


class Releases:
    """A stack in one small file, which a running bot watches."""

    def __init__(self, project: Project) -> None:
        self._folder = project.state / "matchers"
        self._shipped = pretrained.MATCHER
        self.file = self._folder / "releases.json"

    def _read(self) -> list[Release]:
        if not self.file.exists():
            return [Release()]
        return [Release(**release) for release in read_versioned(self.file, FORMAT)["releases"]]

    def _write(self, releases: list[Release]) -> None:
        write_versioned(self.file, FORMAT, {"releases": list(map(asdict, releases))})

    def _lock(self) -> FileLock:
        self._folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self._folder / "releases.lock")

    def live(self) -> Release:
        """Return the release in use."""
        return self._read()[-1]

    def folder_of(self, release: Release) -> Path:
        """Return where a release's matcher is."""
        return self._folder / release.name if release.name else self._shipped

    def keep(self, model: Path) -> str:
        """Copy a matcher into the project, and return its name there."""
        name = uuid.uuid4().hex[:_NAME_DIGITS]
        for member in model.glob("member-*"):
            shutil.copytree(member, self._folder / name / member.name)
        shutil.copyfile(model / DESCRIPTION, self._folder / name / DESCRIPTION)
        return name

    def push(self, release: Release) -> None:
        """Make a release live."""
        with self._lock():
            self._write([*self._read(), release])

    def roll_back(self) -> Release:
        """Undo the last change of matcher or threshold, and return what is live now."""
        with self._lock():
            *earlier, _ = self._read()
            if not earlier:
                raise MedqaError("There is nothing to roll back: the shipped matcher is live.")
            self._write(earlier)
        return earlier[-1]
