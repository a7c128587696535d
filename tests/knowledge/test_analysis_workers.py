"""A large import is analysed in other processes, with the same result."""

import os

import psutil
import pytest

from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.stores.analysis_workers import MANY_CHANGES, analyse_changes

from .test_store_contract import FEVER, GUT, many


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)


def workers():
    children = psutil.Process().children()
    return [child for child in children if "analysis_workers" in " ".join(child.cmdline())]


def test_workers_give_the_same_fields_in_the_same_order(tokenizer):
    odd = Entry(id="odd\n", question='拉肚子\u2028"咋办"\r\n😀', answer="多喝水。\n\n少吃油。")
    changes = [(entry.id, entry) for entry in (GUT, odd, *many(1500), FEVER)]
    changes.insert(2, ("gone", None))
    alone = list(analyse_changes(tokenizer, changes, len(changes)))
    assert "腹泻" in alone[1][1]["terms"]
    assert list(analyse_changes(tokenizer, changes, MANY_CHANGES)) == alone
    assert not workers()


def test_a_worker_that_dies_fails_the_indexing_and_leaves_no_process(tokenizer):
    changes = ((entry.id, entry) for entry in many(MANY_CHANGES))
    analysed = analyse_changes(tokenizer, changes, MANY_CHANGES)
    next(analysed)
    doomed, _ = workers()
    doomed.kill()
    with pytest.raises((ChildProcessError, BrokenPipeError)):
        list(analysed)
    assert not workers()
