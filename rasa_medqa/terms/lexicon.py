"""The standard names of medical terms, with the other ways people write them."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from rasa_medqa.text.normalise import normalise


@dataclass(frozen=True, slots=True)
class Term:
    """A standard name, its entity type and its aliases."""

    name: str
    type: str
    aliases: tuple[str, ...] = ()


class Lexicon:
    """Terms by any of their spellings.

    Terms of one name are merged. A spelling belongs to the term that it names, or else to the
    first that lists it.
    """

    def __init__(self, terms: Iterable[Term] = ()) -> None:
        merged: dict[str, Term] = {}
        for term in terms:
            first = merged.get(normalise(term.name), term)
            aliases = tuple(dict.fromkeys(first.aliases + term.aliases))
            merged[normalise(term.name)] = Term(first.name, first.type, aliases)
        self.terms = list(merged.values())
        self.by_spelling = merged
        for term in self.terms:
            for alias in term.aliases:
                self.by_spelling.setdefault(normalise(alias), term)

    def get(self, spelling: str) -> Term | None:
        """Return the term that is written exactly so, width, case and script aside."""
        return self.by_spelling.get(normalise(spelling).strip())

    def to_json(self) -> list[list[str]]:
        """Return the terms as lists of name, type and aliases."""
        return [[term.name, term.type, *term.aliases] for term in self.terms]

    @classmethod
    def from_json(cls, rows: Iterable[list[str]]) -> Lexicon:
        """Rebuild what `to_json` returned."""
        return cls(Term(name, kind, tuple(aliases)) for name, kind, *aliases in rows)

    @cached_property
    def fingerprint(self) -> str:
        """A digest that changes when any term does."""
        return hashlib.sha256(json.dumps(self.to_json()).encode()).hexdigest()
