"""The detector and its policy in a French bot, trained from a config of another name."""

import asyncio
import json

import pytest
import rasa.api
from rasa.core.agent import Agent
from rasa.core.channels.channel import UserMessage
from rasa.engine.graph import ExecutionContext, GraphSchema
from rasa.engine.storage.local_model_storage import LocalModelStorage
from rasa.engine.storage.resource import Resource
from rasa.shared.exceptions import InvalidConfigException
from rasa.shared.nlu.training_data.message import Message
from rasa_medqa.components import (
    CnnIntentClassifier,
    CourtesyPolicy,
    MedicalTokenizer,
    RedFlagDetector,
)

FILES = {
    "fr.yml": """
recipe: default.v1
assistant_id: other
language: fr
pipeline:
  - {name: rasa_medqa.components.MedicalTokenizer, language: en}
  - name: KeywordIntentClassifier
  - {name: rasa_medqa.components.RedFlagDetector, red_flags: flags.csv, sensitivity: 0}
policies:
  - {name: RulePolicy, enable_fallback_prediction: false}
  - name: rasa_medqa.components.TriagePolicy
""",
    "domain.yml": """
version: "3.1"
intents: [greet]
slots:
  exchanges: {type: any, mappings: [{type: custom}]}
responses:
  utter_greet: [{text: salut}]
  utter_emergency: [{text: ambulance}]
  utter_crisis: [{text: crisis}]
  utter_possible_emergency: [{text: careful}]
  utter_possible_crisis: [{text: gentle}]
  utter_possible_same_day: [{text: today}]
""",
    "data/all.yml": """
version: "3.1"
nlu:
  - {intent: greet, examples: "- bonjour\\n- coucou"}
rules:
  - {rule: greet, steps: [{intent: greet}, {action: utter_greet}]}
""",
    "flags.csv": """level,kind,phrases
emergency,,inconscient
crisis,,me tuer
possible,same_day,mordu
""",
}


def train(folder, files):
    (folder / "data").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        return Agent.load(rasa.api.train("domain.yml", "fr.yml", "data").model)


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    return train(tmp_path_factory.mktemp("french"), FILES)


def say(agent, sender, text):
    message = UserMessage(text, sender_id=sender)
    return [reply["text"] for reply in asyncio.run(agent.handle_message(message))]


@pytest.mark.parametrize(
    ("text", "replies"),
    [
        ("bonjour", ["salut"]),
        ("bonjour, il est inconscient", ["ambulance"]),
        ("bonjour, je veux me tuer", ["crisis"]),
        ("je veux me tuer, I took 30 pills", ["ambulance", "crisis"]),
        ("bonjour, un chien m'a mordu", ["salut", "today"]),
    ],
)
def test_each_level_has_its_replies(agent, text, replies):
    assert say(agent, text, text) == replies


def test_the_message_that_raised_an_alarm_is_kept_for_an_answer(agent):
    for text in ("inconscient 1", "inconscient 2", "inconscient 3"):
        say(agent, "a", text)
    kept = asyncio.run(agent.processor.get_tracker("a")).get_slot("exchanges")
    assert [(one["question"], one["alarm"]) for one in kept] == [
        ("inconscient 2", True),
        ("inconscient 3", True),
    ]
    assert kept[-1]["first_alarm"] == "inconscient 1"


def test_an_older_domain_gets_the_plain_warning_and_the_config_gives_the_language(tmp_path):
    files = {
        **FILES,
        "domain.yml": FILES["domain.yml"].replace("utter_possible_same_day", "utter_other"),
        "fr.yml": FILES["fr.yml"].replace(", language: en", "").replace(": fr", ": en"),
    }
    agent = train(tmp_path, files)
    assert say(agent, "a", "bonjour, mordu") == ["salut", "careful"]
    assert asyncio.run(agent.parse_message("mordu hier"))["text_tokens"] == [(0, 5), (6, 10)]


@pytest.mark.parametrize("flag", ["--config", "-c"])
def test_rasas_cache_tells_configs_of_two_languages_apart(tmp_path, monkeypatch, flag):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.yml").write_text("language: zh")
    (tmp_path / "en.yml").write_text("language: en")
    kinds = (MedicalTokenizer, CnnIntentClassifier, RedFlagDetector, CourtesyPolicy)
    monkeypatch.setattr("sys.argv", ["rasa", "train"])
    chinese = [kind.fingerprint_addon({}) for kind in kinds]
    monkeypatch.setattr("sys.argv", ["rasa", "train", flag, "en.yml", "--force"])
    assert set(chinese).isdisjoint(kind.fingerprint_addon({}) for kind in kinds)


def test_a_model_archive_of_the_first_release_keeps_its_rules(tmp_path):
    storage = LocalModelStorage(tmp_path)
    resource = Resource("detector")
    flag = {"level": "emergency", "kind": "", "phrases": ["红灯"], "company": [], "exceptions": []}
    with storage.write_to(resource) as folder:
        (folder / "language.txt").write_text("zh")
        (folder / "red_flags.json").write_text(json.dumps({"format": 1, "flags": [flag]}))
    context = ExecutionContext(GraphSchema({}))
    detector = RedFlagDetector.load({"red_flags": None}, storage, resource, context)
    messages = detector.process([Message({"text": text}) for text in ("红灯", "血钾7", "你好")])
    assert [message.get("triage") for message in messages] == ["emergency", "emergency", "none"]


@pytest.mark.parametrize("sensitivity", [6, -1, True, "high"])
def test_a_wrong_sensitivity_is_refused(sensitivity):
    with pytest.raises(InvalidConfigException, match="'sensitivity'"):
        RedFlagDetector.create({"sensitivity": sensitivity}, None, None, None)
