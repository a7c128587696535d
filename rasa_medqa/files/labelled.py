"""Reads texts labelled with an intent or with entities."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from rasa_medqa.text.sentence import Span

from .tables import Row, read_table

ENTITY_COLUMNS = {"text": (), "entities": (), "speaker": ()}


def read_intents(path: Path) -> Iterator[tuple[str, str]]:
    """Yield each row's text and intent."""
    columns = {"text": ("文本", "问题"), "intent": ("label", "意图")}
    for row in read_table(path, columns, columns):
        yield row.text("text", required=True), row.text("intent", required=True)


def marked_spans(row: Row) -> tuple[str, list[Span]]:
    """Return a row's text, untrimmed so that offsets hold, and its entities."""
    row.text("text")  # It refuses a faulty row.
    text = str(row.values.get("text") or "")
    entities = row.values.get("entities")
    if not isinstance(entities, list):
        raise row.error("'entities' should be a list")
    spans = []
    for entity in entities:
        match entity:
            case {"start": int(start), "end": int(end), "entity": str(kind)} if kind:
                if not 0 <= start < end <= len(text):
                    raise row.error(f"the entity from {start} to {end} is not inside the text")
                spans.append(Span(start, end, kind))
            case _:
                raise row.error(
                    "each entity needs the numbers 'start' and 'end', and its type as 'entity'"
                )
    return text, spans


def read_entities(path: Path) -> Iterator[tuple[str, list[Span]]]:
    """Yield each row's text and entities."""
    return map(marked_spans, read_table(path, ENTITY_COLUMNS, ["text", "entities"]))
