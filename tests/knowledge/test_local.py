import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from copy import copy
from dataclasses import replace

import pytest

from rasa_medqa.errors import MedqaError
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.stores.embedded import EmbeddedStore
from rasa_medqa.knowledge.stores.encoding import encode_all
from rasa_medqa.models.encoder.encoder import shipped_encoder
from rasa_medqa.terms.lexicon import Lexicon, Term
from rasa_medqa.terms.tokenizer import Tokenizer

from .test_store_contract import FEVER, GUT, PARKING, carried, encoded, found, search


def opened(folder, tokenizer):
    return EmbeddedStore(folder, tokenizer, shipped_encoder())


@pytest.fixture
def folder(tmp_path, tokenizer):
    opened(tmp_path, tokenizer).merge([GUT], "file")
    return tmp_path


def test_a_reader_sees_what_several_writers_add(folder, tokenizer):
    reader = opened(folder, tokenizer)
    assert found(reader, "腹泻") == ["gut"]

    def add(name):
        opened(folder, tokenizer).merge([Entry(id=name, question="头晕", answer="坐下。")], name)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, "abcd"))
    assert sorted(found(reader, "头晕")) == list("abcd")


def test_a_lost_index_is_rebuilt(folder, tokenizer):
    shutil.rmtree(folder / "index")
    assert found(opened(folder, tokenizer), "腹泻") == ["gut"]


@pytest.mark.parametrize("pattern", ["state.json", "*/meta.json", "*/*.term"])
def test_a_damaged_index_is_rebuilt(folder, tokenizer, pattern):
    for path in (folder / "index").glob(pattern):
        path.write_text("junk")
    assert found(opened(folder, tokenizer), "腹泻") == ["gut"]


@pytest.mark.parametrize("suffix", ["term", "idx", "store", "fieldnorm"])
@pytest.mark.parametrize("while_open", [False, True])
def test_an_index_that_is_spoilt_within_is_rebuilt(folder, tokenizer, suffix, while_open):
    running = opened(folder, tokenizer)
    assert found(running, "别的") == []
    for path in (folder / "index").glob(f"*/*.{suffix}"):
        with path.open("r+b") as file:
            file.write(b"\xff" * (path.stat().st_size // 2))
    store = running if while_open else opened(folder, tokenizer)
    assert found(store, "腹泻") == ["gut"]
    store.merge([PARKING], "other")
    assert found(store, "停车") == [PARKING.id]


def test_a_new_lexicon_is_indexed(folder):
    tokenizer = Tokenizer(Lexicon([Term("水泻", "symptom", ("腹泻", "跑厕所"))]))
    assert found(opened(folder, tokenizer), "跑厕所", words=tokenizer) == ["gut"]


def test_a_newer_format_is_refused(folder, tokenizer):
    with sqlite3.connect(folder / "knowledge.sqlite") as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(MedqaError, match="newer rasa-medqa"):
        opened(folder, tokenizer)


def test_common_terms_still_rank_what_rare_ones_find(folder, tokenizer, monkeypatch):
    store = opened(folder, tokenizer)
    questions = [*(f"第{n}种病怎么办" for n in range(40)), "耳鸣的原因", "耳鸣怎么办"]
    store.merge((Entry(id=q, question=q, answer="答") for q in questions), "import")
    whole = search(store, "耳鸣怎么办", 2)
    monkeypatch.setattr("rasa_medqa.knowledge.stores.embedded_index._MOST_POSTINGS", 10)
    assert [hit.entry for hit in search(store, "耳鸣怎么办", 2)] == [hit.entry for hit in whole]
    assert search(store, "耳鸣怎么办", 2)[0].score == pytest.approx(whole[0].score)


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def test_format_1_is_migrated(folder, tokenizer):
    added = ("audience", "from_document", "read_by")
    downgrade = "".join(f"ALTER TABLE entries DROP COLUMN {name};" for name in added)
    downgrade += "DROP TABLE pictures; DROP TABLE histories; PRAGMA user_version = 1;"
    run_sql(folder / "knowledge.sqlite", downgrade)
    shutil.rmtree(folder / "vectors")
    store = opened(folder, tokenizer)
    report = store.merge([GUT, FEVER], "file")
    assert (report.unchanged, report.added, list(store.entries())) == (1, 1, [GUT, FEVER])
    assert (encode_all(store), carried(store, "腹泻")["gut"]) == (2, encoded(GUT))


DAMAGES = {
    "no folder": lambda file: shutil.rmtree(file.parent),
    "no file": lambda file: file.unlink(),
    "junk": lambda file: file.write_text("junk" * 2000),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:5000]),
    "spoilt row": lambda file: run_sql(file, "UPDATE tokens SET vectors = x'0102'"),
}


@pytest.mark.parametrize("while_open", [False, True])
@pytest.mark.parametrize("damage", DAMAGES)
def test_lost_or_damaged_vectors_are_made_again(folder, tokenizer, damage, while_open):
    store = opened(folder, tokenizer)
    encode_all(store)
    # A store does not read a row again that it has in memory.
    first_reader = opened(folder, tokenizer) if damage == "spoilt row" else store
    assert carried(first_reader, "腹泻")["gut"]
    DAMAGES[damage](next(folder.glob("vectors/*.sqlite")))
    if not while_open:
        store = opened(folder, tokenizer)
    assert carried(store, "腹泻") == {"gut": None}
    assert (encode_all(store), carried(store, "diarrhoea")) == (1, {"gut": encoded(GUT)})


def test_a_reader_notices_that_another_process_made_the_vectors_again(folder, tokenizer):
    reader = opened(folder, tokenizer)
    reader.merge([PARKING], "file")
    encode_all(reader)
    # From here on, the entries are encoded in the other order.
    reader.merge([replace(GUT, reviewer="乙")], "file")
    encode_all(reader)
    assert found(reader, "car park", limit=1, by_meaning=True) == ["parking"]
    shutil.rmtree(folder / "vectors")
    encode_all(opened(folder, tokenizer))
    assert found(reader, "car park", limit=1, by_meaning=True) == ["parking"]


def test_vectors_lost_in_the_middle_of_a_batch_leave_no_gap(folder, tokenizer):
    store = opened(folder, tokenizer)
    encode_all(store)
    store.merge([PARKING], "file")

    def encode_and_lose(texts):
        shutil.rmtree(folder / "vectors", ignore_errors=True)
        return shipped_encoder().encode(texts)

    unlucky = copy(shipped_encoder())
    unlucky.encode = encode_and_lose
    EmbeddedStore(folder, tokenizer, unlucky).encode_some(5)
    assert store.count_unencoded() == 2


def test_entries_are_encoded_after_an_older_database_is_put_back(folder, tokenizer):
    older = (folder / "knowledge.sqlite").read_bytes()
    store = opened(folder, tokenizer)
    store.merge([FEVER], "file")
    encode_all(store)
    (folder / "knowledge.sqlite").write_bytes(older)
    store = opened(folder, tokenizer)
    assert found(store, "发烧") == []
    store.merge([PARKING], "file")
    encode_all(store)
    assert carried(store, "停车场")["parking"] == encoded(PARKING)
