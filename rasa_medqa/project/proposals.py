"""Mined terms and synonym groups. None reaches the lexicon until a person accepts it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from typing import Any

from rasa_medqa.errors import MedqaError
from rasa_medqa.records.database import PROPOSALS, TERM_DECISIONS
from rasa_medqa.terms.files import UNTYPED, add_terms, join_terms
from rasa_medqa.terms.lexicon import Term
from rasa_medqa.text.normalise import normalise

from .folder import Project
from .lexicon_file import LexiconFile

_KEY_DIGITS = 16


@dataclass(frozen=True)
class Proposal:
    """A `term` has one name. Of `synonyms`, the first becomes the standard name."""

    kind: str
    names: list[str]
    score: float
    examples: list[str]
    type: str = UNTYPED

    @property
    def key(self) -> str:
        """The same for the same names in any order."""
        return hashlib.sha256(json.dumps(sorted(self.names)).encode()).hexdigest()[:_KEY_DIGITS]


class Proposals:
    """A project's queue, and its memory of what was decided."""

    def __init__(self, project: Project) -> None:
        self._lexicon = LexiconFile(project)
        self._records = project.records()

    def having(self, status: str) -> list[Proposal]:
        """Return the `open`, `accepted` or `rejected` proposals, likeliest first."""
        query = (
            PROPOSALS.select()
            .where(PROPOSALS.c.status == status)
            .order_by(PROPOSALS.c.score.desc())
        )
        return [
            Proposal(r.kind, json.loads(r.names), r.score, json.loads(r.examples), r.type)
            for r in self._records.rows(query)
        ]

    def rejected_pairs(self) -> set[frozenset[str]]:
        """Return the names that a person has kept apart."""
        pairs: set[frozenset[str]] = set()
        for proposal in self.having("rejected"):
            pairs.update(map(frozenset, combinations(proposal.names, 2)))
        return pairs

    @staticmethod
    def _row(proposal: Proposal, status: str) -> dict[str, object]:
        lists = {"names": json.dumps(proposal.names), "examples": json.dumps(proposal.examples)}
        return vars(proposal) | lists | {"key": proposal.key, "status": status}

    def propose(self, kind: str, proposals: Iterable[Proposal]) -> list[Proposal]:
        """Replace the open proposals of a kind, and return those that were not decided before."""
        with self._records.begin() as connection:
            connection.execute(PROPOSALS.delete().filter_by(kind=kind, status="open"))
            decided = {row.key for row in connection.execute(PROPOSALS.select())}
            new = list({p.key: p for p in proposals if p.key not in decided}.values())
            if new:
                connection.execute(PROPOSALS.insert(), [self._row(p, "open") for p in new])
        return new

    def decide(
        self, key: str, *, accept: bool, names: Sequence[str] = (), kind: str = "", actor: str = ""
    ) -> None:
        """Accept or reject a proposal. `names` keeps part of a group; `kind` types a new term."""
        with self._lexicon.lock():
            proposal = next((p for p in self.having("open") if p.key == key), None)
            if not proposal:
                raise MedqaError(
                    f"There is no open proposal {key}.", zh="这条建议已经有人处理过了。"
                )
            kept = list(dict.fromkeys(names or proposal.names)) if accept else []
            before = self._lexicon.read().terms
            if accept:
                self._add_to_lexicon(proposal, kept, kind)
            after = self._lexicon.read().terms
            rows = self._decided_rows(proposal, kept)
            keys = [key, *(row["key"] for row in rows)]
            with self._records.begin() as connection:
                old_rows = _swap_rows(connection, keys, rows)
                decision = {
                    "kind": proposal.kind,
                    "names": proposal.names,
                    "kept": kept,
                    "old_terms": _terms_in(before, but_not=after),
                    "new_terms": _terms_in(after, but_not=before),
                    "keys": keys,
                    "old_rows": old_rows,
                }
                logged = {"key": key, "actor": actor, "decision": json.dumps(decision)}
                connection.execute(TERM_DECISIONS.insert(), logged)

    def _decided_rows(self, proposal: Proposal, kept: list[str]) -> list[dict[str, object]]:
        bare = replace(proposal, examples=[])
        if not kept:
            return [self._row(bare, "rejected")]
        rows = [self._row(replace(bare, names=kept), "accepted")]
        # A name that was left out is never proposed for this group again.
        for name in proposal.names:
            if name not in kept:
                rows.append(self._row(replace(bare, names=[kept[0], name]), "rejected"))
        return rows

    def _add_to_lexicon(self, proposal: Proposal, names: list[str], kind: str) -> None:
        fewest = 1 if proposal.kind == "term" else 2
        if len(names) < fewest or not set(names) <= set(proposal.names):
            raise MedqaError(
                "Keep at least two of the group's names.", zh="请至少勾选两个要合并的名称。"
            )
        source = self._lexicon.source()
        target = self._lexicon.target
        if proposal.kind == "term":
            add_terms(source, [Term(names[0], kind or proposal.type)], target)
            return
        lexicon = self._lexicon.read()
        for name in names:
            # Merging an alias would merge its whole term, which nobody has chosen.
            term = lexicon.get(name)
            if term and normalise(term.name) not in map(normalise, names):
                raise MedqaError(
                    f"{name} has become an alias of {term.name}. Leave it out.",
                    zh=f"“{name}”已经是“{term.name}”的别名，请不要勾选它。",
                )
        join_terms(source, names, target)

    def undo(self, key: str) -> None:
        """Open a proposal again, and take its change out of the lexicon."""
        with self._lexicon.lock():
            query = TERM_DECISIONS.select().filter_by(key=key).order_by(TERM_DECISIONS.c.id.desc())
            if not (logged := self._records.rows(query.limit(1))):
                raise MedqaError("That decision is undone already.", zh="这个决定已经撤销过了。")
            decision = json.loads(logged[0].decision)
            old_terms = list(map(_term, decision["old_terms"]))
            new_terms = list(map(_term, decision["new_terms"]))
            if new_terms:
                self._lexicon.replace(new_terms, old_terms)
            with self._records.begin() as connection:
                _swap_rows(connection, decision["keys"], decision["old_rows"])
                connection.execute(TERM_DECISIONS.delete().filter_by(id=logged[0].id))


def _term(fields: dict[str, Any]) -> Term:
    return replace(Term(**fields), aliases=tuple(fields["aliases"]))


def _terms_in(terms: Sequence[Term], *, but_not: Sequence[Term]) -> list[dict[str, Any]]:
    excluded = set(but_not)
    return [asdict(term) for term in terms if term not in excluded]


def _swap_rows(connection: Any, keys: Sequence[object], rows: Sequence[Any]) -> list[Any]:
    """Replace the rows that have these keys, and return the old ones."""
    chosen = PROPOSALS.c.key.in_(keys)
    old = [dict(row) for row in connection.execute(PROPOSALS.select().where(chosen)).mappings()]
    connection.execute(PROPOSALS.delete().where(chosen))
    connection.execute(PROPOSALS.insert(), rows)
    return old
