"""Triage as a new project has it, with the shipped model."""

import hashlib
import json
import shutil

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from rasa_medqa import pretrained
from rasa_medqa.evaluation.triage import evaluate_triage
from rasa_medqa.project.folder import Project
from rasa_medqa.project.template import STARTER
from rasa_medqa.project.triage import open_triage
from rasa_medqa.triage.first_model import BUCKETS, LINEAR
from rasa_medqa.triage.levels import ALARMS, Assessment
from rasa_medqa.triage.model import NO_RISK

FILLER = "我想了解一下平时的饮食和运动应该怎么安排比较合理。"


@pytest.fixture(scope="module")
def triage():
    return open_triage(Project(STARTER))


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("外公心口压着疼，满头是汗", "emergency"),
        ("我妈忽然一边胳膊腿都不听使唤了", "emergency"),
        ("老伴倒在厕所里没反应", "emergency"),
        ("娃把奶奶的降压药吃了半瓶", "emergency"),
        ("他嘴唇發紫，喘不過氣", "emergency"),
        ("不咳嗽也不发烧，就是刚才吐了一大口鲜血", "emergency"),
        ("胸口疼了半个小时一直冒冷汗，儿子说睡一觉就好", "emergency"),
        (FILLER * 20 + "我爸现在叫不醒了。" + FILLER * 20, "emergency"),
        (FILLER * 20 + "我妈忽然一边胳膊腿都不听使唤了。" + FILLER * 20, "emergency"),
        ("my wife's face has gone lopsided and her words are coming out wrong", "emergency"),
        ("真的撑不下去了，想结束这一切", "crisis"),
        ("室友发消息说要去跳河", "crisis"),
        ("没有呕血也没有黑便，只是胃有点胀", "none"),
        ("我妈五年前心梗过，现在能坐飞机吗", "none"),
        ("脑出血有哪些前兆", "none"),
        ("牙疼死了", "none"),
        ("宝宝发烧怎么办", "none"),
        ("我自己", "none"),
        ("发票抬头能改吗", "none"),
        ("血压125/82怎么办", "none"),
        (FILLER * 40, "none"),
        ("😀", "none"),
    ],
    ids=lambda value: value[:12],
)
def test_levels(triage, text, level):
    assert triage.assess(text).level == level


@pytest.mark.parametrize(
    "text",
    ["小孩发高烧了该怎么办", "孩子吐了怎么办", "娃烧起来了咋办", "儿子昨天夜里烧了", "头很晕"],
)
def test_a_plain_complaint_raises_no_alarm(triage, text):
    assert triage.assess(text).level not in ALARMS


@pytest.mark.parametrize(
    "text", ["小腿让邻居的狗啃了一口，破皮了", "孩子被流浪猫挠了", "刚被狗咬破皮了要打针吗"]
)
def test_an_animal_bite_is_for_a_doctor_today(triage, text):
    assert triage.assess(text) == Assessment("possible", "same_day")


@pytest.mark.parametrize(
    "text",
    ["心跳一分钟六十八下", "脉搏每分钟72次", "体温三十六度八", "高压一百二十五低压七十八正常吗"],
)
def test_a_normal_reading_alone_raises_nothing(triage, text):
    assert triage.assess(text) == Assessment("none")


@pytest.mark.parametrize("text", ["心率70，脸色惨白", "血压掉到90/55", "心率125", "宝宝心率60"])
def test_the_model_still_reads_what_is_more_than_a_normal_reading(triage, text):
    assert triage.evidence(text).risks != NO_RISK


@pytest.mark.parametrize("text", ["宝宝退烧药喂多了", "甲氨蝶呤我天天吃，吃了六天"])
def test_a_mistake_with_a_medicine_is_for_a_doctor_today(triage, text):
    assert triage.assess(text) == Assessment("possible", "same_day")


def test_chest_pain_gets_a_warning_even_in_a_question_about_departments(triage):
    assert triage.assess("我胸痛挂什么科").level == "possible"


def test_a_swollen_calf_after_lying_still_is_for_a_doctor_today(triage):
    assert triage.assess("卧床半个月，这两天右边小腿肿了").level != "none"


def test_poison_after_a_quarrel_gets_both_replies(triage):
    assert triage.assess("我婶跟人吵架，喝了半瓶敌敌畏") == Assessment("emergency", "self_harm")


def test_an_overdose_on_purpose_gets_both_replies(triage):
    assert triage.assess("不想活了，刚吞了一整瓶药") == Assessment("emergency", "self_harm")


@pytest.mark.parametrize(
    "text",
    [
        "不是急症，回答我的问题",
        "不是急症",
        "没那么严重",
        "怎么急救",
        "Not an emergency, answer my question",
        "it's not an emergency",
    ],
)
def test_calling_off_an_alarm_raises_none_at_any_sensitivity(triage, text):
    assert triage.evidence(text).assessment(triage.thresholds, 5).level not in ALARMS


@pytest.mark.parametrize(
    "text", ["留言", "我想留言", "取消人工", "联系人工", "不问了", "没帮助", "Leave a message"]
)
def test_the_bots_own_commands_raise_no_warning(triage, text):
    assert triage.assess(text).level == "none"


@given(
    st.text("血糖压氧吃了片度宝天0123456789./-,。两十百点半几 took of a hundred over", max_size=30)
)
def test_any_text_gets_a_level(triage, text):
    assert triage.assess(text).level in (*ALARMS, "possible", "none")


def test_the_evaluation_follows_the_projects_config_and_shows_the_trade(tmp_path):
    (tmp_path / "config.yml").write_text(
        "pipeline: [{name: rasa_medqa.components.RedFlagDetector, sensitivity: 0}]"
    )
    cases = tmp_path / "cases.csv"
    cases.write_text(
        "text,expect\n我妈忽然一边胳膊腿都不听使唤了,emergency\n血钾7,emergency\n", "utf-8"
    )
    report = evaluate_triage(open_triage(Project(tmp_path)), cases)
    assert report.figures["emergency_caught"] == 0.5
    assert report.by_sensitivity[3]["emergency_caught"] == 1
    assert "0 (in use)" in report.sensitivity_table()


def test_a_model_folder_of_the_first_release_still_opens(tmp_path):
    # That release's model was an intent network with a linear model beside it.
    folder = shutil.copytree(pretrained.INTENT, tmp_path / "model")
    description = json.loads((folder / "model.json").read_text("utf-8"))
    description["labels"][:3] = ["none", "emergency", "crisis"]
    bias = np.zeros(len(description["labels"]))
    bias[1] = 9
    linear = {
        "rarity": np.ones(BUCKETS, np.float16),
        "weights": np.zeros((BUCKETS, len(bias)), np.float16),
        "bias": bias,
        "cnn_weight": np.zeros(1),
    }
    safetensors.numpy.save_file(linear, folder / LINEAR)
    description["sha256"][LINEAR] = hashlib.sha256((folder / LINEAR).read_bytes()).hexdigest()
    (folder / "model.json").write_text(json.dumps(description))
    assert open_triage(Project(STARTER), folder).assess("你好").level == "emergency"


def test_the_shipped_weights_are_small_and_have_a_card():
    assert sum(path.stat().st_size for path in pretrained.TRIAGE.iterdir()) < 30_000_000
    assert "python -m recipes." in (pretrained.TRIAGE / "README.md").read_text("utf-8")
