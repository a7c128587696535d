"""The English bot on MedQuAD: is a good answer in the top three for real consumer questions?

python -m benchmarks.liveqa DATA_DIR WORK_DIR [--dev]

WORK_DIR keeps the encoded store, so only the first run with an encoder is slow. `--dev` asks the
model-written letters of cases/medquad-*.tsv instead, on which settings may be chosen.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import bm25s
import typer
from scipy.stats import binomtest

from rasa_medqa import pretrained
from rasa_medqa.answering.answerer import Answerer
from rasa_medqa.answering.rerankers import open_reranker
from rasa_medqa.files.tables import read_table
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.importers.entry_file import EntryFile
from rasa_medqa.knowledge.stores.embedded import EmbeddedStore
from rasa_medqa.knowledge.stores.encoding import encode_all
from rasa_medqa.models.encoder.encoder import shipped_encoder
from rasa_medqa.project.template import FAQ, LEXICON, starter_file
from rasa_medqa.terms.files import read_lexicon
from rasa_medqa.terms.lexicon import Lexicon
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.en import ENGLISH
from recipes import corpora

TOP = 3
# LiveQA's assessors give 3 to an incomplete answer, and 4 to an excellent one.
_GOOD_GRADE = 3
# Gives the ids of the best entries for a text.
Ranker = Callable[[str], list[str]]


@dataclass(frozen=True)
class Case:
    """A letter, its summary, and the ids of the entries that answer it."""

    question: str
    summary: str
    good: set[str]


def medquad(data: Path) -> tuple[list[Entry], Tokenizer]:
    """Return the starter's entries with MedQuAD's, and the tokenizer that importing it gives."""
    file = EntryFile(data / "medquad/entries.jsonl.gz")
    entries = [*EntryFile(starter_file(FAQ, "en")), *file]
    known = read_lexicon(starter_file(LEXICON, "en"))
    topics = file.medquad.terms if file.medquad else []
    added = [term for term in topics if not known.get(term.name)]
    return entries, Tokenizer(Lexicon([*known.terms, *added]), ENGLISH)


def liveqa_cases(data: Path) -> list[Case]:
    """Return the LiveQA questions that MedQuAD answers."""
    cases = []
    for row in corpora.read(data / "medquad/liveqa.jsonl"):
        if good := {key for key, grade in row["grades"].items() if grade >= _GOOD_GRADE}:
            cases.append(Case(row["question"], row["summary"], good))
    return cases


def dev_cases() -> list[Case]:
    """Return the model-written letters."""
    cases = []
    for path in sorted(Path(__file__).parent.glob("cases/medquad-*.tsv")):
        for row in read_table(path, {"query": (), "summary": (), "ids": ()}, ["ids"]):
            cases.append(Case(row.text("query"), row.text("summary"), set(row.items("ids"))))
    return cases


def bm25_ranker(entries: Sequence[Entry], texts: list[str]) -> Ranker:
    """Return bm25s with its defaults, over one text for each entry."""
    index = bm25s.BM25()
    index.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)

    def rank(text: str) -> list[str]:
        words = bm25s.tokenize(text, return_ids=False, show_progress=False)
        (best,) = index.retrieve(words, k=TOP, show_progress=False).documents
        return [entries[number].id for number in best]

    return rank


def main(data: Path, work: Path, dev: bool = False) -> None:
    """Print each ranker's share with its 95% Wilson interval, for letters and for summaries."""
    entries, tokenizer = medquad(data)
    encoder = shipped_encoder()
    store = EmbeddedStore(work, tokenizer, encoder)
    store.merge(entries, "benchmark", complete=True)
    encode_all(store)
    answerer = Answerer(store, tokenizer, open_reranker(pretrained.MATCHER, encoder, tokenizer))
    wholes = [f"{entry.question} {entry.answer}" for entry in entries]
    rankers: dict[str, Ranker] = {
        "ours": lambda text: [found.entry.id for found in answerer.ask(text).candidates[:TOP]],
        "BM25 on questions": bm25_ranker(entries, [entry.question for entry in entries]),
        "BM25 on questions and answers": bm25_ranker(entries, wholes),
    }
    cases = dev_cases() if dev else liveqa_cases(data)
    for column in ("question", "summary"):
        for name, rank in rankers.items():
            good = len([case for case in cases if case.good & set(rank(getattr(case, column)))])
            low, high = binomtest(good, len(cases)).proportion_ci(method="wilson")
            share = f"{good / len(cases):.2f} ({low:.2f} to {high:.2f})"
            print(f"{column}, {name}: {good} of {len(cases)}, {share}")


if __name__ == "__main__":
    typer.run(main)
