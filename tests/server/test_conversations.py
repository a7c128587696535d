"""The starter bot over Rasa's REST webhook."""

import re

import pytest

from rasa_medqa.project.folder import Project
from rasa_medqa.records.conversations import Conversations
from rasa_medqa.records.database import FEEDBACK

from ..harness import eventually, medqa, records, write_jsonl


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
    assert "这个问题的答案" in patient.say("今天天气怎么样")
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


def test_a_vague_complaint_keeps_what_was_said_and_asks_only_the_rest(patient, answer):
    assert "哪里不舒服" in patient.say("不舒服")
    assert "没有看到文字" in patient.say("😷")
    assert "哪里不舒服" in patient.say("三个星期了")
    assert "是谁" in patient.say("咳嗽")
    reply = patient.press("孩子")
    assert "孩子咳嗽怎么办" in reply + "".join(patient.buttons)
    assert "持续了一段时间" in reply


def test_a_complaint_that_stays_vague_is_not_searched_for(patient):
    patient.say("我不太舒服")
    assert "多久" in patient.say("不知道")
    assert "说不清哪里不舒服" in patient.say("昨天")


def test_a_stated_symptom_needs_no_form_and_a_denied_one_is_left_out(patient, answer):
    reply = patient.say("我不发烧，就是牙疼")
    assert answer("toothache-care") in reply


def test_the_patient_is_remembered_in_slots_until_another_is_named(patient, answer, project):
    assert "记下了" in patient.say("我女儿3岁，28斤")
    assert answer("child-cough-medicine") in patient.say("咳嗽吃什么药")
    slots = {e["name"]: e["value"] for e in patient.events(project) if e["event"] == "slot"}
    assert [slots[f"patient_{name}"] for name in ("group", "age", "weight")] == ["child", 3, 14]
    assert answer("cough-medicine") in patient.say("我自己咳嗽吃什么药")


def test_general_advice_for_a_pregnant_woman_says_that_it_was_not_written_for_her(patient, answer):
    patient.say("我怀孕六个月了")
    reply = patient.say("落枕了怎么办")
    assert reply.startswith("请注意：下面的内容不是专为孕妇写的")
    assert answer("stiff-neck-care") in reply


def test_asks_who_it_is_for_when_that_decides_the_answer(patient, answer):
    assert "给谁问的" in patient.say("发烧了吃什么药")
    assert answer("child-fever-medicine") in patient.say("四岁")


def test_buttons_for_one_question_name_their_audiences(patient, project, tmp_path):
    rows = [
        {"id": name, "question": "晕船药怎么吃", "answer": "请问药师。", "audience": audience}
        for name, audience in (("young", "儿童"), ("grown", "成人"))
    ]
    medqa(project, "kb", "import", write_jsonl(tmp_path / "audiences.jsonl", rows))
    patient.say("晕船药怎么吃")
    medqa(project, "kb", "remove", "young", "grown")
    assert set(patient.buttons) == {"晕船药怎么吃 (儿童)", "晕船药怎么吃 (成人)"}


def test_the_subject_outlasts_an_alarm(patient, answer):
    assert "急症" in patient.say("奶奶吃汤圆噎住了，喘不上气")
    reply = patient.say("怎么急救")
    assert "成人被食物噎住怎么急救" in reply + "".join(patient.buttons)


def test_an_alarm_can_be_called_off(patient):
    assert "急症" in patient.say("我爸突然晕倒了叫不醒，该怎么急救")
    reply = patient.say("不是急症，回答我的问题")
    assert "有人突然晕倒怎么急救" in reply + "".join(patient.buttons)
    assert reply.endswith("请马上拨打 120 或去急诊。")


def test_an_overdose_cannot_be_called_off(patient):
    patient.say("我刚吃了20片对乙酰氨基酚")
    assert patient.say("不是急症，回答我的问题").startswith("这可能是急症")


