"""The parts of the matcher that can be switched."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

from rasa_medqa.errors import MedqaError

_CHOICES = {
    "encoder": ("none", "lstm", "gru", "cnn"),
    "layers": (1, 2),
    "interaction": ("alignment", "pooling", "none"),
    "output": ("mlp", "cosine"),
}
# The settings that do not stay strings.
_TYPED_VALUES = {"true": True, "false": False, "1": 1, "2": 2}


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """docs/matcher.md describes each part."""

    characters: bool = True
    words: bool = True
    match_features: bool = True
    position_weights: bool = False
    encoder: str = "none"
    layers: int = 1
    shared: bool = True
    interaction: str = "alignment"
    output: str = "mlp"

    def __post_init__(self) -> None:
        for field in fields(self):
            allowed = _CHOICES.get(field.name, (True, False))
            if getattr(self, field.name) not in allowed:
                choices = ", ".join(str(choice).lower() for choice in allowed)
                raise MedqaError(f"The matcher's {field.name} should be one of: {choices}.")

    @classmethod
    def parse(cls, settings: list[str]) -> Architecture:
        """Read settings such as `encoder=gru`."""
        names = [field.name for field in fields(cls)]
        values: dict[str, Any] = {}
        for setting in settings:
            name, _, value = setting.partition("=")
            if name not in names:
                raise MedqaError(f"The matcher has no part {name!r}. It has: {', '.join(names)}.")
            values[name] = _TYPED_VALUES.get(value.lower(), value)
        return cls(**values)
