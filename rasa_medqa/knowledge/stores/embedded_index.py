"""The embedded store's Tantivy index. It holds nothing that SQLite cannot give again."""

from __future__ import annotations

import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import tantivy

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.atomic import read_versioned, write_versioned
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.sentence import Sentence

from . import analysis
from .analysis_workers import Analysed

_STATE_FORMAT = 1
_WRITER_BYTES = 128_000_000
# A search walks the postings of its rarest terms, up to about this many.
_MOST_POSTINGS = 20_000
# The generation of an index that is missing, damaged, or made by another recipe.
_UNUSABLE = -1


class DamagedIndexError(MedqaError):
    """Tantivy could not read or write the index."""


@contextmanager
def _translating_errors() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # Some damage makes Tantivy panic, and the class of that error cannot be imported.
        if isinstance(error, ValueError) or type(error).__name__ == "PanicException":
            raise DamagedIndexError(f"The search index failed ({error}).") from None
        raise


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("id", stored=True, tokenizer_name="raw")
    for name in analysis.FIELD_WEIGHTS:
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
    return builder.build()


class SearchIndex:
    """BM25 over the entries. Callers hold the store's lock while they write."""

    def __init__(self, folder: Path, tokenizer: Tokenizer, store_id: str) -> None:
        self._folder = folder
        self._schema = _schema()
        self._recipe = f"{store_id} {analysis.recipe(tokenizer)}"
        self._index: tantivy.Index | None = None
        self._name = ""
        self.generation = _UNUSABLE

    @property
    def is_open(self) -> bool:
        """Whether there is an index to search, even an old one."""
        return self._index is not None

    def refresh(self) -> None:
        """See what other processes have written. Without a sound index, `generation` is -1."""
        try:
            state = read_versioned(self._folder / "state.json", _STATE_FORMAT)
            analysis_version = state["recipe"].split()[1]
            if analysis_version != str(analysis.VERSION):
                # An earlier release's index has other fields, and cannot serve in the meantime.
                self._index = None
                self.generation = _UNUSABLE
                return
            with _translating_errors():
                if state["name"] != self._name or not self._index:
                    self._index = tantivy.Index.open(str(self._folder / state["name"]))
                    self._name = state["name"]
                self._index.reload()
            self.generation = state["generation"] if state["recipe"] == self._recipe else _UNUSABLE
        except (MedqaError, LookupError, OSError):
            self.generation = _UNUSABLE

    def discard(self) -> None:
        """Give up the open index, unless another process has replaced it already."""
        damaged = self._name
        self.refresh()
        if self._name == damaged:
            (self._folder / "state.json").unlink(missing_ok=True)
            self.generation = _UNUSABLE

    @_translating_errors()
    def write(self, changes: Iterable[Analysed], generation: int, *, afresh: bool) -> None:
        """Apply changes, or build a new index beside the old one and switch to it."""
        index, name = self._index, self._name
        if afresh or not index:
            name = uuid.uuid4().hex
            (self._folder / name).mkdir(parents=True)
            index = tantivy.Index(self._schema, str(self._folder / name))
        writer = index.writer(_WRITER_BYTES, num_threads=1)
        for entry_id, texts in changes:
            if not afresh:
                writer.delete_documents_by_term("id", entry_id)
            if texts:
                writer.add_document(tantivy.Document(id=entry_id, **texts))
        writer.commit()
        writer.wait_merging_threads()
        state = {"name": name, "generation": generation, "recipe": self._recipe}
        write_versioned(self._folder / "state.json", _STATE_FORMAT, state)
        self.refresh()
        for old in self._folder.iterdir():
            if old.is_dir() and old.name != name:
                shutil.rmtree(old, ignore_errors=True)

    @_translating_errors()
    def search(self, sentence: Sentence, limit: int) -> list[tuple[str, float]]:
        """Return ids and scores. The text becomes term queries and is never parsed as syntax."""
        if not self._index:
            return []
        searcher = self._index.searcher()
        rarest_first = sorted(
            (searcher.doc_freq(field, term), field, term)
            for field, term in analysis.query_terms(sentence)
        )
        rare = []
        common = []
        postings = 0
        for count, field, term in rarest_first:
            if not count:
                continue
            query = tantivy.Query.term_query(self._schema, field, term, "freq")
            weighted = tantivy.Query.boost_query(query, analysis.FIELD_WEIGHTS[field])
            clause = (tantivy.Occur.Should, weighted)
            if postings < limit or postings + count <= _MOST_POSTINGS:
                rare.append(clause)
            else:
                common.append(clause)
            postings += count
        # Every term scores, but only the rarer ones find entries, so a large index stays quick.
        whole = [(tantivy.Occur.Must, tantivy.Query.boolean_query(rare)), *common]
        found = searcher.search(tantivy.Query.boolean_query(whole), limit, count=False)
        return [
            (str(searcher.doc(address).get_first("id")), score) for score, address in found.hits
        ]
