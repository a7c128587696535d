"""What only the store on a search server has to get right."""

import json
import re
import ssl
import threading
import uuid

import pytest
import trustme

from rasa_medqa.errors import MedqaError, UnavailableError
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.record import Record
from rasa_medqa.knowledge.stores.connection import Connection, SearchServer
from rasa_medqa.knowledge.stores.encoding import encode_all
from rasa_medqa.knowledge.stores.server import ServerStore
from rasa_medqa.models.encoder.encoder import shipped_encoder
from rasa_medqa.terms.lexicon import Lexicon, Term
from rasa_medqa.terms.tokenizer import Tokenizer

from ..harness import StandIn, configure, medqa, records, write_jsonl
from .servers import VectorSearch, as_elasticsearch, refusal, send, serverless
from .test_store_contract import FEVER, GUT, carried, encoded, found, many


@pytest.fixture
def alias():
    return uuid.uuid4().hex


@pytest.fixture
def connect(tokenizer, alias):
    def store(*urls, words=tokenizer, **options):
        return ServerStore(SearchServer(urls=urls, **options), words, shipped_encoder(), alias)

    return store


def test_readers_see_the_old_entries_until_a_large_import_is_whole(opensearch, connect):
    reader, counts = connect(opensearch.url, product="opensearch"), set()
    reader.merge([GUT], "file")

    def watch(request):
        if request.path.endswith("_bulk"):
            Connection(SearchServer(urls=(opensearch.url,), product="opensearch"))(
                "POST", "_refresh"
            )
            counts.add(reader.count())

    with as_elasticsearch(opensearch.url, watch) as proxy:
        connect(proxy.url).merge(many(10_050), "import")
    assert counts == {1}
    assert [entry.id for entry in reader.entries()] == ["gut", *map(str, range(10_050))]


@pytest.mark.parametrize("count", [2, 600])
def test_one_refused_item_fails_the_whole_import(opensearch, connect, count):
    def spoil(request):
        request.body = re.sub(
            rb'"order": ?[01](,[^\n]*"id": ?"0")', rb'"order":"x"\1', request.body
        )

    with as_elasticsearch(opensearch.url, spoil) as proxy:
        store = connect(proxy.url)
        store.merge([GUT], "file")
        with pytest.raises(MedqaError, match=r"refused entry 0 .*failed to parse field \[order\]"):
            store.merge(many(count), "import")
        assert list(store.entries()) == [GUT]


def test_a_new_lexicon_is_indexed_and_keeps_the_vectors(opensearch, connect):
    store = connect(opensearch.url, product="opensearch")
    store.merge([GUT], "file")
    encode_all(store)
    words = Tokenizer(Lexicon([Term("水泻", "symptom", ("腹泻", "跑厕所"))]))
    store = connect(opensearch.url, product="opensearch", words=words)
    assert carried(store, "跑厕所", words=words) == {"gut": encoded(GUT)}


def test_format_1_opens_whole_and_becomes_one_that_its_release_refuses(opensearch, connect, alias):
    terms = {"type": "text", "analyzer": "whitespace", "index_options": "freqs"}
    properties = {"order": {"type": "long"}, "live": {"type": "boolean"}}
    properties |= {"origins": {"type": "keyword"}, "words": terms, "grams": terms, "terms": terms}
    mappings = {"dynamic": False, "_meta": {"medqa": 1, "recipe": "1 zh 0"}}
    index = {"mappings": mappings | {"properties": properties}, "aliases": {alias: {}}}
    send(f"{opensearch.url}/{alias}-0123456789ab", "PUT", index)
    entry = {"id": "gut", "question": GUT.question, "alternatives": [], "answer": GUT.answer}
    entry |= dict.fromkeys(["topic", "source", "link", "reviewer", "review_date"], "")
    documents = {
        "gut": {"order": 0, "live": True, "entry": entry, "digests": [GUT.digest]},
        "fever": {"order": 1, "live": False, "entry": None, "digests": [FEVER.digest]},
    }
    for key, document in documents.items():
        send(f"{opensearch.url}/{alias}/_doc/{key}", "PUT", document | {"origins": ["file"]})

    store = connect(opensearch.url, product="opensearch")
    assert list(store.records()) == [
        Record("gut", GUT, {"file": GUT.digest}),
        Record("fever", None, {"file": FEVER.digest}),
    ]
    assert (encode_all(store), carried(store, "补液")) == (1, {"gut": encoded(GUT)})
    [migrated] = json.loads(send(f"{opensearch.url}/{alias}-*/_mapping", "GET")[1]).values()
    # Each release refuses a number above its own.
    assert migrated["mappings"]["_meta"]["medqa"] == 3
    send(f"{opensearch.url}/{alias}/_mapping", "PUT", {"_meta": {"medqa": 4}})
    with pytest.raises(MedqaError, match="newer rasa-medqa"):
        connect(opensearch.url, product="opensearch").count()


