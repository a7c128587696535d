"""What is stored outlives a half-saved file, damage and a kill, and is its owner's alone."""

import shutil
import sqlite3
import stat
import subprocess
from contextlib import closing

import psutil
import pytest

from rasa_medqa.errors import MedqaError
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.project import forgetting
from rasa_medqa.project.backup import back_up, restore
from rasa_medqa.project.folder import Project
from rasa_medqa.project.live import LiveAnswerer
from rasa_medqa.records.database import FEEDBACK, LESSONS, TURNS

from ..harness import MEDQA, eventually, medqa, records

HEADER = "id,question,answer\n"
ROWS = [f"e{n},第{n}种药怎么吃,一天一片。出疹子就停药。\n" for n in range(12)]
WHOLE = HEADER + "".join(ROWS)
PRIVATE = "独角仙幼虫咬到了肚脐"


@pytest.fixture
def clinic(empty_project):
    project = Project(empty_project)
    project.faq.write_text(WHOLE, "utf-8")
    return project


@pytest.fixture
def store(clinic, tokenizer):
    return clinic.open_store(tokenizer)


def answers(store):
    return {entry.id: entry.answer for entry in store.entries()}


def test_a_file_that_is_cut_within_a_row_changes_nothing(clinic, store):
    before = answers(store)
    content = WHOLE.encode()
    for length in range(len(content) - 120, len(content)):
        if content[length - 1 : length] == b"\n":
            continue
        clinic.faq.write_bytes(content[:length])
        try:
            clinic.sync_faq(store)
        except MedqaError as error:
            assert "faq.csv" in str(error)
        assert answers(store) == before, length


def test_a_file_with_only_its_header_waits_to_be_confirmed(clinic, store, caplog):
    live = LiveAnswerer(clinic)
    clinic.faq.write_text(HEADER, "utf-8")
    assert live.current().ask("第3种药怎么吃").decision == "answer"
    assert "would remove 12 of its entries" in caplog.text
    assert "medqa kb confirm" in medqa(clinic.root, "kb", "list").stderr
    assert records(clinic.root, "kb", "confirm") == [{"entries": 0}]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (HEADER + "".join(ROWS[:-2]), 10),
        (WHOLE + "new,停车收费吗,免费", 13),
        (WHOLE.removesuffix("出疹子就停药。\n") + "\n", 12),
    ],
)
def test_an_ordinary_edit_is_taken_at_once(clinic, store, text, count):
    before = answers(store)
    clinic.faq.write_text(text, "utf-8")
    assert not clinic.sync_faq(store)
    assert answers(store) != before
    assert store.count() == count


@pytest.mark.parametrize("has_run_before", [False, True])
def test_a_bot_starts_despite_an_unfinished_row(clinic, tokenizer, caplog, has_run_before):
    if has_run_before:
        clinic.open_store(tokenizer)
    clinic.faq.write_text(WHOLE + "new,停车收费吗,\n", "utf-8")
    assert LiveAnswerer(clinic).current().ask("第3种药怎么吃").decision == "answer"
    assert "row 14: 'answer' is empty" in caplog.text


def note_feedback(project):
    row = {"question": PRIVATE, "entry_id": "e1", "verdict": "helpful", "handled": False}
    project.records().add(FEEDBACK, sender="a", **row)


@pytest.mark.parametrize("name", ["knowledge.sqlite", "records.sqlite"])
def test_a_backup_replaces_a_damaged_database(clinic, store, tmp_path_factory, name):
    note_feedback(clinic)
    back_up(clinic, saved := clinic.root / "backup.zip")
    # A copy, since this process holds the first one's files open.
    copy = shutil.copytree(clinic.root, tmp_path_factory.mktemp("damaged") / "bot")
    for path in copy.glob(f".medqa/{name}-*"):
        path.unlink()
    (copy / ".medqa" / name).write_bytes(b"junk" * 2000)
    assert "is damaged" in medqa(copy, "restore", saved, "--overwrite").stderr
    [stats] = records(copy, "kb", "stats")
    assert (stats["entries"], stats["helpful"]) == (12, 1)


def test_a_bad_backup_sets_nothing_aside(clinic):
    clinic.state.mkdir()
    (clinic.state / "knowledge.sqlite").write_text("junk" * 2000)
    with pytest.raises(MedqaError, match="is no backup"):
        restore(clinic, clinic.faq, overwrite=True)
    assert (clinic.state / "knowledge.sqlite").exists()


def test_forgetting_does_not_succeed_while_a_reader_keeps_the_text(clinic, monkeypatch):
    monkeypatch.setattr(forgetting, "WAIT_SECONDS", 0)
    note_feedback(clinic)
    with closing(sqlite3.connect(clinic.state / "records.sqlite")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM medqa_feedback").fetchall()
        with pytest.raises(MedqaError, match="perhaps a backup"):
            forgetting.forget_sender(clinic, "a")
    forgetting.forget_sender(clinic, "a")
    stored = b"".join(path.read_bytes() for path in clinic.state.glob("*.sqlite*"))
    assert PRIVATE.encode() not in stored


@pytest.mark.parametrize(("second_sender", "left"), [("a", ()), ("b", (PRIVATE,))])
def test_forgetting_erases_a_wording_unless_another_gave_it_too(clinic, store, second_sender, left):
    for entry_id, sender in (("x", "a"), ("y", second_sender)):
        entry = Entry(id=entry_id, question=entry_id, answer="答", alternatives=(PRIVATE,))
        store.merge([entry], "console")
        clinic.records().add(LESSONS, sender=sender, question=PRIVATE, entry_id=entry_id)
    forgetting.forget_sender(clinic, "a")
    assert [store.get(entry_id).alternatives for entry_id in "xy"] == [left, left]


def test_only_the_owner_can_read_what_is_stored(clinic):
    clinic.state.mkdir(0o755)
    note_feedback(clinic)
    clinic.short_lived_values().put("a", "photo", b"x", 60)
    back_up(clinic, clinic.root / "backup.zip")
    files = [*clinic.state.glob("*.sqlite"), *clinic.state.glob("*-wal")]
    for path in (clinic.state, clinic.root / "backup.zip", *files):
        assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO), path


def test_a_killed_backup_leaves_nothing(clinic, tmp_path_factory):
    with clinic.records().begin() as connection:
        rows = [{"sender": "a", "events": PRIVATE * 50, "state": ""}] * 30_000
        connection.execute(TURNS.insert(), rows)
    folder = tmp_path_factory.mktemp("backups")
    with subprocess.Popen([*MEDQA, "backup", folder / "b.zip"], cwd=clinic.root) as saving:
        process = psutil.Process(saving.pid)
        eventually(lambda: any("records.sqlite" in file.path for file in process.open_files()))
        saving.kill()
    assert saving.returncode < 0
    assert not list(folder.iterdir())


def test_a_row_that_comes_back_keeps_its_approval(clinic, tokenizer):
    (clinic.root / "endpoints.yml").write_text("medqa: {require_review: true}")
    medqa(clinic.root, "kb", "approve", "--all", "--reviewer", "王医生")
    for text, count in ((HEADER + "".join(ROWS[:-2]), 10), (WHOLE, 12)):
        clinic.faq.write_text(text, "utf-8")
        assert clinic.open_store(tokenizer).count() == count
