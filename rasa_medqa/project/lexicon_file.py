"""A project's lexicon.csv, as staff change it while the bot runs."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from filelock import BaseFileLock, FileLock

from rasa_medqa.terms.files import read_lexicon, replace_terms
from rasa_medqa.terms.lexicon import Lexicon, Term

from .folder import Project
from .template import LEXICON


class LexiconFile:
    """Reads and changes the lexicon. Until its first change, a project may use the starter's."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.target = project.root / LEXICON

    def source(self) -> Path:
        """Return the file that is in use."""
        return self._project.file(LEXICON)

    def lock(self) -> BaseFileLock:
        """Return the lock that every change holds."""
        self._project.state.mkdir(exist_ok=True)
        return FileLock(self._project.state / "lexicon.lock")

    def read(self) -> Lexicon:
        """Return the file's terms, without those of Rasa's training data."""
        return read_lexicon(self.source())

    def replace(self, old: Sequence[Term], new: Sequence[Term]) -> None:
        """Put terms in the place of others, unless those have changed. Hold the lock."""
        replace_terms(self.source(), old, new, self.target)
