"""The standard names of medical terms, with the other ways people write them."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from rasa_medqa.errors import MedqaError
from rasa_medqa.text.normalise import normalise


@dataclass(frozen=True, slots=True)
class Term:
    """A standard name, its entity type, its aliases, and the term that it is a kind of."""

    name: str
    type: str
    aliases: tuple[str, ...] = ()
    broader: str = ""


class BroaderTermError(MedqaError):
    """A term's broader term is unknown, or leads back to it."""

    def __init__(self, term: Term, cause: str) -> None:
        super().__init__(f"{cause}.")
        self.term = term
        self.cause = cause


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
            broader = first.broader or term.broader
            merged[normalise(term.name)] = replace(first, aliases=aliases, broader=broader)
        self.terms = list(merged.values())
        self.by_spelling = merged
        for term in self.terms:
            for alias in term.aliases:
                self.by_spelling.setdefault(normalise(alias), term)
        self._chains = {term.name: self._chain_above(term) for term in self.terms if term.broader}

    def get(self, spelling: str) -> Term | None:
        """Return the term that is written exactly so, width, case and script aside."""
        return self.by_spelling.get(normalise(spelling).strip())

    def broader_names(self, name: str) -> list[str]:
        """Return the standard names above a term, nearest first; none for an unknown word."""
        term = self.get(name)
        if not term:
            return []
        return list(self._chains.get(term.name, ()))

    def _chain_above(self, term: Term) -> list[str]:
        names = [term.name]
        while term.broader:
            broader = self.get(term.broader)
            if not broader:
                raise BroaderTermError(
                    term,
                    f"{term.name} has the broader term {term.broader}, which is not in the lexicon",
                )
            if broader.name in names:
                cycle = " > ".join([*names[names.index(broader.name) :], broader.name])
                raise BroaderTermError(broader, f"the broader terms form a cycle: {cycle}")
            names.append(broader.name)
            term = broader
        return names[1:]

    def to_json(self) -> list[dict[str, Any]]:
        """Return the terms as JSON objects."""
        return [asdict(term) for term in self.terms]

    def spellings_of(self, name: str) -> list[str]:
        """Return every normalised way to write a term."""
        term = self.get(name)
        return self._spellings[term.name] if term else []

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        return {term.name: [*map(normalise, (term.name, *term.aliases))] for term in self.terms}

    @classmethod
    def from_json(cls, rows: Iterable[dict[str, Any] | list[str]]) -> Lexicon:
        """Rebuild what `to_json` returned, in this release or an earlier one."""
        return cls(map(_term_from_json, rows))

    @cached_property
    def fingerprint(self) -> str:
        """A digest that changes when any term does."""
        fields = [(term.name, term.type, term.aliases, term.broader) for term in self.terms]
        return hashlib.sha256(json.dumps(fields).encode()).hexdigest()


def _term_from_json(row: dict[str, Any] | list[str]) -> Term:
    if isinstance(row, list):  # Format 1 had no broader terms.
        name, kind, *aliases = row
        return Term(name, kind, tuple(aliases))
    return Term(row["name"], row["type"], tuple(row["aliases"]), row["broader"])
