import socket

import pytest

from ..harness import medqa, records, write_jsonl


def test_import_ask_export_and_remove(empty_project):
    rows = [
        {"id": "p", "question": "门诊几点开门", "answer": "八点。", "source": "门诊部"},
        {"question": "缺答案"},
    ]
    [report] = records(
        empty_project, "kb", "import", write_jsonl(empty_project / "new.jsonl", rows)
    )
    assert (report["added"], len(report["rejected"])) == (1, 1)
    asked = records(
        empty_project, "ask", "-", "--explain", stdin=f"请问门诊几点开门呀\n\n{'长' * 501}\n"
    )
    assert [result["decision"] for result in asked] == ["answer", "abstain", "abstain"]
    best = asked[0]["candidates"][0]
    assert best["source"] == "门诊部"
    assert {link["word"]: link["attends_to"] for link in best["attention"]}["诊"] == "诊"
    medqa(empty_project, "kb", "export", "all.csv")
    medqa(empty_project, "kb", "remove", "p")
    [stats] = records(empty_project, "kb", "stats")
    assert (stats["entries"], stats["unencoded"]) == (0, 0)
    assert records(empty_project, "kb", "import", "all.csv")[0]["added"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("kb import absent.csv", "absent.csv: No such file"),
        ("kb import domain.yml", "no retrieval intent"),
        ("kb remove absent", "no entry 'absent'"),
        ("init .", "exists already"),
        ("matcher rollback", "nothing to roll back"),
        ("eval matcher x.jsonl --model absent", "model.json is missing"),
    ],
)
def test_a_mistake_gives_one_message(empty_project, arguments, message):
    assert message in medqa(empty_project, *arguments.split(), status=1).stderr


def test_outside_a_project_nothing_is_written(tmp_path):
    assert "medqa init" in medqa(tmp_path, "ask", "头疼", status=1).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_busy_port_is_reported_before_training(empty_project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "--port" in medqa(empty_project, "serve", "--port", port, status=1).stderr
        checks = records(empty_project, "doctor", "--port", port, status=1)
    assert [check["check"] for check in checks if not check["ok"]] == ["port"]


def test_imported_terms_link(empty_project):
    table = write_jsonl(
        empty_project / "terms.jsonl", [{"name": "法布雷病", "aliases": ["法布里病"]}]
    )
    assert records(empty_project, "terms", "import", table, "--type", "disease")[0]["terms"] == 1
    assert records(empty_project, "eval", "linking", table)[0]["top1"] == 1


def test_a_count_of_one_is_singular(empty_project):
    terms = write_jsonl(empty_project / "t.jsonl", [{"name": "法布雷病", "aliases": ["法布里病"]}])
    assert "Added 1 term and 1 alias." in medqa(empty_project, "terms", "import", terms).stdout
    assert "Added 0 terms and 0 aliases." in medqa(empty_project, "terms", "import", terms).stdout
    rows = write_jsonl(empty_project / "e.jsonl", [{"question": "几点开门", "answer": "八点。"}])
    assert "1 row: 1 added" in medqa(empty_project, "kb", "import", rows).stdout
    assert "Wrote 1 entry to" in medqa(empty_project, "kb", "export", "all.csv").stdout


def test_eval_counts_right_and_wrong_rows(tmp_path):
    marked = [{"start": 0, "end": 3, "entity": "disease"}, {"start": 3, "end": 5, "entity": "drug"}]
    entities = write_jsonl(
        tmp_path / "entities.jsonl", [{"text": "糖尿病怎么办", "entities": marked}]
    )
    assert records(tmp_path, "eval", "entities", entities)[0]["f1"] == pytest.approx(2 / 3)
    pairs = write_jsonl(
        tmp_path / "pairs.jsonl",
        [{"a": "感冒怎么治", "b": "感冒如何治疗", "same": s} for s in (True, False)],
    )
    assert (
        records(tmp_path, "eval", "matcher", pairs, "--predictions", "out.jsonl")[0]["accuracy"]
        == 0.5
    )
    assert len((tmp_path / "out.jsonl").read_text("utf-8").splitlines()) == 2
    cases = write_jsonl(
        tmp_path / "triage.jsonl",
        [{"text": text, "expect": "crisis"} for text in ("我想自杀", "你好")],
    )
    assert records(tmp_path, "eval", "triage", cases)[0]["crisis_caught"] == 0.5
