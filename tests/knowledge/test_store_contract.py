"""What every store must do."""

from dataclasses import replace

import pytest

from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.local import LocalStore

FEVER = Entry(
    id="fever",
    question="发烧怎么办",
    alternatives=("体温太高了",),
    answer="多喝水。",
    reviewer="甲",
)
GUT = Entry(id="gut", question="腹泻吃什么", answer="先补液。")


@pytest.fixture
def store(tmp_path, tokenizer):
    store = LocalStore(tmp_path, tokenizer)
    store.merge([FEVER, GUT], "file")
    return store


def found(store, text):
    return [hit.entry.id for hit in store.search(text, 5)]


def test_keeps_every_field(store):
    assert (list(store.entries()), store.count(), store.get("gut"), store.get("x")) == (
        [FEVER, GUT],
        2,
        GUT,
        None,
    )


@pytest.mark.parametrize(
    ("text", "ids"), [("拉肚子", ["gut"]), ("體溫", ["fever"]), ('id:* OR "(', []), ("", [])]
)
def test_recalls_by_synonym_and_alternative_and_takes_no_syntax(store, text, ids):
    assert found(store, text) == ids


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
        yield replace(GUT, id="new")
        raise OSError

    with pytest.raises(OSError):
        store.merge(failing(), "import")
    assert store.count() == 2
