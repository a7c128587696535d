"""`medqa add`, on a small bot that is written as designers write theirs."""

import subprocess
import sys

import pytest

from rasa_medqa.files.yaml import read_yaml

from ..harness import medqa, serving

FILES = {
    "config.yml": """\
recipe: default.v1
language: zh  # 只有中文
pipeline:
- name: JiebaTokenizer
# 按字取特征
- name: CountVectorsFeaturizer
  analyzer: char_wb
  max_ngram: 2
- name: LogisticRegressionClassifier
- {name: FallbackClassifier, threshold: 0.3}
policies:
- name: RulePolicy
""",
    "domain.yml": """\
version: "3.1"
intents: [order_meal, where_is_canteen]
responses:
  # 食堂给的说法
  utter_meal:
  - text: 午餐已经订好。
  utter_canteen:
  - text: 食堂在地下一层。
""",
    "data/nlu.yml": """\
version: "3.1"
nlu:
- intent: order_meal
  examples: |
    - 我要订餐
    - 帮我订一份午餐
    - 订餐
    - 订个盒饭
    - 给病房订餐
    - 我想订午餐
- intent: where_is_canteen
  examples: |
    - 食堂在哪
    - 食堂怎么走
    - 食堂在几楼
    - 去食堂的路
""",
    "data/rules.yml": """\
version: "3.1"
rules:
- rule: 订餐
  steps: [{intent: order_meal}, {action: utter_meal}]
- rule: 食堂
  steps: [{intent: where_is_canteen}, {action: utter_canteen}]
""",
}


@pytest.fixture
def theirs(tmp_path):
    (tmp_path / "data").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, "utf-8")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_dry_run_shows_the_changes_and_makes_none(theirs):
    before = contents(theirs)
    shown = medqa(theirs, "add", "--dry-run").stdout
    assert "+- name: rasa_medqa.components.TriagePolicy" in shown
    assert contents(theirs) == before


def test_comments_and_line_ends_stay_and_a_second_run_changes_nothing(theirs):
    domain = theirs / "domain.yml"
    domain.write_bytes(FILES["domain.yml"].replace("\n", "\r\n").encode("utf-8-sig"))
    medqa(theirs, "add")
    assert "# 只有中文" in (theirs / "config.yml").read_text("utf-8")
    assert "  # 食堂给的说法\r\n".encode() in domain.read_bytes()
    assert b"\n" not in domain.read_bytes().replace(b"\r\n", b"")
    assert read_yaml(domain)["intents"][:2] == ["order_meal", "where_is_canteen"]
    once = contents(theirs)
    assert "nothing to add" in medqa(theirs, "add").stdout
    assert contents(theirs) == once


def test_an_unknown_part_is_named(theirs):
    assert "no part voice" in medqa(theirs, "add", "--parts", "voice", status=1).stderr


def test_the_bot_keeps_its_flows_and_answers_and_triages(theirs):
    medqa(theirs, "add", "--parts", "triage,answers", "--empty")
    (theirs / "sheet.csv").write_text("问题,答案\n做B超需要空腹吗？,需空腹八小时。\n", "utf-8")
    medqa(theirs, "kb", "import", "sheet.csv")
    with serving(theirs) as bot:
        assert bot.patient().say("我要订餐") == "午餐已经订好。"
        assert "八小时" in bot.patient().say("做B超要不要空腹")
        assert "120" in bot.patient().say("我爸突然倒地叫不醒了")
        for message in ("食堂在哪", "有帮助"):
            patient = bot.patient()
            patient.say("我想结束这一切")
            assert "12356" in patient.say(message)


def test_an_english_bot_that_marks_no_entity_trains(tmp_path):
    nlu = "".join(
        f"- intent: {intent}\n  examples: |\n    - {intent}\n    - {intent} please\n"
        for intent in ("lunch", "parking")
    )
    steps = ("MedicalTokenizer", "BiLstmCrfEntityExtractor", "SynonymLinker")
    pipeline = "".join(f"- name: rasa_medqa.components.{step}\n" for step in steps)
    (tmp_path / "nlu.yml").write_text(f'version: "3.1"\nnlu:\n{nlu}')
    (tmp_path / "config.yml").write_text(f"recipe: default.v1\nlanguage: en\npipeline:\n{pipeline}")
    command = [sys.executable, "-m", "rasa", "train", "nlu", "--nlu", "nlu.yml"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert "No example marks an entity" in done.stderr
