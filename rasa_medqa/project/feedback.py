"""What users said about answers, and which suggestions they chose."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from rasa_medqa.files.database import Database

FORMAT = 1
Verdict = Literal["helpful", "unhelpful", "chosen"]
_SCHEMA = """
CREATE TABLE feedback (
    time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, sender TEXT NOT NULL, question TEXT NOT NULL,
    entry_id TEXT NOT NULL, verdict TEXT NOT NULL
);
"""


class Feedback:
    """The project's feedback table."""

    def __init__(self, state: Path) -> None:
        self._database = Database(state / "feedback.sqlite", FORMAT, _SCHEMA)

    def record(self, sender: str, question: str, entry_id: str, verdict: Verdict) -> None:
        """Add one verdict."""
        with self._database.connect() as connection:
            connection.execute(
                "INSERT INTO feedback (sender, question, entry_id, verdict) VALUES (?, ?, ?, ?)",
                (sender, question, entry_id, verdict),
            )

    def totals(self) -> dict[str, int]:
        """Return how often each verdict was given."""
        with self._database.connect() as connection:
            return dict(
                connection.execute("SELECT verdict, count(*) FROM feedback GROUP BY verdict")
            )
