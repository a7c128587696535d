"""The call behind the list from which staff pick an entry."""

from __future__ import annotations

from rasa_medqa.knowledge.entry import LONGEST_QUESTION

from .calls import WRITERS, Context, Json, call

_MOST_ENTRIES = 5
_LONGEST_EXCERPT = 150


@call(*WRITERS)
def nearest(context: Context, text: str) -> Json:
    """Return the entry with this id, and those that come nearest to answering this text."""
    answerer = context.answerer
    text = text.strip()[:LONGEST_QUESTION]
    if not text:
        return {"entries": []}
    entries = [candidate.entry for candidate in answerer.ask(text).candidates]
    if named := context.store.get(text):
        entries = [named, *(entry for entry in entries if entry.id != named.id)]
    return {
        "entries": [
            {"id": e.id, "question": e.question, "answer": e.answer_words[:_LONGEST_EXCERPT]}
            for e in entries[:_MOST_ENTRIES]
        ]
    }
