"""The components in someone else's bot, beside stock ones."""

import asyncio

import pytest
import rasa.api
from rasa.core.agent import Agent
from rasa.core.channels.channel import UserMessage
from rasa.shared.exceptions import InvalidConfigException

from rasa_medqa import components

FILES = {
    "config.yml": """
recipe: default.v1
assistant_id: other
language: zh
pipeline:
  - {name: rasa_medqa.components.MedicalTokenizer, lexicon: terms.csv}
  - name: rasa_medqa.components.SynonymLinker
    lexicon: terms.csv
  - name: CountVectorsFeaturizer
  - name: LogisticRegressionClassifier
  - name: rasa_medqa.components.RedFlagDetector
policies:
  - {name: RulePolicy, enable_fallback_prediction: false}
  - name: rasa_medqa.components.TriagePolicy
""",
    "domain.yml": """
version: "3.1"
intents: [book, greet]
entities: [symptom, clinic]
slots:
  symptom: {type: any, mappings: [{type: from_entity, entity: symptom}]}
  name:
    type: any
    mappings: [{type: from_text, conditions: [{active_loop: booking, requested_slot: name}]}]
forms:
  booking: {required_slots: [name]}
responses:
  utter_ask_name: [{text: "name?"}]
  utter_emergency: [{text: call 999}]
  utter_crisis: [{text: crisis}]
  utter_possible_emergency: [{text: careful}]
  utter_possible_crisis: [{text: gentle}]
""",
    "data/all.yml": """
version: "3.1"
nlu:
  - {intent: book, examples: "- 我要挂号\\n- 帮我挂号"}
  - {intent: greet, examples: "- 你好\\n- 您好"}
  - {synonym: 脑壳疼, examples: "- 头痛"}
  - {lookup: clinic, examples: "- 东院区\\n- 西院区"}
rules:
  - rule: book
    steps: [{intent: book}, {action: booking}, {active_loop: booking}]
""",
    "terms.csv": "term,type,aliases\n头痛,symptom,头疼\n咳嗽,symptom,\n",
}


def train(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        return Agent.load(rasa.api.train("domain.yml", "config.yml", "data").model)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("other")
    (folder / "data").mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text, "utf-8")
    return folder


@pytest.fixture(scope="module")
def agent(folder):
    return train(folder)


def entities(agent, text):
    return [(e["entity"], e["value"]) for e in asyncio.run(agent.parse_message(text))["entities"]]


def say(agent, sender, text):
    return [
        reply["text"]
        for reply in asyncio.run(agent.handle_message(UserMessage(text, sender_id=sender)))
    ]


def test_rasas_synonyms_and_lookups_are_honoured(agent):
    assert entities(agent, "我头疼想去东院区看看") == [("symptom", "脑壳疼"), ("clinic", "东院区")]


@pytest.mark.parametrize(("text", "slot"), [("我咳嗽", "咳嗽"), ("我没有咳嗽", None)])
def test_a_denied_term_fills_no_slot(agent, text, slot):
    say(agent, text, text)
    assert asyncio.run(agent.processor.get_tracker(text)).get_slot("symptom") == slot


def test_an_emergency_interrupts_a_form_that_takes_any_text(agent):
    assert say(agent, "a", "我要挂号") == ["name?"]
    assert say(agent, "a", "我爸突然倒地叫不醒了") == ["call 999"]
    assert asyncio.run(agent.processor.get_tracker("a")).active_loop_name is None


def test_rasas_cache_notices_a_new_term(agent, folder):
    assert entities(agent, "我耳鸣") == []
    (folder / "terms.csv").write_text(FILES["terms.csv"] + "耳鸣,symptom,\n", "utf-8")
    assert entities(train(folder), "我耳鸣") == [("symptom", "耳鸣")]


@pytest.mark.parametrize("name", components.__all__)
def test_an_unknown_option_is_refused(name):
    component = getattr(components, name)
    with pytest.raises(InvalidConfigException, match="no option 'epoch'"):
        component.create({**component.get_default_config(), "epoch": 3}, None, None, None)


@pytest.mark.parametrize("epochs", [0, "many", True])
def test_a_wrong_value_is_refused(epochs):
    with pytest.raises(InvalidConfigException, match="'epochs'"):
        components.CnnIntentClassifier.create({"epochs": epochs}, None, None, None)
