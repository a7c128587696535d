"""Reads and writes the lexicon, and reads other people's word lists."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.atomic import replacing
from rasa_medqa.files.encoding import read_lines
from rasa_medqa.files.tables import Row, join_items, read_table, write_csv
from rasa_medqa.text.normalise import normalise

from .lexicon import BroaderTermError, Lexicon, Term

UNTYPED = "term"
_COLUMNS = {
    "term": ("name", "standard name", "术语", "标准名", "标准名称", "名称"),
    "type": ("entity", "category", "类型", "类别"),
    "aliases": ("alias", "synonyms", "别名", "同义词"),
    "broader": ("broader term", "上位词"),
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
    """Read a lexicon, refusing a spelling that two terms claim and a faulty broader term."""
    terms = []
    owners: dict[str, str] = {}
    rows_with_broader: dict[str, Row] = {}
    for row in read_table(path, _COLUMNS, ["term"]):
        term = _term(row, UNTYPED)
        for spelling in (term.name, *term.aliases):
            owner = owners.setdefault(normalise(spelling), term.name)
            if normalise(owner) != normalise(term.name):
                raise row.error(f"{spelling} already stands for {owner}; keep it under one term")
        if term.broader:
            first = rows_with_broader.setdefault(normalise(term.name), row)
            if first.text("broader") != term.broader:
                raise row.error(f"{term.name} already has the broader term {first.text('broader')}")
        terms.append(term)
    try:
        return Lexicon(terms)
    except BroaderTermError as error:
        raise rows_with_broader[normalise(error.term.name)].error(error.cause) from None


@dataclass
class Added:
    """What `add_terms` did. A clash is a spelling that stands for another term."""

    terms: int = 0
    aliases: int = 0
    clashes: int = 0


def add_terms(source: Path, offered: Iterable[Term], target: Path) -> Added:
    """Write the lexicon in `source` to `target`, with the spellings that are new to it."""
    offered = list(offered)
    old = read_lexicon(source)
    # An offered term may name a broader one that only the old lexicon has, so those come last.
    new = Lexicon(replace(term, broader="") for term in offered)
    added = Added()
    terms = {normalise(term.name): term for term in old.terms}
    for term in new.terms:
        # A name that the lexicon has as an alias brings its own aliases to that term.
        known = old.get(term.name)
        if not known:
            known = Term(term.name, term.type)
            added.terms += 1
        key = normalise(known.name)
        kept = terms.get(key, known)
        aliases = list(kept.aliases)
        for alias in {normalise(alias): alias for alias in term.aliases}.values():
            owner = old.get(alias)
            if owner:
                if owner is not known:
                    added.clashes += 1
            elif new.get(alias) is not term:
                added.clashes += 1
            elif normalise(alias) != key:
                aliases.append(alias)
                added.aliases += 1
        terms[key] = replace(kept, aliases=tuple(aliases))
    for term in offered:
        key = normalise(term.name)
        if term.broader and key in terms and not terms[key].broader:
            terms[key] = replace(terms[key], broader=term.broader)
    _rewrite(source, Lexicon(terms.values()), target)
    return added


def join_terms(source: Path, names: Sequence[str], target: Path) -> None:
    """Write the lexicon in `source` to `target`, with these terms merged into the first."""
    lexicon = read_lexicon(source)
    group = list(dict.fromkeys(lexicon.get(name) or Term(name, UNTYPED) for name in names))
    first, *others = group
    aliases = list(first.aliases)
    for term in others:
        aliases += [term.name, *term.aliases]
    kind = next((term.type for term in group if term.type != UNTYPED), UNTYPED)
    terms = {term.name: term for term in lexicon.terms if term not in others}
    terms[first.name] = Term(first.name, kind, tuple(aliases), _broader_of_group(group, lexicon))
    _rewrite(source, Lexicon(terms.values()), target)


def replace_terms(source: Path, old: Sequence[Term], new: Sequence[Term], target: Path) -> None:
    """Write the lexicon in `source` to `target`, with `new` in the place of `old`.

    It fails if one of `old` has been changed since it was read.
    """
    terms = read_lexicon(source).terms
    for term in old:
        if term not in terms:
            raise MedqaError(
                f"The term {term.name} has been changed or removed since.",
                zh=f"术语“{term.name}”在此之后已被修改或删除。",
            )
    place = min(map(terms.index, old), default=len(terms))
    terms = [term for term in terms if term not in old]
    _refuse_clashes(terms, new)
    terms[place:place] = new
    try:
        lexicon = Lexicon(terms)
    except BroaderTermError as error:
        raise MedqaError(
            str(error),
            zh=f"“{error.term.name}”的上位词是“{error.term.broader}”。"
            "上位词必须在词表里，而且不能互为上位词。",
        ) from None
    _rewrite(source, lexicon, target)


def _refuse_clashes(terms: Sequence[Term], new: Sequence[Term]) -> None:
    others = Lexicon(replace(term, broader="") for term in terms)
    for term in new:
        for spelling in (term.name, *term.aliases):
            if owner := others.get(spelling):
                raise MedqaError(
                    f"{spelling} already stands for {owner.name}.",
                    zh=f"“{spelling}”已经属于术语“{owner.name}”。",
                )


def _broader_of_group(group: Sequence[Term], lexicon: Lexicon) -> str:
    """Return the first broader term that does not lead back into the group."""
    names = {term.name for term in group}
    for term in group:
        if term.broader and names.isdisjoint(lexicon.broader_names(term.name)):
            return term.broader
    return ""


def _rewrite(path: Path, lexicon: Lexicon, target: Path) -> None:
    first = next(iter(read_table(path, _COLUMNS, ["term"])), None)
    if first and first.other_columns:
        raise MedqaError(
            f"{path} has columns of your own ({', '.join(first.other_columns)}), which rewriting "
            "it would lose. Move them to another file first.",
            zh=f"词表文件里有自定义的列（{'、'.join(first.other_columns)}），改写会丢失它们。"
            "请先把这些列移到别的文件。",
        )
    rows = ((t.name, t.type, join_items(t.aliases), t.broader) for t in lexicon.terms)
    with replacing(target) as draft:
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
    row.text("text")  # It refuses a faulty row.
    terms = []
    try:
        for entity in row.values["entities"]:
            if entity.get("value"):
                mention = row.values["text"][entity["start"] : entity["end"]]
                terms.append(Term(str(entity["value"]), entity["entity"], (mention,)))
    except (KeyError, TypeError, AttributeError):
        raise row.error("each entity needs 'start', 'end', 'entity' and 'value'") from None
    return terms


def standard_type(written: str, default_type: str = UNTYPED) -> str:
    """Return the entity type that a lexicon's cell stands for."""
    kind = normalise(written).strip(" .。") or default_type
    return _TYPES.get(kind, kind)


def _term(row: Row, default_type: str) -> Term:
    kind = standard_type(row.text("type"), default_type)
    name = row.text("term", required=True)
    if not any(map(str.isalnum, name)):
        raise row.error("the term has no letters")
    return Term(name, kind, tuple(row.items("aliases")), row.text("broader"))