def test_recall_is_by_words_until_the_server_has_the_plugin(opensearch, connect, caplog):
    store = connect(opensearch.url, product="opensearch")
    store.merge([GUT], "file")
    encode_all(store)
    assert re.search("by their words alone .*knn", caplog.text)
    assert carried(store, "diarrhoea") == {}
    with as_elasticsearch(opensearch.url, VectorSearch(opensearch.url, "opensearch")) as proxy:
        store = connect(proxy.url, product="opensearch")
        store.merge(many(501), "import")
        assert carried(store, "diarrhoea") == {"gut": encoded(GUT)}


def test_serverless_gets_no_shard_settings_and_keeps_vector_search(opensearch, connect):
    knn = VectorSearch(opensearch.url, "elasticsearch")
    with as_elasticsearch(opensearch.url, lambda r: serverless(r) or knn(r)) as proxy:
        store = connect(proxy.url)
        store.merge([GUT], "file")
        store.pictures.add("a.png", b"picture")
        assert store.pictures.get("a.png") == b"picture"
        encode_all(store)
        assert carried(store, "diarrhoea") == {"gut": encoded(GUT)}


@pytest.mark.parametrize("product", ["elasticsearch", "opensearch"])
@pytest.mark.parametrize("status", [400, 403, 500])
def test_errors_give_the_reason_unless_it_may_quote_a_patient(opensearch, connect, product, status):
    def refuse(request):
        if request.path.endswith(("_search", "_count")):
            return refusal(f"cannot run {request.json}", status)
        return None

    with as_elasticsearch(opensearch.url, refuse) as proxy:
        store = connect(proxy.url, product=product)
        with pytest.raises(MedqaError, match="illegal_argument_exception: cannot run"):
            store.count()
        with pytest.raises(MedqaError, match="illegal_argument_exception") as raised:
            found(store, "梅毒")
    assert "梅毒" not in str(raised.value)


@pytest.mark.parametrize("product", ["elasticsearch", "opensearch"])
def test_a_write_is_tried_again_when_the_server_is_busy(opensearch, connect, product):
    item = {"_id": "gut", "status": 429, "error": {"type": "rejected_execution_exception"}}
    answers = [(503, b"{}"), (200, json.dumps({"items": [{"index": item}]}).encode())]

    def busy(request):
        return answers.pop() if answers and request.path.endswith("_bulk") else None

    with as_elasticsearch(opensearch.url, busy) as proxy:
        store = connect(proxy.url, product=product)
        store.merge([GUT], "file")
        assert (answers, store.get("gut")) == ([], GUT)


def test_the_wrong_product_names_the_setting(opensearch, connect):
    with pytest.raises(MedqaError, match="search_product: opensearch"):
        connect(opensearch.url).merge([GUT], "file")


@pytest.mark.parametrize("product", ["elasticsearch", "opensearch"])
def test_tls_and_a_password(opensearch, connect, product, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    trusting = {"product": product, "ca_file": str(tmp_path / "ca.pem"), "user": "a"}

    def guard(request):
        return None if request.headers.get("Authorization") == "Basic YTpi" else (401, b"{}")

    with as_elasticsearch(opensearch.url, guard, tls) as proxy:
        assert connect(proxy.url, password="b", **trusting).count() == 0
        with pytest.raises(MedqaError, match="refused access"):
            connect(proxy.url, password="c", **trusting).count()
        with pytest.raises(UnavailableError, match=r"SSL|Tls"):
            connect(proxy.url, product=product).count()


@pytest.mark.parametrize("product", ["elasticsearch", "opensearch"])
def test_a_node_that_hangs_is_passed_over(opensearch, connect, product):
    done = threading.Event()
    with (
        StandIn(lambda _: (done.wait() and 503, b"")) as hung,
        as_elasticsearch(opensearch.url) as proxy,
    ):
        connect(proxy.url).merge([FEVER], "file")
        store = connect(hung.url, proxy.url, product=product, timeout=2)
        assert [found(store, "发烧") for _ in range(3)] == [["fever"]] * 3
        with pytest.raises(UnavailableError):
            connect(hung.url, product=product, timeout=0.3).count()
        done.set()


def test_a_knowledge_base_moves_there_and_back(opensearch, empty_project):
    rows = [
        {"id": "a", "question": "头疼", "answer": "休息"},
        {"id": "b", "question": "咳嗽", "answer": "喝水"},
    ]
    medqa(empty_project, "kb", "import", write_jsonl(empty_project / "a.jsonl", rows))
    configure(
        empty_project, search_url=opensearch.url, search_product="opensearch", search_index="moved"
    )
    assert "the embedded store has 2" in medqa(empty_project, "doctor", "--port", 0).stdout
    assert records(empty_project, "kb", "move", "server") == [{"entries": 2}]
    medqa(empty_project, "kb", "remove", "a")
    assert "would be lost" in medqa(empty_project, "kb", "move", "embedded", status=1).stderr
    medqa(empty_project, "kb", "move", "embedded", "--overwrite")
    configure(empty_project, search_url=None)
    [kept] = medqa(empty_project, "kb", "export").stdout.splitlines()
    assert Entry.from_json(json.loads(kept)) == Entry(**rows[1])
