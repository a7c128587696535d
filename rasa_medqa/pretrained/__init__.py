"""The weights that ship with the package; each folder has a model card."""

from pathlib import Path

_HERE = Path(__file__).parent
CHARACTERS = _HERE / "characters"
ENCODER = _HERE / "encoder"
INTENT = _HERE / "intent"
ENTITIES = _HERE / "entities"
TRIAGE = _HERE / "triage"
MATCHER = _HERE / "matcher"
LINKER = _HERE / "linker"


def of(kind: str, language: str) -> Path:
    """Return the folder for a language's code. Only Chinese has every kind."""
    return _HERE / (kind if language == "zh" else f"{kind}-{language}")
