"""The store on an Elasticsearch or OpenSearch cluster.

Text is analysed and encoded here, so the server needs no analyser and no model.
"""

from __future__ import annotations

import json
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count

import numpy as np

from rasa_medqa.errors import MedqaError
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.record import Facet, Record, Selection
from rasa_medqa.knowledge.versions import Author
from rasa_medqa.models.encoder.encoder import Encoder
from rasa_medqa.progress import track
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.sentence import Sentence

from . import analysis
from . import server_documents as documents
from . import server_listing as listing
from .clients import SLOW_SECONDS, Json, SearchServer
from .cluster import BATCH, Cluster, batched
from .connection import Connection
from .entry_vectors import encode_entries, text_digest
from .picture_stores import ServerPictures
from .protocol import Hit, MergeReport, Overwrite, offer, withdraw
from .server_documents import FORMAT, RECORD_FIELDS, VECTOR_FIELDS, Index, record_of

# A record with its place among the others. None puts a new entry after them all.
Change = tuple[Record, int | None]
_ALL: Json = {"match_all": {}}
_LIVE = {"term": {"live": True}}
# Each host draws its batch from so many waiting entries, so that two seldom encode the same.
_DRAWN_FROM = 5000


class ServerStore:
    """A `Store` that several hosts may share. It connects on first use."""

    def __init__(
        self,
        server: SearchServer,
        tokenizer: Tokenizer,
        encoder: Encoder,
        alias: str = "medqa",
        shards: int = 1,
        *,
        requires_review: bool = False,
    ) -> None:
        self.requires_review = requires_review
        self._cluster = Cluster(Connection(server), alias, shards)
        self.pictures = ServerPictures(self._cluster)
        self._alias = alias
        self._product = server.product
        self._tokenizer = tokenizer
        self._encoder = encoder
        self._recipe = analysis.recipe(tokenizer)
        self._index: Index | None = None
        self._one_writer = threading.Lock()
        is_encoded = documents.encoded_by(encoder.fingerprint)
        self._waiting = {"bool": {"filter": _LIVE, "must_not": is_encoded}}

    def _is_usable(self, index: Index) -> bool:
        return index.format == FORMAT and index.recipe == self._recipe

    def _prepare(self) -> Index:
        """On first use, make the index, or build it again if its format or recipe is old."""
        if not self._index:
            index = self._cluster.current()
            if index and self._is_usable(index):
                self._index = index
            else:
                with self._writing() as index:
                    self._index = index
        return self._index

    @contextmanager
    def _writing(self) -> Iterator[Index]:
        """Be the only writer, and yield an index of the present format and recipe."""
        with self._one_writer, self._cluster.writing():
            index = self._cluster.current()
            if index:
                # A writer that was killed may have left changes that no search shows yet.
                self._cluster.refresh(index.name)
            if not index or not self._is_usable(index):
                stored = track(self._cluster.scan(index.name, _ALL), "Indexing") if index else ()
                records = ((record_of(key, old), old["order"]) for key, old in stored)
                index = self._cluster.replace(self._documents(records), self._recipe)
            self._index = index
            yield index

    def _documents(
        self, changes: Iterable[Change], next_order: int = 0
    ) -> Iterator[tuple[str, Json]]:
        """Yield each record's id and document, which keeps its vectors if its text is unchanged."""
        orders = count(next_order)
        fingerprint = self._encoder.fingerprint
        for batch in batched(changes):
            known = [record.id for record, order in batch if record.entry and order is not None]
            stored = self._cluster.fetch(known, ["entry", *VECTOR_FIELDS], SLOW_SECONDS)
            for record, order in batch:
                place = next(orders) if order is None else order
                document = documents.document_of(record, place, self._tokenizer)
                old = stored.get(record.id, {})
                vectors = documents.vectors_of(old, fingerprint)
                if record.entry and vectors:
                    old_text = text_digest(Entry.from_json(old["entry"]))
                    if old_text == text_digest(record.entry):
                        document |= documents.vector_fields(vectors, fingerprint)
                yield record.id, document

    def _settled(self, record: Record) -> Record:
        return record.settled(requires_review=self.requires_review)

    def _next_order(self) -> int:
        newest = {"sort": [{"order": "desc"}], "size": 1, "_source": False}
        hits = self._cluster.search(self._alias, newest)
        return int(hits[0]["sort"][0]) + 1 if hits else 0

    def _apply(self, changes: Iterable[Change]) -> None:
        """Write a few changes in one request, and many into a new index."""
        total = 0
        settled = ((self._settled(record), order) for record, order in changes)
        # Spooled, so that a fault anywhere in the input leaves the index untouched.
        with tempfile.TemporaryFile("w+", encoding="utf-8") as spool:
            for document in self._documents(settled, self._next_order()):
                spool.write(json.dumps(document, ensure_ascii=False) + "\n")
                total += 1
            spool.seek(0)
            if total > BATCH:
                spooled = track(map(json.loads, spool), "Indexing", total)
                self._index = self._cluster.replace(spooled, self._recipe, keep_old=True)
            elif total:
                self._write_in_place(dict(map(json.loads, spool)))

    def _write_in_place(self, changed: dict[str, Json]) -> None:
        """A bulk request is no transaction, so what it wrote is undone if any part is refused."""
        before = self._cluster.fetch(list(changed), RECORD_FIELDS)
        try:
            self._cluster.write(self._alias, changed.items())
        except MedqaError:
            with suppress(MedqaError):
                records = [(record_of(key, old), old["order"]) for key, old in before.items()]
                restored = dict(self._documents(records))
                self._cluster.write(self._alias, [(key, restored.get(key)) for key in changed])
            raise
        finally:
            self._cluster.refresh(self._alias)

    def merge(
        self,
        entries: Iterable[Entry],
        origin: str,
        *,
        overwrite: Overwrite = False,
        complete: bool = False,
        dry_run: bool = False,
        author: Author | None = None,
    ) -> MergeReport:
        """Take in an origin's entries; see `Store.merge`."""
        report = MergeReport()
        writer = author or Author()

        def changes() -> Iterator[Change]:
            offered: set[str] = set()
            for batch in batched(entries):
                ids = [entry.id for entry in batch]
                stored = self._cluster.fetch(ids, RECORD_FIELDS)
                for entry in batch:
                    old = stored.get(entry.id)
                    record = record_of(entry.id, old) if old else Record(entry.id)
                    if changed := offer(record, entry, origin, overwrite, writer, report):
                        # An entry that was removed comes back as the newest.
                        order = old["order"] if old and record.latest else None
                        yield changed, order
                if complete:
                    offered.update(ids)
            if complete:
                for key, document in self._cluster.scan(self._alias, {"term": {"origins": origin}}):
                    if key not in offered:
                        record = record_of(key, document)
                        yield withdraw(record, origin, writer, report), document["order"]

        if dry_run:
            self._prepare()
            for _ in changes():
                pass  # Reading them fills in the report.
        else:
            with self._writing():
                self._apply(changes())
        return report

    def remove(self, ids: Iterable[str], author: Author | None = None) -> int:
        """Remove entries, and return how many there were."""
        remover = author or Author()
        return self.update(ids, lambda record: record.removed(remover))

    def _fetched(self, ids: Iterable[str]) -> Iterator[Change]:
        for batch in batched(filter(None, ids)):
            for key, document in self._cluster.fetch(batch, RECORD_FIELDS).items():
                yield record_of(key, document), document["order"]

    def update(self, ids: Iterable[str], change: Callable[[Record], Record | None]) -> int:
        """Change records; see `Store.update`."""
        changed = 0

        def changes() -> Iterator[Change]:
            nonlocal changed
            for old, order in self._fetched(dict.fromkeys(ids)):
                if old.history and (new := change(old)):
                    changed += 1
                    yield new, order

        with self._writing():
            self._apply(changes())
        return changed

    def lookup(self, ids: Iterable[str]) -> list[Record]:
        """Return the records of those ids that have one."""
        self._prepare()
        return [record for record, _ in self._fetched(ids)]

    def select(self, selection: Selection, skip: int = 0, limit: int | None = None) -> list[str]:
        """Return the ids of the selected records, the latest change first."""
        self._prepare()
        return listing.select(self._cluster, selection, skip, limit)

    def count_selected(self, selection: Selection) -> int:
        """Return the number of selected records."""
        self._prepare()
        return listing.count_selected(self._cluster, selection)

    def count_by(self, facet: Facet, selection: Selection) -> dict[str, int]:
        """Count the selected records by a field; see `Store.count_by`."""
        self._prepare()
        return listing.count_by(self._cluster, facet, selection)

    def get(self, entry_id: str) -> Entry | None:
        """Return an entry, if it exists."""
        if not entry_id:
            return None
        self._prepare()
        document = self._cluster.fetch([entry_id], ["live", "entry"]).get(entry_id)
        return Entry.from_json(document["entry"]) if document and document["live"] else None

    def entries(self) -> Iterator[Entry]:
        """Yield every entry, oldest first."""
        return (record.entry for record in self.records() if record.entry)

    def records(self) -> Iterator[Record]:
        """Yield all that is stored. One index is read throughout, even if the alias moves."""
        prepared = self._prepare()
        index = self._cluster.current() or prepared
        return (record_of(key, document) for key, document in self._cluster.scan(index.name, _ALL))

    def load(self, records: Iterable[Record]) -> None:
        """Replace all that is stored."""
        with self._writing():
            numbered = self._documents(zip(map(self._settled, records), count()))
            self._index = self._cluster.replace(numbered, self._recipe)

    def count(self) -> int:
        """Return the number of entries."""
        self._prepare()
        return self._cluster.count(_LIVE)

    def search(self, sentence: Sentence, limit: int, vector: np.ndarray | None = None) -> list[Hit]:
        """Recall entries; see `Store.search`. A server without kNN finds them by words alone."""
        index = self._prepare()
        fingerprint = self._encoder.fingerprint
        fields = ["entry"] if vector is None else ["entry", *VECTOR_FIELDS]

        def find(request: Json) -> list[Json]:
            body = request | {"size": limit, "_source": fields}
            return self._cluster.search(self._alias, body, private=True)

        clauses = [
            {"term": {field: {"value": term, "boost": analysis.FIELD_WEIGHTS[field]}}}
            for field, term in analysis.query_terms(sentence)
        ]
        by_words = find({"query": {"bool": {"should": clauses}}}) if clauses else []
        found = {hit["_id"]: (hit["_source"], hit["_score"]) for hit in by_words}
        if vector is not None and index.has_knn:
            for hit in find(documents.nearest_request(self._product, vector, limit, fingerprint)):
                found.setdefault(hit["_id"], (hit["_source"], 0.0))
        return [
            Hit(Entry.from_json(source["entry"]), score, documents.vectors_of(source, fingerprint))
            for source, score in found.values()
        ]

    def count_unencoded(self) -> int:
        """Return the number of entries that still wait for their vectors."""
        self._prepare()
        return self._cluster.count(self._waiting)

    def encode_some(self, limit: int) -> int:
        """Encode waiting entries; see `Store.encode_some`. One edited meanwhile goes on waiting."""
        self._prepare()
        shuffled = {"query": self._waiting, "random_score": {}, "boost_mode": "replace"}
        request = {
            "query": {"function_score": shuffled},
            "terminate_after": max(limit, _DRAWN_FROM),
            "size": limit,
            "_source": ["entry"],
            "seq_no_primary_term": True,
        }
        hits = self._cluster.search(self._alias, request)
        if not hits:
            return 0
        entries = [Entry.from_json(hit["_source"]["entry"]) for hit in hits]
        fields = [
            documents.vector_fields(vectors, self._encoder.fingerprint)
            for vectors in encode_entries(self._encoder, entries)
        ]
        self._cluster.add_fields(hits, fields)
        return len(hits)
