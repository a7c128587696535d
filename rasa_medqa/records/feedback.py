"""What users said about answers, which suggestions they chose, and what the bot declined."""

from __future__ import annotations

import logging
from typing import Literal

import sqlalchemy as sa

from rasa_medqa.errors import UnavailableError

from .database import FEEDBACK, Records, storable

Verdict = Literal["helpful", "unhelpful", "chosen", "declined"]
logger = logging.getLogger(__name__)


class Feedback:
    """The feedback table."""

    def __init__(self, records: Records) -> None:
        self._records = records

    def record(self, sender: str, question: str, entry_id: str, verdict: Verdict) -> None:
        """Add one verdict. A database that is down must not cost the user their reply."""
        texts = {"sender": sender, "question": question, "entry_id": entry_id}
        try:
            values = {name: storable(text) for name, text in texts.items()}
            self._records.add(FEEDBACK, verdict=verdict, handled=False, **values)
        except UnavailableError as error:
            logger.error("%s", error)

    def totals(self) -> dict[str, int]:
        """Return how often each verdict was given."""
        query = sa.select(FEEDBACK.c.verdict, sa.func.count()).group_by(FEEDBACK.c.verdict)
        return dict(self._records.rows(query))
