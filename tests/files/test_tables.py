import pytest

from rasa_medqa.errors import MedqaError
from rasa_medqa.evaluation.conversations import read_scripts
from rasa_medqa.files.tables import read_table


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("fenced.csv", "```csv\nquery,id\n头疼,a\n发烧,b\n```\n"),
        ("fenced.jsonl", '```json\n{"query": "头疼"}\n{"query": "发烧"}\n```\n'),
        ("list.jsonl", '[\n  {"query": "头疼"},\n  {"query": "发烧"}\n]\n'),
        ("one-line.jsonl", '[{"query": "头疼"}, {"query": "发烧"}]'),
    ],
)
def test_a_pasted_table_gives_the_same_rows(tmp_path, name, text):
    path = tmp_path / name
    path.write_text(text, "utf-8")
    rows = read_table(path, {"query": (), "id": ()}, ["query"])
    assert [row.text("query") for row in rows] == ["头疼", "发烧"]


def test_a_fence_within_a_cell_is_kept(tmp_path):
    path = tmp_path / "faq.csv"
    path.write_text('question,answer\n地址,"见下\n```\n三楼\n```"\n', "utf-8")
    [row] = read_table(path, {"question": (), "answer": ()}, ["question"])
    assert row.text("answer") == "见下\n```\n三楼\n```"


def test_a_conversation_that_is_not_json_is_called_so(tmp_path):
    path = tmp_path / "conversations.jsonl"
    path.write_text('{"turns": ["头疼"]}\n{"turns": ["发烧"],}\n', "utf-8")
    with pytest.raises(MedqaError, match="line 2: not a JSON object"):
        read_scripts(path, store=None, longest=500)
