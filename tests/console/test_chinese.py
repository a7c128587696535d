import ast
import re
from pathlib import Path

import pytest

import rasa_medqa
from rasa_medqa.console.chinese import PLACEHOLDER, TABLE, translated
from rasa_medqa.console.differences import difference
from rasa_medqa.files.yaml import read_yaml
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.project.folder import Project
from rasa_medqa.project.importing.importer import Importer
from rasa_medqa.project.importing.options import Options, Source


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.csv", "问题,答案\nis hidden,\n", "a.csv 第 2 行：“答案”是空的。（is hidden）"),
        ("a.csv", "问题,答案,适用人群\n甲,乙,猫\n", "无法识别适用人群 '猫'"),
        ("a.csv", f"问题,答案\n{'问' * 501},乙\n", "问题有 501 个字，最多 500 个字"),
        ("a.csv", "甲,乙\n1,2\n", "没有找到“问题”和“答案”两列的表头"),
        ("a.jsonl", "[1]\n7\n", "a.jsonl"),
        ("a.wps", "", "a.wps 是金山文字文件（.wps），无法读取。请用 Word 或 WPS 打开"),
        ("a.pdf", "no", "a.pdf 已损坏"),
        ("a.docx", "no", "a.docx 已损坏"),
        ("a.zip", "no", "a.zip 已损坏"),
        ("a.txt", "", "没有可以作为答案的文字"),
    ],
)
def test_what_an_import_says_is_in_chinese(empty_project, tokenizer, name, text, expected):
    (path := empty_project / name).write_text(text, "utf-8")
    project = Project(empty_project)
    importer = Importer(project, project.store(tokenizer), Options(dry_run=True))
    [summary] = importer.run([Source(path, name, "upload:a")])
    english = summary.error or summary.rejected[0]
    chinese = translated(english, "zh")
    assert expected in chinese
    assert not re.search(r"[a-z]+ [a-z]+ [a-z]+", chinese)
    assert translated(english, "en") == english


def test_the_table_follows_the_wording_in_the_source():
    written = []
    for path in Path(rasa_medqa.__file__).parent.rglob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        written += [str(node.value) for node in nodes if isinstance(node, ast.Constant)]
    source = "\n".join(written)
    for part in read_yaml(TABLE).values():
        for english in part:
            pieces = [piece.strip(" ':.,;()") for piece in PLACEHOLDER.split(english)[::2]]
            assert all(piece in source for piece in pieces), english


def test_a_changed_dose_is_marked_whole():
    old = Entry(id="a", question="吃多少", answer="每次2.5毫升，每天3次。")
    new = Entry(id="a", question="吃多少", answer="每次25毫升，每天3次。")
    pieces = [("same", "每次"), ("removed", "2.5"), ("added", "25"), ("same", "毫升，每天3次。")]
    assert difference(old, new) == [{"field": "answer", "pieces": pieces}]
