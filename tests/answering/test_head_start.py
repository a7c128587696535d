import threading
from unittest import mock

import pytest

from rasa_medqa.answering import head_start
from rasa_medqa.answering.dialogue.conversation import Conversation
from rasa_medqa.answering.dialogue.followups import Context
from rasa_medqa.answering.head_start import HeadStart
from rasa_medqa.answering.question import analyse


def searches_of_a_turn(answerer, text, context):
    conversation = Conversation(answerer)
    conversation.anticipate(text)
    with mock.patch.object(answerer.store, "search", wraps=answerer.store.search) as search:
        [reply] = conversation.replies(analyse(answerer.tokenizer, text), context)
    return search.call_count, reply.result


@pytest.mark.parametrize("text", ["宝宝发烧怎么办", "我家娃三岁，发烧了咋整啊"])
def test_a_turn_takes_the_search_that_was_begun_for_it(answerer, text):
    searches, result = searches_of_a_turn(answerer, text, Context())
    assert (searches, result.candidates[0].entry.id) == (0, "child-fever-care")


def test_a_patient_from_an_earlier_turn_is_not_overlooked(answerer):
    child = analyse(answerer.tokenizer, "孩子两岁").patient
    searches, result = searches_of_a_turn(answerer, "发烧怎么办", Context(patient=child))
    assert searches > 0
    assert result.question.patient.is_child


def test_a_result_serves_once_and_only_while_fresh(monkeypatch):
    early = HeadStart(mock.Mock(side_effect=range(9)))
    early.begin("fever")
    assert [early.result("cough"), early.result("fever"), early.result("fever")] == [1, 0, 2]
    monkeypatch.setattr(head_start, "_FRESH_SECONDS", 0)
    early.begin("fever")
    assert early.result("fever") == 4


def test_a_turn_waits_for_work_in_progress():
    has_begun, may_end = threading.Event(), threading.Event()

    def work(_):
        has_begun.set()
        may_end.wait()
        return threading.current_thread().name

    early = HeadStart(work)
    threading.Thread(target=early.begin, args=["fever"], name="early").start()
    has_begun.wait()
    threading.Timer(0.05, may_end.set).start()
    assert early.result("fever") == "early"


def test_a_turn_does_the_work_itself_after_an_early_failure():
    early = HeadStart(mock.Mock(side_effect=[OSError, "answer"]))
    with pytest.raises(OSError):
        early.begin("fever")
    assert early.result("fever") == "answer"
