"""The life cycle that the NLU components share."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from rasa.engine.graph import ExecutionContext, GraphComponent
from rasa.engine.storage.resource import Resource
from rasa.engine.storage.storage import ModelStorage

from rasa_medqa.errors import MedqaError
from rasa_medqa.project.fingerprint import package_fingerprint
from rasa_medqa.project.template import starter_file
from rasa_medqa.text.language import Language
from rasa_medqa.text.languages import get_language

from ._options import LanguageOptions, language_in_training

Self = TypeVar("Self", bound="Component")
_LANGUAGE = "language.txt"


def data_file(configured: str | None, default: str, language: Language | None = None) -> Path:
    """Return the file that an option names, or the project's own, or the language's starter's."""
    if configured:
        return Path(configured)
    if Path(default).exists():
        return Path(default)
    return starter_file(default, language.code if language else language_in_training())


def file_fingerprint(path: Path) -> str:
    """Return a digest of a data file, the package and the language. Rasa's cache sees none."""
    content = path.read_bytes() if path.is_file() else b""
    return package_fingerprint() + language_in_training() + hashlib.sha256(content).hexdigest()


class Component(GraphComponent):
    """Checks its options at once, and never loads quietly as untrained.

    Its language is its `language` option, or else that of Rasa's config. The model keeps it.
    """

    OPTIONS: ClassVar[type[LanguageOptions]]

    def __init__(self, config: dict[str, Any], storage: ModelStorage, resource: Resource) -> None:
        self._options = self.OPTIONS.read(type(self).__name__, config)
        self._storage = storage
        self._resource = resource
        self._language_code = "zh"

    @classmethod
    def get_default_config(cls) -> dict[str, Any]:
        """Return the options' defaults."""
        return cls.OPTIONS().dict()

    @property
    def _language(self) -> Language:
        return get_language(self._language_code)

    @classmethod
    def create(
        cls: type[Self],
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
    ) -> Self:
        """Make an untrained component."""
        component = cls(config, model_storage, resource)
        component._language_code = component._options.language_code(execution_context)
        return component

    @classmethod
    def load(
        cls: type[Self],
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
        **kwargs: Any,
    ) -> Self:
        """Load what `train` stored."""
        component = cls(config, model_storage, resource)
        try:
            with model_storage.read_from(resource) as folder:
                component._language_code = (folder / _LANGUAGE).read_text()
                component._read(folder)
        except ValueError as error:
            raise MedqaError(
                f"The model holds nothing for {cls.__name__}. Train it again."
            ) from error
        return component

    @classmethod
    def fingerprint_addon(cls, config: dict[str, Any]) -> str:
        """Train again after an upgrade."""
        return package_fingerprint() + language_in_training()

    @contextmanager
    def _storing(self) -> Iterator[Path]:
        """Yield the component's folder in the model, which keeps its language."""
        with self._storage.write_to(self._resource) as folder:
            (folder / _LANGUAGE).write_text(self._language_code)
            yield folder

    def _read(self, folder: Path) -> None:
        """Get ready to process messages, from what `train` wrote into this folder."""
        raise NotImplementedError
