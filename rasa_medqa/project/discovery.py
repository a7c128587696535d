"""Runs the miners on a project's text, and queues what they find."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import ahocorasick
import numpy as np

from rasa_medqa.files.encoding import read_lines
from rasa_medqa.files.tables import is_json_lines, read_table
from rasa_medqa.records.database import TURNS
from rasa_medqa.terms.mining.candidates import find_candidates
from rasa_medqa.terms.mining.synonyms import synonym_groups, term_vectors
from rasa_medqa.terms.mining.terms import score_rounds
from rasa_medqa.text.normalise import normalise

from .folder import Project
from .proposals import Proposal, Proposals

_TEXT_COLUMNS = dict.fromkeys(
    ("text", "question", "title", "ask", "detail", "answer", "a", "b", "问题", "答案"), ()
)
# Enough for a reviewer to see how a word is used.
_EXAMPLES_A_TERM = 2
_EXAMPLES_A_GROUP = 4
_CHARACTERS_AROUND = 25


def _file_texts(path: Path) -> Iterator[str]:
    if is_json_lines(path) or path.suffix.lower() in (".xlsx", ".xls"):
        for row in read_table(path, _TEXT_COLUMNS, []):
            yield from (value for value in row.values.values() if isinstance(value, str))
    else:
        yield from read_lines(path)


def _corpus(project: Project, files: Sequence[Path]) -> tuple[list[str], list[str]]:
    """Return the text that may be quoted as an example, and users' messages, which may not."""
    if files:
        texts = chain.from_iterable(map(_file_texts, files))
        return list(dict.fromkeys(map(normalise, texts))), []
    stored: list[str] = []
    for entry in project.open_store(project.tokenizer()).entries():
        stored += [*entry.wordings, entry.answer]
    return list(map(normalise, stored)), list(map(normalise, _typed_messages(project)))


def _typed_messages(project: Project) -> Iterator[str]:
    with project.records().begin() as connection:
        for turn in connection.execute(TURNS.select().execution_options(stream_results=True)):
            for event in json.loads(turn.events):
                text = event.get("text")
                if event["event"] == "user" and text and not text.startswith("/"):
                    yield text


def _examples(names: Sequence[str], texts: Sequence[str]) -> dict[str, list[str]]:
    """Return a few snippets that show each name in use."""
    found: dict[str, list[str]] = defaultdict(list)
    if not names:
        return found
    finder = ahocorasick.Automaton()
    for name in names:
        finder.add_word(normalise(name), name)
    finder.make_automaton()
    for text in texts:
        last_ends = {name: end for end, name in finder.iter(text)}
        for name, end in last_ends.items():
            if len(found[name]) < _EXAMPLES_A_TERM:
                start = max(0, end - len(name) - _CHARACTERS_AROUND)
                found[name].append(re.sub(r"\s+", " ", text[start : end + _CHARACTERS_AROUND]))
    return found


def _terms_among(proposals: Sequence[Proposal]) -> set[str]:
    return {proposal.names[0] for proposal in proposals if proposal.kind == "term"}


def mine_terms(project: Project, files: Sequence[Path], top: int) -> list[Proposal]:
    """Propose new terms from the files, or else from the knowledge base and past questions."""
    public, private = _corpus(project, files)
    queue = Proposals(project)
    tokenizer = project.tokenizer()
    candidates = find_candidates(public + private, tokenizer.language)
    known = set(tokenizer.lexicon.by_spelling) | _terms_among(queue.having("accepted"))
    *_, scores = score_rounds(candidates, known, _terms_among(queue.having("rejected")))
    best_first = np.argsort(-scores)[:top]
    best = {candidates.names[i]: float(scores[i]) for i in best_first if scores[i] > 0}
    examples = _examples(list(best), public)
    proposals = [Proposal("term", [name], score, examples[name]) for name, score in best.items()]
    return queue.propose("term", proposals)


def mine_synonyms(project: Project, files: Sequence[Path], top: int) -> list[Proposal]:
    """Propose groups of the lexicon's terms that may mean the same."""
    public, private = _corpus(project, files)
    queue = Proposals(project)
    tokenizer = project.tokenizer()
    names, vectors = term_vectors(public + private, tokenizer)
    rejected = queue.rejected_pairs()
    lexicon = tokenizer.lexicon
    language = tokenizer.language
    groups = synonym_groups(names, vectors, lexicon, rejected, language=language)[:top]
    grouped = chain.from_iterable(group.members for group in groups)
    examples = _examples([names[i] for i in grouped], public)
    proposals = []
    for group in groups:
        members = [names[i] for i in sorted(group.members)]
        quoted = [examples[name][0] for name in members[:_EXAMPLES_A_GROUP] if examples[name]]
        proposals.append(Proposal("synonyms", members, group.score, quoted))
    return queue.propose("synonyms", proposals)
