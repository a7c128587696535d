"""The appointment form of docs/appointments.md, made from that page's own code."""

import csv
import re
import subprocess
import sys
from pathlib import Path

import pytest

from rasa_medqa.files.yaml_text import YamlText

from ..harness import copy_of, serving

PAGE = Path(__file__).parents[2] / "docs/appointments.md"


def follow_the_page(folder):
    blocks = re.findall(r"```\w+\n# (\S+)\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    for name, text in blocks:
        if name == "domain.yml":
            domain = YamlText((folder / name).read_text("utf-8"))
            for section, items in YamlText(text).content.items():
                domain.extend(section, items)
            text = domain.text
        (folder / name).write_text(text, "utf-8")


@pytest.fixture(scope="module")
def folder(project, tmp_path_factory):
    folder = copy_of(project, tmp_path_factory.mktemp("own"))
    follow_the_page(folder)
    return folder


@pytest.fixture(scope="module")
def clinic(folder):
    with serving(folder) as server:
        yield server


def test_validation_warns_only_of_the_forms_own_questions(folder):
    command = [sys.executable, "-m", "rasa", "data", "validate"]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    warnings = re.findall("UserWarning: .*", done.stderr)
    assert ["'utter_ask_visit" in warning for warning in warnings] == [True] * 3


def test_an_appointment_is_booked_with_a_question_in_between(clinic, folder):
    patient = clinic.patient()
    assert "哪个科" in patient.say("我要预约挂号")
    assert "哪一天" in patient.say("儿科")
    interrupted = patient.say("失眠怎么办")
    assert "来源" in interrupted
    assert interrupted.endswith("想约哪一天？请点按钮。")
    day = next(title for title in patient.buttons if "月" in title)
    assert "名字" in patient.press(day)
    assert "确认预约吗" in patient.say("王小雨")
    assert "约好了：王小雨，儿科" in patient.say("好的")
    with (folder / "appointments.csv").open(encoding="utf-8") as file:
        assert [row[:2] for row in csv.reader(file)][-1] == ["王小雨", "儿科"]


def asked_for_a_name(clinic):
    patient = clinic.patient()
    patient.say("我要预约挂号")
    patient.press("内科")
    patient.press(next(iter(patient.buttons)))
    return patient


@pytest.mark.parametrize("name", ["李娜", "Tom Li", "阿依古丽·买买提"])
def test_a_name_is_taken_whatever_intent_it_resembles(clinic, name):
    patient = asked_for_a_name(clinic)
    assert patient.say(name).startswith(f"{name}，内科")
    assert "约好了" in patient.say("确认")


def test_what_is_no_name_is_not_taken_for_one(clinic):
    patient = asked_for_a_name(clinic)
    assert "请只写姓名" in patient.say("谢谢")
    assert "请只写姓名" in patient.say("失眠应该怎么办")
    assert clinic.patient().say("转人工") in patient.say("转人工")


def test_a_department_that_is_not_offered_is_refused(clinic):
    patient = clinic.patient()
    patient.say("我要预约挂号")
    assert "只能约内科和儿科" in patient.say("皮肤科")


def test_stopping_leaves_a_designers_form_and_empties_it(clinic):
    patient = clinic.patient()
    patient.say("我要预约挂号")
    patient.press("内科")
    assert "哪一天" not in patient.say("算了")
    assert "哪个科" in patient.say("我要预约挂号")


def test_a_payload_that_is_no_button_fills_no_slot(clinic, folder):
    patient = asked_for_a_name(clinic)
    assert "确认预约吗" not in patient.say('/pick_doctor{"name": "x"}')
    assert "pick_doctor" in (folder / "serve.log").read_text("utf-8")
    assert "确认预约吗" in patient.say("李明")


def test_a_story_may_use_yes(clinic):
    patient = clinic.patient()
    patient.say("你是机器人吗")
    assert patient.say("好的") == clinic.patient().say("转人工")
