"""Patients' questions against a hospital's leaflets: is the right passage first?

python -m benchmarks.leaflets DATA_DIR

A passage is right if it comes from the question's leaflet and holds its keyword. Scanned leaflets
are approved as OCR read them, without corrections.
"""

from __future__ import annotations

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from rasa_medqa import pretrained
from rasa_medqa.answering.answerer import Answerer
from rasa_medqa.answering.rerankers import open_reranker
from rasa_medqa.files.tables import read_table
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.record import Selection, State
from rasa_medqa.knowledge.stores.encoding import encode_all
from rasa_medqa.knowledge.versions import Author
from rasa_medqa.knowledge.workspace import Workspace
from rasa_medqa.project.folder import Project
from rasa_medqa.project.importing.importer import Importer
from rasa_medqa.project.importing.options import Options, Source
from rasa_medqa.project.template import create_project
from rasa_medqa.text.normalise import squeeze

_CASES = Path(__file__).with_name("cases") / "leaflets.tsv"
_COLUMNS = dict.fromkeys(("split", "leaflet", "question", "keyword"), ())
_FIGURES = ("first", "top 3", "answered rightly", "answered wrongly", "offered")


def _answerer(folder: Path, leaflets: Path) -> Answerer:
    create_project(folder, empty=True)
    project = Project(folder)
    tokenizer = project.tokenizer()
    store = project.open_store(tokenizer)
    for summary in Importer(project, store, Options()).run([Source(leaflets, "", "")]):
        print(summary.error or f"{summary.file}: {summary.added} entries")
    waiting = store.lookup(store.select(Selection((State.WAITING,))))
    seen = {record.id: record.revision for record in waiting}
    Workspace(store, Author()).approve(seen, "benchmark")
    encode_all(store)
    reranker = open_reranker(pretrained.MATCHER, project.encoder(), tokenizer)
    return Answerer(store, tokenizer, reranker)


def _is_right(entry: Entry, leaflet: str, keyword: str) -> bool:
    return entry.source.startswith(leaflet) and squeeze(keyword) in squeeze(entry.answer_words)


def main(data: Path) -> None:
    """Print each split's shares."""
    outcomes = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        answerer = _answerer(Path(scratch), data / "leaflets")
        for row in read_table(_CASES, _COLUMNS, _COLUMNS):
            result = answerer.ask(row.text("question"))
            right = [
                candidate
                for candidate in result.candidates
                if _is_right(candidate.entry, row.text("leaflet"), row.text("keyword"))
            ]
            is_first = bool(right) and right[0] is result.candidates[0]
            is_answered = result.decision == "answer"
            outcome = (
                is_first,
                any(candidate in right for candidate in result.candidates[:3]),
                is_answered and is_first,
                is_answered and not is_first,
                not is_answered and any(candidate in right for candidate in result.suggestions),
            )
            outcomes[row.text("split")].append(outcome)
    for split, rows in outcomes.items():
        shares = [column.count(True) / len(rows) for column in zip(*rows, strict=True)]
        figures = [f"{name} {share:.2f}" for name, share in zip(_FIGURES, shares, strict=True)]
        print(f"{split}, {len(rows)} questions: {', '.join(figures)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
