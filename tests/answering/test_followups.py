import pytest

from rasa_medqa.answering.dialogue import wording
from rasa_medqa.answering.dialogue.choices import chosen_position, rejects_all
from rasa_medqa.answering.dialogue.complaints import duration_in, has_lasted
from rasa_medqa.answering.dialogue.conversation import Conversation
from rasa_medqa.answering.dialogue.first_aid import (
    changes_subject,
    continues_emergency,
    first_aid_for,
)
from rasa_medqa.answering.dialogue.followups import Context
from rasa_medqa.answering.question import analyse
from rasa_medqa.terms.lexicon import Lexicon
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.en import ENGLISH
from rasa_medqa.text.zh import CHINESE

from .test_answerer import answering, entry


def last_results(answerer, messages):
    conversation, context = Conversation(answerer), Context()
    for message in messages.split():
        replies = conversation.replies(analyse(answerer.tokenizer, message), context)
        context = conversation.context_after(replies[-1])
    return [reply.result for reply in replies]


@pytest.mark.parametrize(
    ("messages", "answers"),
    [
        ("糖尿病有什么症状 那饮食要注意什么", "diabetes-diet"),
        ("糖尿病有什么症状 高血压有什么症状 那饮食要注意什么", "hypertension-diet"),
        ("糖尿病有什么症状 那高血压呢", "hypertension-symptoms"),
        ("宝宝发烧怎么办 吃什么药", "child-fever-medicine"),
        ("感冒了怎么办 孕妇呢", "pregnancy-cold"),
        ("孩子呕吐怎么办 那咳嗽呢 吃什么药", "child-cough-medicine"),
        ("孕妇贫血怎么办 便秘怎么办", "pregnancy-constipation"),
        ("孩子便秘怎么办 我妈便秘怎么办", "constipation-care"),
        ("痛风能吃海鲜吗 啤酒呢", "gout-diet"),
        ("孩子便秘怎么办 不是孩子，是我", "constipation-care"),
        ("糖尿病有什么症状 布洛芬怎么吃", "ibuprofen-how-to-take"),
        ("糖尿病有什么症状？怎么预防？", "diabetes-symptoms diabetes-prevention"),
        ("失眠怎么办？另外痛风不能吃什么", "insomnia-care gout-diet"),
        ("孩子咳嗽怎么办？便秘怎么办？", "child-cough-care child-constipation"),
        ("便秘怎么办？便秘了怎么办？", "constipation-care"),
    ],
)
def test_the_last_message_gets_these_answers(answerer, messages, answers):
    found = [(r.decision, r.candidates[0].entry.id) for r in last_results(answerer, messages)]
    assert found == [("answer", entry_id) for entry_id in answers.split()]


@pytest.mark.parametrize(
    ("messages", "never"),
    [
        ("孕妇感冒了怎么办 布洛芬应该怎么吃", "ibuprofen-how-to-take"),
        ("孩子咳嗽怎么办 奥美拉唑应该怎么吃", "omeprazole-how-to-take"),
        ("孙子7岁了，发烧怎么办", "newborn-fever"),
        ("糖尿病有什么症状 法布雷病怎么治", "diabetes-treatment"),
        ("糖尿病有什么症状 停车收费吗", "diabetes-symptoms"),
    ],
)
def test_the_last_message_never_gets_this_answer(answerer, messages, never):
    [result] = last_results(answerer, messages)
    assert (result.decision, result.candidates[0].entry.id) != ("answer", never)


@pytest.mark.parametrize(
    ("text", "is_vague"),
    [
        ("不舒服", True),
        ("我妈这两天胃不太舒服", True),
        ("孩子好像生病了", True),
        ("嗓子不舒服，老想咳", False),
        ("手指头被门夹了", False),
    ],
)
def test_tells_a_vague_complaint_from_a_stated_one(tokenizer, text, is_vague):
    assert wording.is_vague(analyse(tokenizer, text)) == is_vague


@pytest.mark.parametrize(
    ("text", "duration"), [("我肚子疼三天了", "三天"), ("宝宝8个月，咳嗽", ""), ("怀孕12周", "")]
)
def test_an_age_is_no_duration(tokenizer, text, duration):
    assert duration_in(analyse(tokenizer, text)) == duration


def test_two_weeks_is_long():
    assert (has_lasted("三个星期", CHINESE), has_lasted("2天", CHINESE)) == (True, False)


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("2", 1),
        ("２。", 1),
        ("我想看一下第三条", 2),
        ("最后一个吧", 2),
        ("the second one please", 1),
        ("12", None),
        ("第四个", None),
        ("一个也不对", None),
        ("一天吃两次吗", None),
    ],
)
def test_reads_a_choice_among_three(text, position):
    assert chosen_position(text, 3, ENGLISH if text[0] == "t" else CHINESE) == position


