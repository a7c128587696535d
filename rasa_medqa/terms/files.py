"""Reads and writes the lexicon, and reads other people's word lists."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rasa_medqa.files.atomic import replacing
from rasa_medqa.files.encoding import read_lines
from rasa_medqa.files.tables import Row, join_items, read_table, write_csv
from rasa_medqa.text.normalise import normalise

from .lexicon import Lexicon, Term

UNTYPED = "term"
_COLUMNS = {
    "term": ("name", "standard name", "术语", "标准名", "标准名称", "名称"),
    "type": ("entity", "category", "类型", "类别"),
    "aliases": ("alias", "synonyms", "别名", "同义词"),
}
_TYPES = {
    "疾病": "disease",
    "症状": "symptom",
    "药物": "drug",
    "药品": "drug",
    "检查": "test",
    "治疗": "treatment",
    "部位": "body",
    "科室": "department",
    "人群": "crowd",
    "生理": "physiology",
    "食物": "food",
}
_FREQUENCY_AND_TAG = re.compile(r"\t.*|\s+\d+(?:\s+[a-z]+)?$")


def read_lexicon(path: Path) -> Lexicon:
    """Read a lexicon, refusing a spelling that two terms claim."""
    terms = []
    owners: dict[str, str] = {}
    for row in read_table(path, _COLUMNS, ["term"]):
        term = _term(row, UNTYPED)
        for spelling in (term.name, *term.aliases):
            owner = owners.setdefault(normalise(spelling), term.name)
            if normalise(owner) != normalise(term.name):
                raise row.error(f"{spelling} already stands for {owner}; keep it under one term")
        terms.append(term)
    return Lexicon(terms)


def write_lexicon(path: Path, lexicon: Lexicon) -> None:
    """Write a lexicon, each spelling under the one term that it belongs to."""
    rows = [
        (term.name, term.type, join_items(a for a in term.aliases if lexicon.get(a) is term))
        for term in lexicon.terms
    ]
    with replacing(path) as draft:
        write_csv(draft, list(_COLUMNS), rows)


def read_terms(path: Path, default_type: str = UNTYPED) -> Iterator[Term]:
    """Read a word list (.txt), a name-alias table, or texts whose entities have a `value`."""
    if path.suffix.lower() == ".txt":
        for line in read_lines(path):
            if word := _FREQUENCY_AND_TAG.sub("", line.strip()).strip():
                yield Term(word, default_type)
        return
    mentions: Counter[Term] = Counter()
    for row in read_table(path, {**_COLUMNS, "text": (), "entities": ()}, ["term"]):
        if "entities" in row.values:
            mentions.update(linked_mentions(row))
        else:
            yield _term(row, default_type)
    # The commonest reading of a mention comes first, and so wins it.
    yield from (term for term, _ in mentions.most_common())


def linked_mentions(row: Row) -> list[Term]:
    """Return a row's entities that have a `value`, each as a term with its mention as alias."""
    row.text("text")
    try:
        return [
            Term(str(e["value"]), e["entity"], (row.values["text"][e["start"] : e["end"]],))
            for e in row.values["entities"]
            if e.get("value")
        ]
    except (KeyError, TypeError, AttributeError):
        raise row.error("each entity needs 'start', 'end', 'entity' and 'value'") from None


def _term(row: Row, default_type: str) -> Term:
    kind = row.text("type").lower() or default_type
    name = row.text("term", required=True)
    return Term(name, _TYPES.get(normalise(kind), kind), tuple(row.items("aliases")))
