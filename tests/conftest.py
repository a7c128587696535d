import os
import shutil
from contextlib import contextmanager

import pytest
from filelock import FileLock
from hypothesis import settings
from playwright.sync_api import Error as BrowserError
from playwright.sync_api import expect, sync_playwright

from benchmarks import servers
from rasa_medqa import pretrained
from rasa_medqa.answering.answerer import Answerer
from rasa_medqa.answering.rerankers import open_reranker
from rasa_medqa.knowledge.importers.entry_file import EntryFile
from rasa_medqa.knowledge.stores.embedded import EmbeddedStore
from rasa_medqa.knowledge.stores.encoding import encode_all
from rasa_medqa.models.captioner.resnet import CaptionsUnavailableError, Encoder
from rasa_medqa.models.encoder.encoder import shipped_encoder
from rasa_medqa.project.template import FAQ, LEXICON, STARTER, create_project
from rasa_medqa.terms.files import read_lexicon
from rasa_medqa.terms.tokenizer import Tokenizer

from .harness import NEW_STATE, StandIn, configure, medqa, serving

os.environ.update(RASA_TELEMETRY_ENABLED="false", TF_CPP_MIN_LOG_LEVEL="3")
# The two test processes have a core each.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TF_NUM_INTRAOP_THREADS="1")
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def tokenizer():
    return Tokenizer(read_lexicon(STARTER / LEXICON))


@pytest.fixture(scope="session")
def answerer(tokenizer, tmp_path_factory):
    # The two test processes share the work of encoding, and each gets a copy.
    own = tmp_path_factory.getbasetemp()
    encoded = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "encoded"
    with FileLock(f"{encoded}.lock"):
        if not encoded.exists():
            encoded.mkdir()
            original = EmbeddedStore(encoded, tokenizer, shipped_encoder())
            original.merge(EntryFile(STARTER / FAQ), "starter")
            encode_all(original)
        folder = shutil.copytree(encoded, own / "starter")
    store = EmbeddedStore(folder, tokenizer, shipped_encoder())
    reranker = open_reranker(pretrained.MATCHER, shipped_encoder(), tokenizer)
    return Answerer(store, tokenizer, reranker)


@pytest.fixture
def empty_project(tmp_path):
    create_project(tmp_path, empty=True)
    return tmp_path


@pytest.fixture(scope="session")
def alerts():
    with StandIn(lambda request: (200, {})) as inbox:
        yield inbox


@pytest.fixture(scope="session")
def project(tmp_path_factory, alerts, pytestconfig):
    """The starter bot, made and trained as a user would.

    The model is kept for the next run, which trains again if its files have changed.
    `pytest --cache-clear` drops it.
    """
    folder = tmp_path_factory.mktemp("我的 bot")
    medqa(folder, "init", ".")
    configure(folder, alert_webhook=alerts.url)
    kept, models = pytestconfig.cache.mkdir("models"), folder / ".medqa/models"
    shutil.copytree(kept, models)
    medqa(folder, "parse", "你好")
    shutil.rmtree(kept)
    shutil.copytree(models, kept)
    medqa(folder, "kb", "encode")
    not_entries = shutil.ignore_patterns("models", "cache", "records.*", "shelf.*")
    shutil.copytree(folder / ".medqa", folder / NEW_STATE, ignore=not_entries)
    return folder


@pytest.fixture(scope="session")
def bot(project):
    with serving(project) as server:
        yield server


@contextmanager
def optional(*missing):
    """Skip what this machine cannot run, except in CI."""
    try:
        yield
    except missing as error:
        if os.environ.get("MEDQA_REQUIRE_ALL"):
            raise
        pytest.skip(str(error).splitlines()[0])


@pytest.fixture(scope="session")
def resnet():
    with optional(CaptionsUnavailableError):
        Encoder()


@pytest.fixture(scope="session")
def opensearch():
    with optional(servers.NotInstalledError), servers.opensearch() as [node]:
        yield node


@pytest.fixture(scope="session")
def postgresql():
    with optional(servers.NotInstalledError), servers.postgresql() as server:
        yield server


@pytest.fixture(scope="session")
def redis():
    with optional(servers.NotInstalledError), servers.redis() as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    path = next(
        filter(None, map(shutil.which, ("chromium", "google-chrome", "chromium-browser"))), None
    )
    with sync_playwright() as playwright:
        with optional(BrowserError):
            browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process trains the starter bot and runs all that need it; the other does the rest."""
    for item in items:
        group = "bot" if "project" in item.fixturenames else item.module.__name__
        item.add_marker(pytest.mark.xdist_group(group))
