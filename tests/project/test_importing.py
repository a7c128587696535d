"""Importing into a project: versions, folders, pictures, and the account of every row."""

import json
import zipfile
from dataclasses import replace

import pytest

from rasa_medqa import pretrained
from rasa_medqa.answering.answerer import Answerer
from rasa_medqa.answering.rerankers import open_reranker
from rasa_medqa.files import archives
from rasa_medqa.knowledge import pictures
from rasa_medqa.project.backup import back_up, restore
from rasa_medqa.project.folder import Project
from rasa_medqa.project.importing.importer import Importer
from rasa_medqa.project.importing.options import Options, Source
from rasa_medqa.project.template import create_project
from rasa_medqa.records.database import AUDIT

from ..harness import configure, medqa, records
from ..pictures import saved, two_colours

OLD = "甲药\n【用法用量】一次2片。\n【禁忌】孕妇禁用。\n【贮藏】避光。"
NEW = "甲药\n【用法用量】一次1片。\n【禁忌】孕妇禁用。"


@pytest.fixture
def store(empty_project, tokenizer):
    return Project(empty_project).store(tokenizer)


@pytest.fixture
def add(empty_project, store):
    def written_and_imported(name, text=None, **options):
        path, folder = empty_project / name, Project(empty_project)
        if text is not None:
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, "utf-8")
        source = Source(path, name, folder.origin_of(path))
        return list(Importer(folder, store, Options(**options)).run([source]))

    return written_and_imported


def answers(store):
    return sorted(entry.answer for entry in store.entries())


def test_a_new_version_replaces_even_edited_sections(add, store):
    add("a.txt", OLD)
    edits = [replace(entry, answer=entry.answer + "！") for entry in store.entries()]
    store.merge(edits, "console", overwrite=True)
    [preview] = add("a.txt", NEW, dry_run=True)
    assert store.count() == 3
    [summary] = add("a.txt")
    assert replace(preview, dry_run=False) == summary
    assert (summary.changed, summary.unchanged, summary.removed) == (1, 1, 1)
    assert answers(store) == ["一次1片。", "孕妇禁用。！"]
    assert len(summary.notes) == 2


def test_a_file_name_and_its_questions_tell_a_version_from_another_document(add, store):
    add("old/a.txt", OLD)
    add("other/a.txt", "乙药\n【贮藏】冷藏。")
    add("new/a.txt", NEW)
    assert answers(store) == ["一次1片。", "冷藏。", "孕妇禁用。"]
    [summary] = add("b.txt", NEW)
    assert "new/a.txt has the same questions" in summary.notes[0]


def test_a_version_that_cannot_be_read_changes_nothing(add, store):
    add("a.txt", OLD)
    assert "has no text" in add("a.txt", "")[0].error
    assert store.count() == 3


def test_a_zip_is_read_past_what_is_refused(add, store, empty_project):
    with zipfile.ZipFile(empty_project / "all.zip", "w") as archive:
        archive.writestr("药/a.txt", OLD)
        archive.writestr("b.wps", "")
        archive.writestr("c.pdf", "no PDF")
        archive.writestr("links.txt", "http://127.0.0.1/")
        archive.writestr("__MACOSX/._a.txt", "")
    errors = {summary.file: summary.error for summary in add("all.zip")}
    assert errors.pop("all.zip/药/a.txt") == ""
    assert errors.pop("all.zip/b.wps").startswith("all.zip/b.wps is a WPS Writer file")
    assert "is damaged" in errors.pop("all.zip/c.pdf")
    assert "list of links" in errors.pop("all.zip/links.txt")
    assert not errors
    [listed] = records(empty_project, "kb", "documents")
    assert (listed["document"], listed["entries"]) == ("all.zip/药/a.txt", 3)
    medqa(empty_project, "kb", "remove", "--document", "all.zip")
    assert store.count() == 0
    add("all.zip")
    assert store.count() == 3


