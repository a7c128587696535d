import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import psutil
import requests

from rasa_medqa import pretrained
from rasa_medqa.files.atomic import read_versioned, write_versioned

from ..harness import copy_of, eventually, medqa, records, serving


def test_without_its_action_server_the_bot_apologises_triages_and_recovers_and_leaves_no_orphan(
    project,
):
    [model] = (project / ".medqa/models").glob("*.tar.gz")
    trained = model.stat().st_mtime_ns
    with serving(project) as server:
        assert model.stat().st_mtime_ns == trained
        assert requests.get(server.url + "readyz").ok
        [actions] = psutil.Process(server.process.pid).children()
        assert {connection.laddr.ip for connection in actions.net_connections()} == {"127.0.0.1"}
        actions.kill()
        eventually(lambda: requests.get(server.url + "readyz").status_code == 503)
        patient = server.patient()
        assert "暂时查不了" in patient.say("宝宝发烧怎么办")
        assert "急症" in patient.say("孩子噎住了脸都紫了")
        assert requests.get(server.url + "healthz").ok
        eventually(lambda: requests.get(server.url + "readyz").ok)
        assert "来源" in server.patient().say("宝宝发烧怎么办")
        [actions] = psutil.Process(server.process.pid).children()
        server.process.kill()
        eventually(lambda: has_ended(actions))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_ctrl_c_stops_every_process(project):
    with serving(project) as server:
        children = psutil.Process(server.process.pid).children(recursive=True)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(30) == 0
        assert children
        assert not any(child.is_running() for child in children)


def test_a_damaged_model_fails_at_the_start(project, tmp_path):
    copy = copy_of(project, tmp_path)
    [model] = (copy / ".medqa/models").glob("*.tar.gz")
    model.write_bytes(model.read_bytes()[:100_000])
    assert "is damaged" in medqa(copy, "serve", "--port", "0", status=1).stderr


def test_chat_in_the_terminal(project):
    said = medqa(project, "chat", stdin="宝宝发烧怎么办\n1\n").stdout
    assert "1. 有帮助" in said
    assert "很高兴能帮到你" in said


def test_parse_shows_standard_names_negation_and_triage(project):
    denied, unknown, urgent = records(
        project, "parse", "-", stdin="不發燒但是拉肚子\n得了嗜铬细胞瘤怎么办\n我想自杀\n"
    )
    assert [(e["value"], e["start"], e["negated"]) for e in denied["entities"]] == [
        ("发热", 1, True),
        ("腹泻", 5, False),
    ]
    assert [(e["entity"], e["value"]) for e in unknown["entities"]] == [("disease", "嗜铬细胞瘤")]
    assert (unknown["intent"]["name"], unknown["triage"], urgent["triage"]) == (
        "ask_treatment",
        "none",
        "crisis",
    )


def variant(folder, **fusion):
    shutil.copytree(pretrained.MATCHER, folder)
    description = read_versioned(folder / "model.json", 1)
    changed = {name: description[name] | fusion for name in ("fusion", "close_fusion")}
    write_versioned(folder / "model.json", 1, description | changed)
    return folder


def test_a_matcher_goes_live_only_if_no_worse_and_drops_no_message(bot, project, tmp_path):
    test = tmp_path / "test.csv"
    test.write_text(
        "测试问题,标准问\n我家娃发烧了咋整啊,child-fever-care\n得了感冒该怎么办,感冒了怎么办\n",
        "utf-8",
    )
    refused = medqa(
        project, "matcher", "promote", variant(tmp_path / "timid", bias=-99), test, status=1
    )
    assert "worse in" in refused.stderr
    done, unsure = Event(), "落枕能不能去游泳"

    def keep_asking():
        replies = []
        while not done.wait(0.05):
            replies.append(bot.patient().say("宝宝发烧怎么办"))
        return replies

    assert "来源" not in bot.patient().say(unsure)
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(keep_asking)
        try:
            assert records(project, "matcher", "promote", variant(tmp_path / "bold", bias=3), test)[
                0
            ]["promoted"]
            bot.patient().say("头疼怎么办")
        finally:
            done.set()
    assert all("来源" in reply for reply in asking.result())
    assert "来源" in bot.patient().say(unsure)
    medqa(project, "matcher", "rollback")
    assert "来源" not in bot.patient().say(unsure)
