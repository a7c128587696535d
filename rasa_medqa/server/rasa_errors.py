"""Turns Rasa's wrapped errors into one message."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from rasa.shared.exceptions import RasaException

from rasa_medqa.errors import MedqaError


@contextmanager
def plain_errors() -> Iterator[None]:
    """Raise the user's mistake that lies under Rasa's graph errors; a real fault stays as it is."""
    try:
        yield
    except Exception as error:
        causes: list[BaseException] = [error]
        while causes[-1].__cause__:
            causes.append(causes[-1].__cause__)
        for cause in reversed(causes):
            if isinstance(cause, MedqaError | RasaException):
                raise MedqaError(str(cause)) from None
        raise