def test_a_zip_that_unpacks_too_far_is_refused(add, empty_project, monkeypatch):
    monkeypatch.setattr(archives, "MOST_UNPACKED_BYTES", archives.MEGABYTE)
    with zipfile.ZipFile(empty_project / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", "字" * archives.MEGABYTE)
    assert "unpacks to more than 1 MB" in add("a.zip")[0].error


def test_every_row_is_accounted_for_and_a_removed_one_can_be_restored(add, store):
    add("a.csv", "id,问题,答案\na,甲,1\nb,乙,2\nc,丙,3\n")
    store.remove(["a"])
    store.merge([replace(store.get("b"), answer="改")], "console", overwrite=True)
    [summary] = add("a.csv", "id,问题,答案\na,甲,1\nb,乙,9\nc,丙,3\nc,丙,3\nd,丁,\n")
    assert (summary.rows, summary.unchanged, summary.repeated) == (5, 1, 1)
    assert (summary.removed_earlier, summary.conflict_questions) == (["甲"], ["乙"])
    assert add("a.csv", restore=True)[0].added == 1
    assert answers(store) == ["1", "3", "改"]


def test_what_ocr_read_is_served_only_once_approved(add, store, empty_project, tokenizer):
    row = {"id": "a", "question": "何时拆线", "answer": "七天。", "read_by": "ocr"}
    add("a.jsonl", json.dumps(row))
    encoder = Project(empty_project).encoder()
    answerer = Answerer(store, tokenizer, open_reranker(pretrained.MATCHER, encoder, tokenizer))
    assert not answerer.ask("何时拆线").candidates
    assert [row["id"] for row in records(empty_project, "kb", "review")] == ["a"]
    medqa(empty_project, "kb", "approve", "a", "--reviewer", "王医生")
    assert answerer.ask("何时拆线").decision == "answer"


def test_pictures_are_stored_backed_up_and_exported(
    add, store, empty_project, tokenizer, tmp_path_factory
):
    (empty_project / "in").mkdir()
    for name in ("in/平面 图.png", "outside.png"):
        (empty_project / name).write_bytes(saved(two_colours(), "PNG"))
    [summary] = add("in/a.csv", "问题,答案\n地图,![一楼](平面 图.png)![二楼](../outside.png)\n")
    assert "not in the file's folder" in summary.notes[0]
    [(name, content)] = pictures.shown_by(store.entries(), store.pictures)
    assert answers(store) == [f"![一楼](pictures/{name})[二楼]"]

    back_up(Project(empty_project), empty_project / "backup.zip")
    restored = Project(tmp_path_factory.mktemp("restored"))
    create_project(restored.root, empty=True)
    restore(restored, empty_project / "backup.zip", overwrite=False)
    assert restored.store(tokenizer).pictures.get(name) == content

    medqa(empty_project, "kb", "export", "out/all.csv")
    assert (empty_project / "out/pictures" / name).read_bytes() == content
    assert add("out/all.csv")[0].unchanged == 1


def test_commands_undo_an_import_and_a_backup_keeps_the_history(empty_project, tmp_path_factory):
    configure(empty_project, require_review=True)
    sheet = empty_project / "a.csv"
    sheet.write_text("id,问题,答案\na,何时拆线,七天。\n", "utf-8")
    medqa(empty_project, "kb", "import", sheet)
    medqa(empty_project, "kb", "approve", "--all", "--reviewer", "王医生")
    sheet.write_text("id,问题,答案\na,何时拆线,九天。\nb,能洗澡吗,不能。\n", "utf-8")
    [summary] = records(empty_project, "kb", "import", sheet)

    back_up(Project(empty_project), empty_project / "backup.zip")
    restored = Project(tmp_path_factory.mktemp("restored"))
    create_project(restored.root, empty=True)
    configure(restored.root, require_review=True)
    restore(restored, empty_project / "backup.zip", overwrite=False)

    assert records(restored.root, "kb", "undo", summary["batch"]) == [{"undone": 2, "left": []}]
    versions = records(restored.root, "kb", "history", "a")
    assert [version["entry"]["answer"] for version in versions] == ["七天。", "九天。", "七天。"]
    assert (versions[-1]["served"], versions[-1]["review"]["signature"]) == (True, "王医生")
    logged = restored.records().rows(AUDIT.select().order_by(AUDIT.c.id))
    actions = ["import.run", "entry.approve", "import.run", "import.undo"]
    assert [row.action for row in logged] == actions
