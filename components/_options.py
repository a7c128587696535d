"""The options that config.yml gives a component or a policy, and the language that it has."""

from __future__ import annotations

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, Extra, StrictStr, ValidationError, confloat, conint
from rasa.engine.graph import ExecutionContext
from rasa.shared.exceptions import InvalidConfigException

from rasa_medqa.files.yaml import read_yaml
from rasa_medqa.project.folder import Project
from rasa_medqa.triage.detector import SENSITIVITIES

if TYPE_CHECKING:
    Count = int
    Sensitivity = int
    Share = float
else:
    Count = conint(strict=True, ge=1)
    Sensitivity = conint(strict=True, ge=SENSITIVITIES[0], le=SENSITIVITIES[-1])
    # YAML reads a bare 1 as an integer, which a strict float refuses.
    Share = confloat(strict=True, gt=0, le=1) | conint(strict=True, ge=1, le=1)

Self = TypeVar("Self", bound="Options")
# The one node of Rasa's training graph that is told the config's language.
_NLU_DATA_NODE = "nlu_training_data_provider"


class Options(BaseModel, extra=Extra.forbid):
    """Each component lists its own in a subclass."""

    @classmethod
    def read(cls: type[Self], component: str, config: Mapping[str, Any]) -> Self:
        """Check a component's config. An option that is left empty has its default."""
        names = ", ".join(cls.__fields__)
        for name in config:
            if name not in cls.__fields__:
                raise InvalidConfigException(
                    f"{component} has no option '{name}'. It has: {names}."
                )
        try:
            return cls(**{name: value for name, value in config.items() if value is not None})
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0])
            raise InvalidConfigException(
                f"{component}: {config[name]!r} will not do for '{name}' ({fault['msg']})."
            ) from None


class LanguageOptions(Options):
    """Without `language`, a component has that of the config that Rasa trains from."""

    language: StrictStr | None = None

    def language_code(self, context: ExecutionContext | None) -> str:
        """Return the two letters of the language, so that zh-CN is Chinese."""
        # `rasa train core` has no such node.
        node = context.graph_schema.nodes.get(_NLU_DATA_NODE) if context else None
        of_config = node.config.get("language") if node else None
        return str(self.language or of_config or language_in_training())[:2].lower()


def language_in_training() -> str:
    """Return the language of the config that the command line names, or else the project's.

    Rasa's cache does not see a config's language, and tells `fingerprint_addon` nothing of it.
    """
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("-c", "--config", nargs="*", default=[])
    named = [Path(name) for name in parser.parse_known_args()[0].config]
    if named and named[0].suffix in (".yml", ".yaml"):
        return str(read_yaml(named[0]).get("language") or "zh")[:2].lower()
    return Project().language_code()
