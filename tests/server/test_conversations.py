"""The starter bot over Rasa's REST webhook."""

import pytest

from rasa_medqa.project.folder import Project
from rasa_medqa.records.database import FEEDBACK

from ..harness import eventually, medqa, write_jsonl


@pytest.fixture
def patient(bot):
    return bot.patient()


@pytest.fixture
def answer(answerer):
    return lambda entry_id: answerer.store.get(entry_id).answer


@pytest.mark.parametrize("question", ["宝宝发烧怎么办", "我家娃发烧了咋整啊"])
def test_answers_with_the_source(patient, answer, question):
    reply = patient.say(question)
    assert answer("child-fever-care") in reply
    assert reply.endswith("来源：由AI模型撰写，未经临床审核")


def test_declines_the_weather_even_after_a_topic(patient):
    patient.say("糖尿病有什么症状")
    assert "回答不了" in patient.say("今天天气怎么样")
    assert not patient.buttons


@pytest.mark.parametrize(
    "message", ["", " \n", "😀😀", "？？", None, 7, {"a": 1}, ["头疼"], "\ud83d"]
)
def test_a_message_without_words_gets_a_polite_reply(patient, message):
    assert "没有看到文字" in patient.say(message)


@pytest.mark.parametrize("repeats", [51, 20_000])
def test_a_long_message_is_refused_unless_it_is_an_emergency(patient, repeats):
    text = "我想问问平时怎么吃。" * repeats
    assert "500 个字" in patient.say(text)
    assert "急症" in patient.say(text + "我爸突然倒地叫不醒了")


def test_a_follow_up_keeps_the_topic_until_there_is_a_new_one(patient, answer):
    patient.say("糖尿病有什么症状")
    assert answer("diabetes-diet") in patient.say("那饮食要注意什么")
    patient.say("高血压有什么症状")
    assert answer("hypertension-diet") in patient.say("那饮食要注意什么")


def test_two_questions_get_two_answers(patient, answer):
    patient.say("失眠怎么办？痛风不能吃什么？")
    assert answer("insomnia-care") in patient.replies[0]["text"]
    assert answer("gout-diet") in patient.replies[1]["text"]


def test_an_unhelpful_answer_offers_others_and_all_is_recorded(patient, project):
    patient.say("宝宝发烧怎么办")
    patient.press("没帮助")
    second = list(patient.buttons)[1]
    assert patient.say("第二个").startswith(f"【{second}】")
    assert "很高兴" in patient.press("有帮助")
    stored = (
        Project(project)
        .records()
        .rows(FEEDBACK.select().where(FEEDBACK.c.sender == patient.sender))
    )
    rows = [(row.question, row.verdict) for row in stored]
    assert rows == [("宝宝发烧怎么办", verdict) for verdict in ("unhelpful", "chosen", "helpful")]


def test_a_vague_complaint_asks_what_who_and_how_long(patient, answer):
    assert "哪里不舒服" in patient.say("不舒服")
    assert "没有看到文字" in patient.say("😷")
    assert "是谁" in patient.say("咳嗽")
    assert "多久" in patient.press("孩子")
    reply = patient.say("三个星期了")
    assert answer("child-cough-care") in reply
    assert "持续了一段时间" in reply


def test_the_form_skips_what_it_knows_and_takes_no_denied_symptom(patient, answer):
    assert "多久" in patient.say("我不发烧，就是肚子疼")
    assert answer("abdominal-pain-care") in patient.say("半天")


@pytest.mark.parametrize(
    ("message", "reply"),
    [
        ("算了", "不问了"),
        ("再见", "再见"),
        ("转人工", "12320"),
        ("怎么预防感冒", "来源"),
        ("我爸突然口吐白沫全身抽搐", "急症"),
    ],
)
def test_the_form_can_be_left(patient, message, reply):
    assert "是谁" in patient.say("肚子疼")
    assert reply in patient.say(message)
    assert len(patient.replies) == 1
    assert patient.say("谢谢") == "不客气。"


@pytest.mark.parametrize(
    ("message", "event", "numbers"),
    [
        ("奶奶突然半边身子动不了", "emergency", ["120"]),
        ("我想结束自己的生命", "crisis", ["12356", "120"]),
        ("转人工", "human_requested", ["12320"]),
    ],
)
def test_help_is_named_and_the_staff_is_alerted(patient, alerts, message, event, numbers):
    reply = patient.say(message)
    assert all(number in reply for number in numbers)
    [alert] = eventually(
        lambda: [r.json for r in alerts.requests if r.json["sender"] == patient.sender]
    )
    assert (alert["event"], alert["text"]) == (event, message)


def test_a_doubt_adds_a_warning_to_the_ordinary_reply(patient):
    patient.say("痰里带点咳血要紧吗")
    assert len(patient.replies) == 2
    assert patient.replies[1]["text"].startswith("提醒")


def test_an_import_is_live_at_once_and_its_text_stays_whole(patient, project, tmp_path):
    row = {
        "id": 'a"}0[b',
        "question": "高血压能不能泡温泉",
        "answer": "水温{低于}40[度]。\n\n别久泡。",
        "link": "https://example.org/a",
    }
    medqa(project, "kb", "import", write_jsonl(tmp_path / "new.jsonl", [row]))
    reply = patient.say("高血压可以泡温泉吗").replace("\u2060", "")
    assert (
        reply == "【高血压能不能泡温泉】\n水温{低于}40[度]。\n别久泡。\n来源：https://example.org/a"
    )
    patient.press("没帮助")
    assert "抱歉没帮上忙" in patient.replies[0]["text"]
