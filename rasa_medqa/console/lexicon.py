"""The calls that show and edit the lexicon."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict

import pydantic

from rasa_medqa.errors import MedqaError
from rasa_medqa.project.lexicon_file import LexiconFile
from rasa_medqa.terms.files import standard_type
from rasa_medqa.terms.lexicon import Term
from rasa_medqa.text.normalise import normalise

from .calls import PAGE_SIZE, WRITERS, Context, Json, call

_LONGEST_NAME = 100
_MOST_ALIASES = 200


class TermFields(pydantic.BaseModel, extra=pydantic.Extra.forbid):
    """A term as the page has it."""

    name: str
    type: str
    aliases: list[str]
    broader: str

    def term(self) -> Term:
        """Return the term, without tidying it."""
        return Term(self.name, self.type, tuple(self.aliases), self.broader)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _tidied(fields: TermFields) -> Term:
    """Return the term as it will be read back from its file."""
    name = _one_line(fields.name)
    kind = standard_type(_one_line(fields.type))
    aliases = map(_one_line, fields.aliases)
    distinct = {normalise(alias): alias for alias in aliases if alias}
    distinct.pop(normalise(name), None)
    for spelling in (name, kind, *distinct.values()):
        if not any(map(str.isalnum, spelling)) or "|" in spelling or len(spelling) > _LONGEST_NAME:
            raise MedqaError(
                f"“{spelling[:_LONGEST_NAME]}” is no name. A name has letters or digits, no |, "
                f"and up to {_LONGEST_NAME} characters.",
                zh=f"“{spelling[:_LONGEST_NAME]}”不能作为名称：名称要有文字，不能含 |，"
                f"最多 {_LONGEST_NAME} 个字。",
            )
    if len(distinct) > _MOST_ALIASES:
        raise MedqaError(
            f"A term may have {_MOST_ALIASES} aliases.",
            zh=f"一个术语最多有 {_MOST_ALIASES} 个别名。",
        )
    return Term(name, kind, tuple(distinct.values()), _one_line(fields.broader))


def _is_found(term: Term, query: str) -> bool:
    return any(query in normalise(spelling) for spelling in (term.name, *term.aliases))


@call(*WRITERS)
def search(context: Context, query: str = "", kind: str = "", page: int = 0) -> Json:
    """Return a page of the terms with a spelling that holds the query, an exact one first."""
    lexicon = LexiconFile(context.project).read()
    query = normalise(query).strip()
    found = [term for term in lexicon.terms if kind in ("", term.type) and _is_found(term, query)]
    exact = lexicon.get(query)
    found.sort(key=lambda term: term is not exact)
    return {
        "terms": list(map(asdict, found[page * PAGE_SIZE : (page + 1) * PAGE_SIZE])),
        "total": len(found),
        "types": dict(Counter(term.type for term in lexicon.terms).most_common()),
    }


@call(*WRITERS)
def change(context: Context, old: TermFields | None = None, new: TermFields | None = None) -> Json:
    """Add, edit or remove a term, and return it as saved. Swapping the two takes that back."""
    before = [old.term()] if old else []
    after = [_tidied(new)] if new else []
    if not before and not after:
        raise MedqaError("Name a term.", zh="请选择一个术语。")
    file = LexiconFile(context.project)
    with file.lock():
        file.replace(before, after)
    if after:
        context.audit("term.save", after[0].name, " | ".join(after[0].aliases))
    else:
        context.audit("term.remove", before[0].name)
    return {"term": asdict(after[0]) if after else None}