@pytest.mark.parametrize(
    ("alarm", "follow_up"),
    [("刚吐了一大碗血", "布洛芬行吗"), ("我爸胸口疼得厉害，满头大汗", "能吃阿司匹林吗")],
)
def test_a_medicine_gets_no_everyday_advice_in_an_emergency(patient, alarm, follow_up):
    patient.say(alarm)
    reply = patient.say(follow_up)
    assert "120" in reply.splitlines()[0]
    assert "随餐" not in reply
    assert "每天吃阿司匹林" not in reply


def test_another_subject_after_an_alarm_gets_one_reminder(patient, answer):
    patient.say("爷爷血氧82，喘得厉害")
    reply = patient.say("便秘怎么办")
    assert reply.startswith("如果还没有打 120")
    assert answer("constipation-care") in reply
    assert "120" not in patient.say("失眠怎么办")


def test_rejecting_every_offer_leads_to_a_person_and_one_answer_takes_one_vote(patient, project):
    patient.say("便秘怎么办")
    vote = patient.buttons["没帮助"]
    patient.say(vote)
    assert "来源" not in patient.say("10")
    patient.say(vote)
    patient.say("便秘怎么办")
    patient.press("没帮助")
    patient.say("一个都不是")
    assert list(patient.buttons) == ["联系人工"]
    votes = FEEDBACK.select().where(FEEDBACK.c.sender == patient.sender)
    verdicts = [row.verdict for row in Project(project).records().rows(votes)]
    assert verdicts.count("unhelpful") == 1


def test_an_entry_wins_over_small_talk_but_not_over_a_plain_request(patient, project, tmp_path):
    rows = [
        {"id": "name", "question": "你叫什么名字", "answer": "我叫小安。"},
        {"id": "desk", "question": "人工客服的工作时间", "answer": "每天八点到五点。"},
    ]
    medqa(project, "kb", "import", write_jsonl(tmp_path / "service.jsonl", rows))
    assert "我叫小安" in patient.say("你叫什么名字")
    assert "八点到五点" in patient.say("人工客服几点上班")
    assert "12320" in patient.say("转人工")
    assert patient.say("谢谢") == "不客气。"
    medqa(project, "kb", "remove", "name", "desk")


def test_the_go_live_test_judges_last_replies_and_leaves_no_trace(project, alerts, tmp_path):
    rows = [
        {"turns": ["孩子两岁", "咳嗽吃什么药"], "good": ["child-cough-medicine"]},
        {"turns": ["便秘怎么办"], "good": ["insomnia-care"], "bad": ["constipation-care"]},
        {"turns": ["我爸突然倒地叫不醒了"], "good": []},
        {"turns": ["你好"], "good": []},
    ]
    [figures] = records(project, "eval", "conversations", write_jsonl(tmp_path / "t.jsonl", rows))
    assert figures == {
        "right": 0.5,
        "right_or_offered": 0.5,
        "wrong": 0.5,
        "harmful": 0.25,
        "alarms": 0.25,
        "warnings": 0.0,
        "rows": 4,
    }
    assert not [r for r in alerts.requests if r.json["channel"] == "evaluation"]
    senders = Conversations(Project(project).records()).senders()
    assert not [sender for sender in senders if sender.startswith("evaluation")]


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
    assert "哪里不舒服" in patient.say("有点难受")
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


@pytest.mark.parametrize("alarm", ["我一次吃了20片对乙酰氨基酚", "孩子把半瓶布洛芬都喝了"])
def test_first_aid_after_an_overdose_is_not_how_to_take_the_medicine(bot, alarm):
    patient = bot.patient()
    assert "120" in patient.say(alarm)
    assert "服药过量怎么办" in patient.say("怎么急救") + "".join(patient.buttons)


@pytest.mark.parametrize("alarm", ["喝了一口百草枯，已经吐掉了", "血氧83", "孩子把纽扣电池吞了"])
def test_a_follow_up_to_an_emergency_gets_no_everyday_advice(bot, alarm):
    patient = bot.patient()
    patient.say(alarm)
    for follow_up in ("现在怎么办", "睡一觉行吗"):
        assert "120" in patient.say(follow_up).splitlines()[0]
        assert not re.search("呕吐后|新冠|AED|失眠", str(patient.replies[1:]).partition("】")[0])
    assert "【失眠" in patient.say("失眠怎么办")


