"""Keeps telemetry off and the libraries' start-up chatter out of the user's sight."""

from __future__ import annotations

import logging
import os
import warnings

# Rasa gives the last two for every domain with slots, and for any extractor but its own.
_NOISE = ("pkg_resources", "Slot auto-fill has been removed", "add one of MitieEntityExtractor")


def quieten(level: int = logging.WARNING) -> None:
    """Call before importing Rasa or TensorFlow. `level` is that of this package's own log."""
    os.environ.setdefault("RASA_TELEMETRY_ENABLED", "false")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("SQLALCHEMY_SILENCE_UBER_WARNING", "1")

    def show(message: Warning | str, category: type[Warning], *details: object) -> None:
        # Filters will not do: Rasa's dependencies reset them as they are imported.
        outdated = issubclass(category, DeprecationWarning | FutureWarning)
        if not outdated and not any(words in str(message) for words in _NOISE):
            logging.getLogger(__name__).warning("%s", message)

    warnings.showwarning = show  # type: ignore[assignment]
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    logging.getLogger("rasa_medqa").setLevel(level)
    logging.getLogger("tensorflow").setLevel(logging.ERROR)
