import os

import pytest
from hypothesis import settings

from rasa_medqa import pretrained
from rasa_medqa.knowledge.files import EntryFile
from rasa_medqa.knowledge.local import LocalStore
from rasa_medqa.project.template import FAQ, LEXICON, STARTER, create_project
from rasa_medqa.ranking.answerer import Answerer
from rasa_medqa.ranking.matcher import Matcher
from rasa_medqa.terms.files import read_lexicon
from rasa_medqa.terms.tokenizer import Tokenizer

from .harness import AlertInbox, medqa, serving

os.environ.update(RASA_TELEMETRY_ENABLED="false", TF_CPP_MIN_LOG_LEVEL="3")
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def tokenizer():
    return Tokenizer(read_lexicon(STARTER / LEXICON))


@pytest.fixture(scope="session")
def answerer(tokenizer, tmp_path_factory):
    store = LocalStore(tmp_path_factory.mktemp("starter"), tokenizer)
    store.merge(EntryFile(STARTER / FAQ), "starter")
    return Answerer(store, tokenizer, Matcher(pretrained.MATCHER))


@pytest.fixture
def empty_project(tmp_path):
    create_project(tmp_path, empty=True)
    return tmp_path


@pytest.fixture(scope="session")
def alerts():
    with AlertInbox() as inbox:
        yield inbox


@pytest.fixture(scope="session")
def project(tmp_path_factory, alerts):
    """The starter bot, made and trained as a user would."""
    folder = tmp_path_factory.mktemp("我的 bot")
    medqa(folder, "init", ".")
    with (folder / "endpoints.yml").open("a", encoding="utf-8") as file:
        file.write(f"  alert_webhook: {alerts.url}\n")
    medqa(folder, "parse", "你好")
    return folder


@pytest.fixture(scope="session")
def bot(project):
    with serving(project) as server:
        yield server
