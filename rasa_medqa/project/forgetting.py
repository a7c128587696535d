"""Removes one person from everything that a project stores."""

from __future__ import annotations

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.database import empty_log
from rasa_medqa.knowledge.workspace import erase_wording
from rasa_medqa.records.database import LESSONS

from .folder import Project

# How long a reader of the old text is waited for.
WAIT_SECONDS = 20


def forget_sender(project: Project, sender: str) -> int:
    """Remove their conversations, feedback, photos, and the wordings that only they have used."""
    records = project.records()
    for attached in records.rows(LESSONS.select().filter_by(sender=sender)):
        store = project.store(project.tokenizer())
        askers = records.rows(LESSONS.select().filter_by(question=attached.question))
        if all(asker.sender == sender for asker in askers):
            erase_wording(store, attached.entry_id, attached.question)
    alerts = project.outbox().forget(sender)
    removed = alerts + project.short_lived_values().forget(sender) + records.forget(sender)
    for path in project.databases():
        if not empty_log(path, WAIT_SECONDS):
            raise MedqaError(
                f"The records of {sender} are removed, but their text is still in {path}, which "
                "another program is reading, perhaps a backup. When it has ended, run this again."
            )
    return removed
