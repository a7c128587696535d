from dataclasses import replace

import pytest

from rasa_medqa.answering.answerer import Answerer, Thresholds
from rasa_medqa.errors import MedqaError
from rasa_medqa.knowledge.audience import read_audiences
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.stores.embedded import EmbeddedStore
from rasa_medqa.knowledge.stores.encoding import encode_all
from rasa_medqa.project.folder import Project
from rasa_medqa.project.live import open_answerer

CLINIC = {
    "预防接种时间": "每周二、四上午八点至十一点，请带接种证。",
    "退费办理流程": "未执行的项目凭发票到一楼收费处办理，三个工作日内原路退回。",
    "就诊须知": "请携带身份证。行动不便者可在大厅服务台免费借用轮椅。",
    "检验报告领取": "当日下午三点后在自助机打印。",
}


def answering(answerer, folder, entries, thresholds=None):
    store = EmbeddedStore(folder, answerer.tokenizer, answerer.reranker.encoder)
    store.merge(entries, "test")
    encode_all(store)
    return Answerer(store, answerer.tokenizer, answerer.reranker, thresholds)


def entry(question, answer="略", **fields):
    return Entry(id=question, question=question, answer=answer, **fields)


def eager(answerer, folder, *entries):
    return answering(answerer, folder, entries, Thresholds(answer=0, suggest=0))


@pytest.mark.parametrize("question", ["宝宝发烧怎么办", "我家娃发烧了咋整啊", "寶寶發燒怎麼辦"])
def test_answers_the_fever_question(answerer, question):
    result = answerer.ask(question)
    assert (result.decision, result.candidates[0].entry.id) == ("answer", "child-fever-care")


@pytest.mark.parametrize(
    ("message", "question"),
    [
        ("礼拜几能带娃打针", "预防接种时间"),
        ("交了钱没做，能还给我不", "退费办理流程"),
        ("有轮椅吗", "就诊须知"),
    ],
)
def test_finds_an_entry_by_its_meaning_or_by_its_answer(answerer, tmp_path, message, question):
    clinic = answering(answerer, tmp_path, [entry(*row) for row in CLINIC.items()])
    assert clinic.ask(message).suggestions[0].entry.id == question


def test_a_message_attached_to_one_entry_does_not_draw_others_to_it(answerer, tmp_path):
    entries = [entry(*row) for row in CLINIC.items()]
    attached = ("我妈腿脚不方便，交了钱以后能不能借个东西推着她去做检查",)
    taught = [replace(e, alternatives=attached) if e.id == "就诊须知" else e for e in entries]
    message = "交了钱以后不想做检查了，能不能还给我"
    before = answering(answerer, tmp_path / "before", entries).ask(message)
    after = answering(answerer, tmp_path / "after", taught).ask(message)
    assert after.candidates[0].entry.id == "退费办理流程"
    assert after.confidence == pytest.approx(before.confidence, abs=0.03)


def test_an_alternative_answers_its_like_though_the_entry_says_nothing_of_it(answerer, tmp_path):
    entries = [entry(*row) for row in CLINIC.items()]
    booklet = entry("母子健康手册补办", "到二楼保健科登记。", alternatives=("小绿本找不到了咋办",))
    result = answering(answerer, tmp_path, [*entries, booklet]).ask("我的小绿本找不着了怎么办")
    assert (result.decision, result.candidates[0].entry) == ("answer", booklet)


def test_the_same_evidence_counts_for_less_among_more_entries(answerer, tmp_path):
    def best_logit(folder, count):
        padding = [entry(f"zone {number}", "none") for number in range(count)]
        clinic = answering(answerer, folder, [*(entry(*row) for row in CLINIC.items()), *padding])
        return clinic.ask("交了钱没做，能还给我不").candidates[0].logit

    assert best_logit(tmp_path / "small", 10) > best_logit(tmp_path / "large", 400) + 1


def test_every_stored_question_is_answered_with_its_own_entry(answerer):
    for stored in list(answerer.store.entries())[::7]:
        result = answerer.ask(stored.question)
        assert (result.decision, result.candidates[0].entry.id) == ("answer", stored.id)


@pytest.mark.parametrize("question", ["今天天气怎么样", "红烧排骨怎么做", "", "😀", "zzz"])
def test_abstains_and_still_lists_three_candidates(answerer, question):
    result = answerer.ask(question)
    assert result.decision == "abstain"
    confidences = [candidate.confidence for candidate in result.candidates]
    assert len(confidences) >= 3
    assert confidences == sorted(confidences, reverse=True)


