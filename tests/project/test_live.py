import subprocess
import sys

import pytest

from rasa_medqa.errors import MedqaError
from rasa_medqa.project.fingerprint import bot_fingerprint
from rasa_medqa.project.folder import Project
from rasa_medqa.project.live import LiveAnswerer
from rasa_medqa.project.template import FAQ, LEXICON, RED_FLAGS

from ..harness import medqa


def append(path, text):
    with path.open("a", encoding="utf-8") as file:
        file.write(text)


def test_follows_faq_csv_and_survives_a_faulty_edit(empty_project, caplog):
    live = LiveAnswerer(Project(empty_project))
    append(empty_project / FAQ, "parking,停车收费吗,,免费。\n")
    assert live.current().ask("停车收费吗").candidates[0].entry.answer == "免费。"
    assert live.current().store.count_unencoded() == 0
    (empty_project / FAQ).write_text("id,question,answer\nparking,停车收费吗,\n", "utf-8")
    assert live.current().ask("停车收费吗").decision == "answer"
    assert "row 2: 'answer' is empty" in caplog.text


@pytest.mark.parametrize(
    ("name", "retrains"), [(FAQ, False), (LEXICON, True), (RED_FLAGS, True), ("data/nlu.yml", True)]
)
def test_only_answers_need_no_training(empty_project, name, retrains):
    before = bot_fingerprint(Project(empty_project))
    append(empty_project / name, "\n")
    assert (bot_fingerprint(Project(empty_project)) != before) == retrains


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("medqa: {device: gpu}", "auto, cpu, cuda"),
        ("medqa: {devise: cpu}", "no setting devise"),
        ("medqa: {alert_webhook: 'ftp://a'}", "http"),
        ("medqa: {alert_webhook: 'http://a b'}", "alert_webhook should be an http"),
        ("medqa: {database_url: 'postgresql://a:p@ss/word@db/b'}", "written as %40"),
        ("medqa: {most_turns: 0}", "most_turns should be a whole number"),
        ("medqa: {most_turns: 1.5}", "most_turns should be a whole number"),
        ("medqa: {open_rest: 1}", "open_rest should be true or false"),
        ("medqa: {rest_token: '${MEDQA_NOT_SET}'}", "rest_token needs .* MEDQA_NOT_SET"),
        ("medqa: {console_token: $MEDQA_NOT_SET_ANYWHERE}", "console_token .* not set"),
        ("medqa: {console_token: $a_lower_case_variable}", "console_token .* not set"),
        ("medqa: {redis_url: 'redis://:$MEDQA_NOT_SET@a'}", "redis_url .* MEDQA_NOT_SET"),
        ("medqa: {rest_token: '${MEDQA_NOT_SET:-a-default-value}'}", "rest_token .* not set"),
        ("medqa:\n  alert_webhook: ${MEDQA_EMPTY}", "alert_webhook .* MEDQA_EMPTY, which is empty"),
        ("medqa:\nalert_webhook: http://a", "alert_webhook should be indented"),
        ("alert-webhok: http://a", "alert-webhok .* as alert_webhook"),
        ("MedQA: {device: cpu}", "`MedQA` should be spelt `medqa`"),
        ("rasa_medqa: {device: cpu}", "`rasa_medqa` should be spelt"),
        ("action_endpoint: {url: a, most_turns: 1}", "most_turns is under `action_endpoint:`"),
        ("action_endpoint: {url: a, medqa: {}}", "should not be indented"),
        ("settings: {rest_token: a}", "rest_token is under `settings:`"),
        ("a: [", "line"),
    ],
)
def test_a_faulty_setting_is_named(tmp_path, monkeypatch, text, cause):
    monkeypatch.setenv("MEDQA_EMPTY", "")
    (tmp_path / "endpoints.yml").write_text(text)
    with pytest.raises(MedqaError, match=f"endpoints.yml.*{cause}"):
        Project(tmp_path).settings()


def test_settings_come_from_the_environment_and_may_be_left_empty(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDQA_TURNS", "8")
    text = "medqa: {most_turns: '${MEDQA_TURNS}', open_rest: 'true', search_user: 7, redis_url: }"
    (tmp_path / "endpoints.yml").write_text(text)
    settings = Project(tmp_path).settings()
    assert (settings.most_turns, settings.open_rest) == (8, True)
    assert (settings.search_user, settings.redis_url) == ("7", "")


def test_a_password_may_hold_a_dollar_and_other_blocks_their_own_keys(tmp_path, monkeypatch):
    import rasa.shared.utils.io  # noqa: F401  It teaches ruamel to replace variables.

    monkeypatch.setenv("MEDQA_KEY", "a$BC")
    (tmp_path / "endpoints.yml").write_text(
        "tracker_store: {type: my.Store, database_url: a}\nbookings: {url: a}\n"
        "medqa:\n  search_password: pa$sword$\n  search_api_key: ${MEDQA_KEY}"
    )
    settings = Project(tmp_path).settings()
    assert (settings.search_password, settings.search_api_key) == ("pa$sword$", "a$BC")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("endpoints.yml", "rest_token: a", "rest_token should be indented"),
        ("config.yml", "medqa: {device: cpu}", "`medqa` belongs in endpoints.yml"),
        ("credentials.yml", "slack: {token: $SLACK_TOKEN}", "token of slack should give"),
        ("credentials.yml", "slack: {token: '${MEDQA_NOT_SET}'}", "token of slack needs"),
    ],
)
def test_serve_refuses_a_faulty_file_before_it_trains(empty_project, name, text, cause):
    append(empty_project / name, f"\n{text}\n")
    assert cause in medqa(empty_project, "serve", "--port", "0", status=1).stderr


def test_the_actions_import_neither_tensorflow_nor_rasa(empty_project):
    code = (
        "import sys, actions; actions.rasa_medqa.actions.ActionAnswerQuestion();"
        "print({'tensorflow', 'rasa'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code], cwd=empty_project, text=True).strip()
        == "set()"
    )