def test_reads_a_rejection_of_every_offer():
    assert all(rejects_all(text, CHINESE) for text in ("都不是", "一个也不对", "都不是我想问的"))
    assert not rejects_all("不是感冒，是过敏", CHINESE)


@pytest.mark.parametrize("follow_up", ["那停车场在哪里呢", "它影响考驾照吗"])
def test_an_unrelated_follow_up_never_gets_an_empty_offer(answerer, tmp_path, follow_up):
    entries = [
        entry("痛风饮食要注意什么", "少吃内脏和海鲜，不喝啤酒。", topic="痛风"),
        entry("门诊时间", "每天八点至十七点。"),
        entry("布洛芬怎么吃", "随餐服用。"),
    ]
    clinic = answering(answerer, tmp_path, entries)
    [result] = last_results(clinic, f"痛风不能吃什么 {follow_up}")
    assert result.decision == "abstain" or result.suggestions


@pytest.mark.parametrize(
    ("alarm", "entry_id"),
    [
        ("我爸在山上被蛇咬了，腿肿起来了", "snake-bite-first-aid"),
        ("打胰岛素的，手抖出冷汗，血糖2.6", "hypoglycemia-treatment"),
        ("肚子突然剧痛，硬得像板子", "waiting-for-ambulance"),
    ],
)
def test_first_aid_is_for_this_emergency_or_else_for_any(answerer, alarm, entry_id):
    alarm, message = (analyse(answerer.tokenizer, t) for t in (alarm, "救护车来之前做什么"))
    assert not changes_subject(message, alarm, answerer)
    result = first_aid_for(message, alarm, alarm.patient, answerer)
    assert result.suggestions[0].entry.id == entry_id


@pytest.mark.parametrize(
    ("messages", "entry_id"),
    [
        ("糖尿病怎么治，不用跟我讲饮食。", "diabetes-treatment"),
        ("布洛芬怎么吃 可是我有胃溃疡", "ibuprofen-contraindications"),
        ("吃头孢能喝酒吗 隔几天能喝", "antibiotics-alcohol"),
        ("我不是问吃什么药，痛风有啥症状", "gout-symptoms"),
        ("对乙酰氨基酚怎么吃 是给四岁孩子吃的", "child-paracetamol-how-to-take"),
    ],
)
def test_a_correction_or_a_follow_up_is_taken_as_it_was_meant(answerer, messages, entry_id):
    [result] = last_results(answerer, messages)
    assert result.suggestions[0].entry.id == entry_id


def test_a_risk_factor_is_not_answered_with_the_treatment_of_that_disease(answerer):
    [result] = last_results(answerer, "二甲双胍怎么吃 我有肾病")
    assert result.decision != "answer"


@pytest.mark.parametrize(
    ("alarm", "message", "continues"),
    [
        ("我爸突然嘴歪了", "头疼怎么缓解", True),
        ("我爸突然嘴歪了", "会不会是颈椎病", True),
        ("我爸突然嘴歪了", "想问下能吃阿司匹林吗", True),
        ("我爸叫不醒了", "打错了，胰岛素打了两遍", True),
        ("我爸胸口疼得厉害", "搞错了，布洛芬怎么吃", True),
        ("我爸胸口疼得厉害", "虚惊一场，布洛芬怎么吃", False),
        ("我爸胸口疼得厉害", "换个话题，头疼怎么缓解", False),
        ("我爸胸口疼得厉害", "宝宝发烧怎么办", False),
        ("烧炭取暖，我爸叫不醒了", "孩子也吐了怎么办", True),
        ("老婆要生了，流了很多血", "宝宝发紫怎么办", True),
        ("我爸胸口疼得厉害", "痛风不能吃什么", False),
        ("我爸胸口疼得厉害", "高血压饮食要注意什么", False),
        ("我一次吃了20片布洛芬", "虚惊一场，布洛芬怎么吃", True),
        ("胰岛素多打了30个单位", "虚惊一场，胰岛素怎么打", True),
    ],
)
def test_what_stays_with_an_emergency(answerer, alarm, message, continues):
    alarm, message = (analyse(answerer.tokenizer, text) for text in (alarm, message))
    assert continues_emergency(message, alarm) == continues


@pytest.mark.parametrize(
    ("message", "continues"),
    [
        ("what helps a headache", True),
        ("my mistake, she is 80", True),
        ("false alarm. what helps a headache", False),
        ("what is high blood pressure", False),
    ],
)
def test_what_stays_with_an_emergency_in_english(message, continues):
    tokenizer = Tokenizer(Lexicon([]), ENGLISH)
    alarm, message = (analyse(tokenizer, text) for text in ("mum's face has drooped", message))
    assert continues_emergency(message, alarm) == continues
