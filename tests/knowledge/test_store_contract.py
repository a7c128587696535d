"""What every store must do."""

import os
import uuid
from contextlib import ExitStack
from copy import copy
from dataclasses import replace
from functools import cache, partial

import pytest

from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.record import Record
from rasa_medqa.knowledge.stores.connection import SearchServer
from rasa_medqa.knowledge.stores.embedded import EmbeddedStore
from rasa_medqa.knowledge.stores.encoding import encode_all
from rasa_medqa.knowledge.stores.entry_vectors import encode_entries
from rasa_medqa.knowledge.stores.server import ServerStore
from rasa_medqa.models.encoder.encoder import shipped_encoder
from recipes.corpora import starter_tokenizer

from .servers import VectorSearch, as_elasticsearch

WITH_KNN = ["embedded", "opensearch stand-in", "elasticsearch stand-in", "elasticsearch"]
# The OpenSearch that the tests start has no k-NN plugin.
KINDS = [*WITH_KNN, "opensearch"]
FEVER = Entry(
    id="fever",
    question="发烧怎么办",
    alternatives=("体温太高了",),
    answer="多喝水。",
    reviewer="甲",
    audience="儿童",
)
GUT = Entry(id="gut", question="腹泻吃什么", answer="先补液。")
PARKING = Entry(id="parking", question="停车场在哪里", answer="地下二层可以停车。")
starter_words = cache(starter_tokenizer)


def many(count):
    return (Entry(id=str(n), question=f"问题{n}", answer="答") for n in range(count))


@pytest.fixture(params=KINDS)
def open_store(request, tmp_path, tokenizer):
    """Opens one knowledge base as often as wanted, as separate processes would."""
    if request.param == "embedded":
        yield partial(EmbeddedStore, tmp_path, tokenizer)
        return
    product = request.param.split()[0]
    if request.param != "elasticsearch":
        url = request.getfixturevalue("opensearch").url
    elif not (url := os.environ.get("MEDQA_ELASTICSEARCH_URL")):
        pytest.skip("MEDQA_ELASTICSEARCH_URL names no Elasticsearch server")
    with ExitStack() as stack:
        if "stand-in" in request.param:
            url = stack.enter_context(as_elasticsearch(url, VectorSearch(url, product))).url
        server = SearchServer(urls=(url,), product=product, timeout=30)
        yield partial(ServerStore, server, tokenizer, alias=f"medqa-test-{uuid.uuid4().hex}")


@pytest.fixture
def store(open_store):
    store = open_store(shipped_encoder())
    store.merge([FEVER, GUT], "file")
    return store


def search(store, text, limit=5, *, by_meaning=False, words=None):
    vector = shipped_encoder().message(text).sentence if by_meaning else None
    return store.search((words or starter_words())(text), limit, vector)


def found(store, text, **options):
    return [hit.entry.id for hit in search(store, text, **options)]


def carried(store, text, **options):
    """Return the bytes of the vectors that each hit carries."""
    hits = search(store, text, by_meaning=True, **options)
    return {hit.entry.id: hit.vectors and hit.vectors.to_bytes() for hit in hits}


def encoded(entry):
    return encode_entries(shipped_encoder(), [entry])[0].to_bytes()


def test_keeps_every_field(store):
    assert (list(store.entries()), store.count(), store.get("gut"), store.get("x")) == (
        [FEVER, GUT],
        2,
        GUT,
        None,
    )


def test_recalls_by_synonym_and_alternative_and_takes_no_syntax(store):
    longest = "".join(map(chr, range(0x9000, 0x9000 + 498))) + "腹泻"
    texts = "拉肚子", "體溫", 'id:* OR "(', "", longest
    assert [found(store, text) for text in texts] == [["gut"], ["fever"], [], [], ["gut"]]


def test_merging_twice_changes_nothing(store):
    report = store.merge([FEVER, GUT], "file")
    assert (report.added, report.changed, report.unchanged) == (0, 0, 2)


def test_an_origin_edits_its_own_entry(store):
    assert store.merge([replace(GUT, question="便秘吃什么")], "file").changed == 1
    assert (found(store, "便秘"), found(store, "腹泻")) == (["gut"], [])


def test_no_origin_silently_overwrites_another(store):
    theirs = replace(GUT, answer="去医院。")
    assert store.merge([theirs], "import").conflicts == ["gut"]
    assert store.get("gut") == GUT
    assert store.merge([theirs], "import", overwrite=True).changed == 1
    assert store.merge([FEVER, GUT], "file", complete=True).conflicts == []
    assert store.merge([FEVER, replace(GUT, answer="休息。")], "file", complete=True).conflicts == [
        "gut"
    ]
    assert store.merge([FEVER], "file", complete=True).conflicts == ["gut"]
    assert store.get("gut") == theirs


def test_a_dropped_row_removes_only_its_own_entry(store):
    store.merge([replace(GUT, id="other")], "import")
    assert store.merge([FEVER], "file", complete=True).removed == 1
    assert [entry.id for entry in store.entries()] == ["fever", "other"]


def test_a_removed_entry_stays_removed(store):
    assert store.remove(["gut", "absent"]) == 1
    store.merge([FEVER, GUT], "file", complete=True)
    assert (store.get("gut"), found(store, "腹泻")) == (None, [])


def test_a_failed_merge_leaves_nothing(store):
    def failing():
        yield from many(600)
        raise OSError

    with pytest.raises(OSError):
        store.merge(failing(), "import")
    assert store.count() == 2


