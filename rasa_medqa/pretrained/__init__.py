"""The weights that ship with the package; each folder has a model card."""

from pathlib import Path

_HERE = Path(__file__).parent
CHARACTERS = _HERE / "characters"
INTENT = _HERE / "intent"
ENTITIES = _HERE / "entities"
TRIAGE = _HERE / "triage"
MATCHER = _HERE / "matcher"
LINKER = _HERE / "linker"


def captioner(language: str) -> Path:
    """Return the folder of a language's caption decoder."""
    return _HERE / f"captioner-{language}"