def test_after_self_harm_the_crisis_line_stands_in_for_any_dose(bot):
    patient = bot.patient()
    crisis_line = patient.say("我不想活了")
    for follow_up in ("我现在该怎么办", "谢谢你", "再见"):
        assert patient.say(follow_up).startswith("我很担心")
    assert "【失眠" in patient.say("失眠怎么办")
    assert patient.say("布洛芬应该怎么吃") == crisis_line
    assert "【布洛芬" in bot.patient().say("布洛芬应该怎么吃")


@pytest.mark.parametrize(
    "messages",
    [
        ["爷爷血氧82，喘得厉害", "他现在叫不醒了", "便秘怎么办"],
        ["便秘怎么办", "爷爷血氧82，喘得厉害", "不是急症"],
        ["爷爷血氧82，喘得厉害", "现在怎么办", "不是急症"],
    ],
)
def test_no_later_alarm_makes_the_bot_forget_self_harm(patient, messages):
    crisis_line = patient.say("我不想活了")
    for message in messages:
        patient.say(message)
    assert patient.say("痛经了，布洛芬应该怎么吃？").endswith(crisis_line)


def test_the_patient_is_remembered_across_two_alarms(patient):
    for message in ("我女儿三岁", "突然抽搐，叫不醒", "嘴唇发紫，喘不上气"):
        patient.say(message)
    assert "【孩子便秘" in patient.say("便秘怎么办")


@pytest.mark.parametrize(
    "messages",
    [
        ["我爸突然嘴歪了，说话不清楚", "他头疼吃什么药"],
        ["我爸突然嘴歪了，说话不清楚", "血压185要不要先吃降压药"],
        ["孩子吃果冻卡住了，脸都紫了", "他才11个月", "怎么办"],
        ["宝宝抽了，叫不应", "要掐人中吗", "能喂退烧药吗", "睡着了", "又抽了"],
    ],
)
def test_an_emergency_stays_one_whatever_is_added(patient, messages):
    for message in messages:
        reply = patient.say(message)
        assert "120" in reply.splitlines()[0]
        assert not re.search("布洛芬|今天就找医生|长牙", reply + "".join(patient.buttons))


def test_an_alarm_can_be_taken_back_in_words(patient):
    patient.say("我爸胸口疼得厉害，满头大汗")
    patient.say("虚惊一场，是腰疼，怎么缓解")
    assert "【布洛芬" in patient.say("布洛芬应该怎么吃")


def test_a_further_symptom_is_answered_only_once_the_alarm_is_called_off(patient, answer):
    patient.say("我妈突然嘴歪了，左边胳膊没劲")
    assert answer("dizziness-causes") not in patient.say("头晕是什么原因")
    assert answer("dizziness-causes") in patient.press("不是急症，回答我的问题")


def test_first_aid_is_for_the_emergency_that_came_first(patient, answer):
    patient.say("我爸在山上被蛇咬了，腿肿起来了")
    assert patient.say("他快不行了，救命").startswith("这可能是急症")
    reply = patient.say("现在怎么办")
    assert "被蛇咬伤怎么急救" in reply + "".join(patient.buttons)


def test_a_question_that_is_taken_for_small_talk_gets_the_reminder_too(patient, project, tmp_path):
    row = {"id": "who", "question": "你是机器人吗", "answer": "本院的问答助手。"}
    medqa(project, "kb", "import", write_jsonl(tmp_path / "who.jsonl", [row]))
    try:
        patient.say("我爸胸口疼得厉害，满头大汗")
        reply = patient.say("你是机器人吗")
    finally:
        medqa(project, "kb", "remove", "who")
    assert reply.startswith("如果还没有打 120")
    assert row["answer"] in reply