def test_a_dry_run_reports_and_changes_nothing(store):
    report = store.merge(
        [replace(GUT, answer="休息。"), *many(1)], "file", complete=True, dry_run=True
    )
    assert (report.added, report.changed, report.removed) == (1, 1, 1)
    assert list(store.entries()) == [FEVER, GUT]


def test_records_carry_removals_to_another_store(store):
    store.remove(["fever"])
    records = list(store.records())
    store.merge(many(3), "import")
    store.load(records)
    store.merge([FEVER, GUT], "file")
    assert (list(store.entries()), found(store, "腹泻"), found(store, "问题")) == (
        [GUT],
        ["gut"],
        [],
    )


def test_keeps_pictures_and_where_an_entry_came_from(store):
    scanned = replace(GUT, id="scan", from_document="file:a.pdf", read_by="ocr", reviewer="甲")
    store.merge([scanned], "file:a.pdf")
    assert store.pictures.get("a.png") is None
    store.pictures.add("a.png", b"\x89first")
    store.pictures.add("a.png", b"second")
    assert (store.get("scan"), store.pictures.get("a.png")) == (scanned, b"\x89first")


@pytest.mark.parametrize("open_store", WITH_KNN, indirect=True)
def test_an_entry_is_found_by_meaning_without_a_shared_word(store):
    store.merge([PARKING], "file")
    encode_all(store)
    for text, entry in [("where can I leave my car", PARKING), ("a high temperature", FEVER)]:
        assert found(store, text) == []
        assert found(store, text, limit=1, by_meaning=True) == [entry.id]
        assert search(store, text, by_meaning=True)[0].score == 0


@pytest.mark.parametrize("open_store", WITH_KNN, indirect=True)
def test_many_wordings_of_one_entry_crowd_out_no_other(store):
    wordings = tuple(f"停车场{n}号口在哪" for n in range(12))
    store.merge([replace(PARKING, alternatives=wordings)], "file")
    encode_all(store)
    assert len(found(store, "where is the car park", limit=2, by_meaning=True)) == 2


def test_an_entry_is_found_by_the_words_of_its_answer(store):
    assert found(store, "补液") == ["gut"]


def test_an_entry_is_served_before_it_is_encoded_and_then_carries_its_vectors(store):
    assert (store.count_unencoded(), carried(store, "腹泻")) == (2, {"gut": None})
    assert (store.encode_some(1), store.count_unencoded()) == (1, 1)
    assert (store.encode_some(5), store.encode_some(5), store.count_unencoded()) == (1, 0, 0)
    assert carried(store, "腹泻")["gut"] == encoded(GUT)


def test_an_edit_is_never_served_from_its_old_vectors(store):
    encode_all(store)
    assert carried(store, "腹泻")["gut"]
    edited = replace(PARKING, id="gut")
    store.merge([edited], "file")
    assert "gut" not in carried(store, "腹泻")
    assert (store.count_unencoded(), carried(store, "停车场")["gut"]) == (1, None)
    encode_all(store)
    assert carried(store, "停车场")["gut"] == encoded(edited)


def test_a_removed_entry_is_never_served_from_its_vectors(store):
    encode_all(store)
    assert carried(store, "腹泻")["gut"]
    store.remove(["gut"])
    assert "gut" not in carried(store, "腹泻")
    encode_all(store)
    assert ("gut" in carried(store, "腹泻"), store.count_unencoded()) == (False, 0)


def test_a_removed_entry_does_not_wait_for_vectors(store):
    store.remove(["gut"])
    assert store.count_unencoded() == 1
    assert encode_all(store) == 1
    store.remove(["fever"])
    assert store.count_unencoded() == 0
    assert encode_all(store) == 0
    # Nothing is left to do, so the vectors of the removed entry are gone too.
    assert store.encode_some(5) == 0


def test_vectors_outlast_changes_that_leave_the_text_alone(store):
    encode_all(store)
    store.merge([replace(GUT, reviewer="乙")], "file")
    store.load(list(store.records()))
    store.merge(many(501), "import")
    assert carried(store, "腹泻")["gut"] == encoded(GUT)


def test_vectors_that_another_process_made_are_seen(store, open_store):
    assert carried(store, "腹泻") == {"gut": None}
    encode_all(open_store(shipped_encoder()))
    assert (store.count_unencoded(), carried(store, "腹泻")["gut"]) == (0, encoded(GUT))


def test_another_encoders_vectors_are_not_used(store, open_store):
    encode_all(store)
    other = copy(shipped_encoder())
    other.fingerprint = "another"
    upgraded = open_store(other)
    assert (upgraded.count_unencoded(), carried(upgraded, "腹泻")) == (2, {"gut": None})


@pytest.mark.parametrize("whole", [False, True], ids=["edit", "restore"])
def test_encoding_never_overwrites_a_change_made_meanwhile(store, open_store, whole):
    edited = replace(GUT, answer="去医院。")
    changes = [partial(store.merge, [edited], "file")]
    if whole:
        changes = [partial(store.load, [Record("fever", FEVER), Record("gut", edited)])]

    def encode_slowly(texts):
        while changes:
            changes.pop()()
        return shipped_encoder().encode(texts)

    slow = copy(shipped_encoder())
    slow.encode = encode_slowly
    open_store(slow).encode_some(5)
    assert (store.get("gut"), carried(store, "腹泻")["gut"]) == (edited, None)
    encode_all(store)
    assert carried(store, "腹泻")["gut"] == encoded(edited)