@pytest.mark.parametrize(
    ("stored", "asked", "conflict"),
    [
        ("感冒了吃什么药", "孕妇感冒了吃什么药", "patient"),
        ("新生儿发烧怎么办", "三岁发烧怎么办", "patient"),
        ("8岁孩子吃多少", "8个月孩子吃多少", "patient"),
        ("布洛芬怎么吃", "阿司匹林怎么吃", "subject"),
        ("乙肝抗体没了要打加强针吗", "流感疫苗要打加强针吗", "subject"),
        ("高血压怎么治", "低血压怎么治", "subject"),
        ("1型糖尿病怎么治", "2型糖尿病怎么治", "number"),
        ("体重20公斤吃多少", "体重20斤吃多少", "number"),
        ("血糖3.9正常吗", "血糖39正常吗", "number"),
        ("一次吃5mg可以吗", "一次吃5ml可以吗", "number"),
        ("骨密度-2.5是什么意思", "骨密度2.5是什么意思", "number"),
        ("A套餐有哪些项目", "C套餐有哪些项目", "number"),
        ("尿蛋白(+)是什么意思", "尿蛋白(-)是什么意思", "direction"),
        ("血钾偏高怎么办", "血钾偏低怎么办", "direction"),
        ("拔牙前能吃饭吗", "拔牙后能吃饭吗", "direction"),
        ("周二有专家吗", "星期四有专家吗", "direction"),
        ("胃镜前能喝水吗", "做完胃镜能喝水吗", "direction"),
        ("发烧咳嗽怎么办", "不发烧，咳嗽怎么办", "denied"),
    ],
)
def test_a_different_question_is_at_most_suggested(answerer, tmp_path, stored, asked, conflict):
    result = eager(answerer, tmp_path, entry(stored)).ask(asked)
    assert conflict in result.candidates[0].conflicts
    assert result.decision == "suggest"


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("体重10公斤吃多少", "二十斤吃多少"),
        ("一次吃0.5g可以吗", "一次吃500毫克行不"),
        ("烧到38.5度以上怎么办", "烧到39度2了怎么办"),
        ("术后能洗澡吗", "三天前做的手术，能洗澡吗"),
    ],
)
def test_the_same_amount_in_other_words_is_no_conflict(answerer, tmp_path, stored, asked):
    assert eager(answerer, tmp_path, entry(stored)).ask(asked).decision == "answer"


@pytest.mark.parametrize(
    ("age", "audience"), [("两个月的宝宝", "1岁以下"), ("孩子12岁", "1-12 years")]
)
def test_the_entry_for_this_patient_wins(answerer, tmp_path, age, audience):
    entries = [
        Entry(id=name, question="发烧怎么办", answer="略", audience=name)
        for name in ("adult", "1岁以下", "1-12 years", "")
    ]
    result = answering(answerer, tmp_path, entries).ask(f"{age}，发烧了怎么办")
    assert (result.decision, result.candidates[0].entry.id) == ("answer", audience)


def test_asks_who_when_one_question_is_stored_for_two_audiences(answerer, tmp_path):
    entries = [
        Entry(id=a, question="发烧怎么办", answer="略", audience=a) for a in ("adult", "child")
    ]
    result = answering(answerer, tmp_path, entries).ask("发烧怎么办")
    assert (result.decision, result.depends_on_patient) == ("suggest", True)


def test_an_unknown_audience_is_refused():
    with pytest.raises(MedqaError, match="should be newborn"):
        read_audiences("大孩子们")


def test_a_denied_symptom_pulls_up_nothing(answerer):
    assert answerer.ask("不发烧但是咳嗽怎么办").candidates[0].entry.id == "cough-care"


def test_a_synonym_block_of_the_training_data_counts_in_search(empty_project):
    project = Project(empty_project)
    project.faq.write_text("question,answer\n雾化室在哪里,三楼。\n输液室在哪里,二楼。\n", "utf-8")
    assert open_answerer(project).ask("小绿屋在哪里").decision != "answer"
    (empty_project / "data/synonyms.yml").write_text(
        "nlu:\n- synonym: 雾化室\n  examples: |\n    - 小绿屋\n", "utf-8"
    )
    result = open_answerer(project).ask("小绿屋在哪里")
    assert (result.decision, result.candidates[0].entry.answer) == ("answer", "三楼。")


def test_an_empty_store_abstains(answerer, tmp_path):
    assert eager(answerer, tmp_path).ask("头疼").decision == "abstain"


def test_a_long_question_is_refused(answerer):
    with pytest.raises(MedqaError, match="may have 500"):
        answerer.ask("疼" * 501)


@pytest.mark.parametrize(
    "question", ["尿酸偏低怎么办", "怎样才能戒酒", "我家猫拉肚子怎么办", "电脑中病毒了怎么办"]
)
def test_a_question_that_only_resembles_a_stored_one_is_not_answered(answerer, question):
    assert answerer.ask(question).decision != "answer"


def test_a_question_that_sources_spell_differently_is_offered_once(answerer, tmp_path):
    twins = [entry(question) for question in ("做CT要空腹吗", "做ct要空腹吗？", "做ＣＴ要空腹吗")]
    clinic = answering(answerer, tmp_path, twins, Thresholds(answer=1.1, suggest=0))
    assert len(clinic.ask("拍CT之前能吃饭吗").suggestions) == 1


def test_one_question_in_several_wordings_is_still_answered(answerer, tmp_path):
    wordings = ["胸膜炎是怎么引起的", "胸膜炎的病因有哪些", "为什么会得胸膜炎", "胸膜炎是什么原因"]
    library = answering(answerer, tmp_path, [entry(wording, "") for wording in wordings])
    assert library.ask("得胸膜炎是什么原因引起的").decision == "answer"
