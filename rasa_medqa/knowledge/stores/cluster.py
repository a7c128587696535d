"""The indexes behind one alias on a search server."""

from __future__ import annotations

import logging
import re
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from http import HTTPStatus
from itertools import islice
from typing import TypeVar

from rasa_medqa.errors import MedqaError

from .clients import SLOW_SECONDS, Json
from .connection import Connection, RefusedError, cause_of
from .lease import Lease
from .server_documents import FORMAT, RECORD_FIELDS, Index, definition

T = TypeVar("T")
# Documents in one request.
BATCH = 500
# An index is named after the alias, with so many random hexadecimal digits.
_SUFFIX_DIGITS = 12
# Searches that began on an old index get this long to finish before it is deleted.
_GRACE_SECONDS = 0.3
_TASK_POLL_SECONDS = 0.2
_MAY_BE_ABSENT = (HTTPStatus.NOT_FOUND,)

logger = logging.getLogger(__name__)


def batched(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    """Yield lists of up to `size` items."""
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def _action(entry_id: str, document: Json | None) -> Json:
    if document is None:
        return {"_op_type": "delete", "_id": entry_id}
    return {"_op_type": "index", "_id": entry_id, "_source": document}


class Cluster:
    """Readers use the alias, so they see the old index until the new one is whole."""

    def __init__(self, request: Connection, alias: str, shards: int) -> None:
        self.request = request
        self.alias = alias
        self._shards = shards
        self._lease = Lease(request, f"{alias}.lease")

    def current(self) -> Index | None:
        """Return the index that the alias names, unless there is none yet."""
        found = self.request("GET", f"{self.alias}/_mapping", allow=_MAY_BE_ABSENT)
        if not found:
            return None
        name = next(iter(found))
        meta = found[name]["mappings"].get("_meta", {})
        if "medqa" not in meta:
            raise MedqaError(f"The index {name} is not ours. Set another search_index.")
        if meta["medqa"] > FORMAT:
            raise MedqaError(f"The index {name} was written by a newer rasa-medqa. Upgrade.")
        return Index(name, meta["medqa"], meta["recipe"], meta.get("knn", False))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Be the only writer. `write` and `replace` work only inside this block."""
        if not self.request("GET", f"{self._lease.index}/_mapping", allow=_MAY_BE_ABSENT):
            self.create(self._lease.index, {"settings": {}}, shards=1)
        with self._lease.held():
            yield

    def write(self, index: str, documents: Iterable[tuple[str, Json | None]]) -> None:
        """Store documents by id. None deletes one."""
        for batch in batched(documents):
            self._lease.check()
            self.request.bulk(index, [_action(entry_id, document) for entry_id, document in batch])

    def add_fields(self, hits: Sequence[Json], fields: Sequence[Json]) -> None:
        """Add fields to the documents that a search found, except those changed since.

        This needs no lease. The search must have asked for `seq_no_primary_term`.
        """
        # Sequence numbers hold within one index, and writing to a deleted one would make it anew.
        index = self.current()
        if not index or any(hit["_index"] != index.name for hit in hits):
            return
        actions = [
            {
                "_op_type": "update",
                "_id": hit["_id"],
                "if_seq_no": hit["_seq_no"],
                "if_primary_term": hit["_primary_term"],
                "doc": added,
            }
            for hit, added in zip(hits, fields, strict=True)
        ]
        self.request.bulk(index.name, actions, allow=(HTTPStatus.CONFLICT, HTTPStatus.NOT_FOUND))
        self.refresh(self.alias)

    def refresh(self, index: str) -> None:
        """Make what was written searchable."""
        self.request("POST", f"{index}/_refresh", seconds=SLOW_SECONDS)

    def fetch(self, ids: Sequence[str], fields: Sequence[str], seconds: float = 0) -> Json:
        """Return some fields of the documents that exist, by id."""
        if not ids:
            return {}
        path = f"{self.alias}/_mget"
        wanted = ",".join(fields)
        found = self.request("POST", path, {"ids": ids}, seconds=seconds, _source_includes=wanted)
        documents = {}
        for item in found["docs"]:
            if "error" in item:
                raise MedqaError(
                    f"The search server could not read entry {item['_id']} ({cause_of(item)})."
                )
            if item["found"]:
                documents[item["_id"]] = item["_source"]
        return documents

    def scan(self, index: str, query: Json) -> Iterator[tuple[str, Json]]:
        """Yield the id and the record's fields of every matching document, oldest first."""
        body = {"query": query, "sort": ["order"], "size": BATCH, "_source": RECORD_FIELDS}
        while hits := self.search(index, body):
            yield from ((hit["_id"], hit["_source"]) for hit in hits)
            body["search_after"] = hits[-1]["sort"]

    def search(self, index: str, body: Json, *, private: bool = False) -> list[Json]:
        """Return the hits; a lost shard is an error, and not a shorter list."""
        found = self.request(
            "POST",
            f"{index}/_search",
            body | {"track_total_hits": False},
            private=private,
            allow_partial_search_results="false",
        )
        return list(found["hits"]["hits"])

    def count(self, query: Json) -> int:
        """Return the number of matching documents."""
        return int(self.request("POST", f"{self.alias}/_count", {"query": query})["count"])

    def replace(
        self, documents: Iterable[tuple[str, Json]], recipe: str, *, keep_old: bool = False
    ) -> Index:
        """Build a new index, from a copy of the old one if `keep_old`, and move the alias to it."""
        self._drop_unused()
        old = self.current()
        new = self._create_for_entries(recipe)
        try:
            if old and keep_old:
                self._copy(old.name, new.name)
            self.write(new.name, documents)
            default_refresh = {"refresh_interval": None}
            self.request("PUT", f"{new.name}/_settings", default_refresh, seconds=SLOW_SECONDS)
            self.refresh(new.name)
            self._lease.check()
            moves = [{"add": {"index": new.name, "alias": self.alias}}]
            if old:
                moves.append({"remove": {"index": old.name, "alias": self.alias}})
            self.request("POST", "_aliases", {"actions": moves}, seconds=SLOW_SECONDS)
            if old:
                time.sleep(_GRACE_SECONDS)
        finally:
            with suppress(MedqaError):
                self._drop_unused()
        return new

    def create(self, name: str, body: Json, shards: int) -> None:
        """Make an index unless it exists, with a replica where there is a second node."""
        layout = {"number_of_shards": shards, "auto_expand_replicas": "0-1"}
        try:
            self._create_unless_there(name, body | {"settings": body["settings"] | layout})
        except RefusedError as error:
            # Elasticsearch Serverless chooses shards and replicas itself.
            if "serverless" not in error.cause:
                raise
            self._create_unless_there(name, body)

    def _create_unless_there(self, name: str, body: Json) -> None:
        try:
            self.request("PUT", name, body, seconds=SLOW_SECONDS)
        except RefusedError as error:
            if "resource_already_exists_exception" not in error.cause:
                raise

    def _create_for_entries(self, recipe: str) -> Index:
        """Try vector search first: asking for versions and plugins would need more rights."""
        name = f"{self.alias}-{uuid.uuid4().hex[:_SUFFIX_DIGITS]}"

        def create(*, knn: bool) -> Index:
            body = definition(recipe, self.request.server.product, knn=knn)
            body["settings"]["refresh_interval"] = -1  # Nobody searches it while it is filled.
            self.create(name, body, self._shards)
            return Index(name, FORMAT, recipe, knn)

        try:
            return create(knn=True)
        except RefusedError as error:
            index = create(knn=False)
            logger.warning(
                "The search server has no vector search, so entries are recalled by their words "
                "alone (%s).",
                error.cause,
            )
            return index

    def _copy(self, source: str, target: str) -> None:
        body = {"source": {"index": source}, "dest": {"index": target}}
        task = self.request("POST", "_reindex", body, wait_for_completion="false")["task"]
        while not (state := self.request("GET", f"_tasks/{task}"))["completed"]:
            time.sleep(_TASK_POLL_SECONDS)
        if "error" not in state:
            failures = state["response"]["failures"]
            if not failures:
                return
            state = {"error": failures[0].get("cause") or failures[0].get("reason")}
        raise MedqaError(f"The search server could not copy {source} ({cause_of(state)}).")

    def _drop_unused(self) -> None:
        self._lease.check()
        ours = re.compile(f"{re.escape(self.alias)}-[0-9a-f]{{{_SUFFIX_DIGITS}}}")
        for name, index in self.request("GET", f"{self.alias}-*/_alias").items():
            if ours.fullmatch(name) and not index["aliases"]:
                self.request("DELETE", name, seconds=SLOW_SECONDS, allow=_MAY_BE_ABSENT)