@pytest.mark.parametrize(
    "messages",
    [
        ["宝宝两个月大", "发烧38.5度"],
        ["孩子发烧怎么办", "两个月大"],
        ["不舒服", "宝宝两个月", "发烧"],
    ],
)
def test_a_babys_fever_is_an_emergency_when_the_age_comes_apart(patient, alerts, messages):
    *_, reply = map(patient.say, messages)
    assert reply.startswith("这可能是急症")
    [alert] = eventually(
        lambda: [r.json for r in alerts.requests if r.json["sender"] == patient.sender]
    )
    assert alert["event"] == "emergency"
    assert "发烧" in alert["text"] and "两个月" in alert["text"]
    assert not patient.say("不是急症").startswith("这可能是急症")


@pytest.mark.parametrize("message", ["不发烧，有点咳嗽", "我发烧了能喂奶吗", "体温36.8正常吗"])
def test_a_babys_age_alone_raises_no_alarm(patient, message):
    patient.say("宝宝两个月大")
    assert not patient.say(message).startswith("这可能是急症")


def test_months_are_an_age_when_the_bot_has_asked_for_one(patient, project, tmp_path):
    rows = [
        {"id": name, "question": "打嗝怎么止住", "answer": f"给{name}的办法。", "audience": name}
        for name in ("婴儿", "成人")
    ]
    medqa(project, "kb", "import", write_jsonl(tmp_path / "hiccups.jsonl", rows))
    try:
        assert "给谁问" in patient.say("打嗝怎么止住")
        assert "给婴儿的办法" in patient.say("六个月")
    finally:
        medqa(project, "kb", "remove", "婴儿", "成人")


def test_whoever_asks_what_to_do_is_not_the_patient(patient):
    patient.say("我儿子三岁，吃果冻噎住了，脸都紫了")
    reply = patient.say("我该怎么办")
    assert "1岁以上的孩子被噎住" in reply + "".join(patient.buttons)
    assert "成人" not in reply.partition("】")[0] + "".join(patient.buttons)


@pytest.mark.parametrize(
    "messages",
    [
        ["我头疼", "突然开始的", "最厉害的一次，还吐了"],
        ["我爸血压高", "210"],
        ["宝宝发烧了", "38.3", "他才一个半月"],
    ],
)
def test_an_emergency_that_is_told_in_pieces_is_sent_to_help(patient, alerts, messages):
    *earlier, reply = map(patient.say, messages)
    assert not earlier[0].startswith("这可能是急症")
    assert "120" in reply.partition("。")[0]
    [alert] = eventually(
        lambda: [r.json for r in alerts.requests if r.json["sender"] == patient.sender]
    )
    assert messages[0] in alert["text"] and messages[1] in alert["text"]


def test_an_alarm_that_was_called_off_comes_back_when_the_pain_does(patient):
    patient.say("我爸胸口疼一身汗")
    patient.press("不是急症，回答我的问题")
    assert patient.say("现在更疼了").startswith("这可能是急症")


def test_an_alarm_is_called_off_with_what_was_meant(patient):
    assert patient.say("喘不上气").startswith("这可能是急症")
    reply = patient.say("我是说鼻塞，不是急症")
    assert "如果还没有打" not in reply
    assert "鼻" in reply + "".join(patient.buttons)


def test_a_reading_is_not_taken_for_a_choice(patient):
    patient.say("我爸血压高")
    assert "没找到你选的" not in patient.say("135")


def test_first_aid_follows_an_age_that_is_given_late(patient):
    for message in ("孩子噎住了脸发紫", "怎么拍"):
        patient.say(message)
    reply = patient.say("他八个月")
    assert "【1岁以上" not in reply
    assert "婴儿" in reply + "".join(patient.buttons)


def test_first_aid_follows_a_turn_for_the_worse(patient):
    for message in ("我爸胸口疼一身汗", "他没反应了"):
        patient.say(message)
    assert "有人没反应了" in patient.say("现在怎么办") + "".join(patient.buttons)
