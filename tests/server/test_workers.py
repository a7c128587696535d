"""Two workers that share PostgreSQL, Redis and a search server."""

import json
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import requests

from benchmarks.servers import frozen
from rasa_medqa.project.folder import Project

from ..agents import agents_at_work, take_a_chat_and_hand_it_back
from ..channels.platforms import WeChat
from ..harness import (
    Patient,
    configure,
    copy_of,
    eventually,
    keep_answers_on,
    medqa,
    records,
    serving,
)
from ..knowledge.servers import as_elasticsearch
from ..pictures import printed, saved

SEARCH_IS_DOWN = threading.Event()


@pytest.fixture(scope="module")
def search(opensearch):
    with as_elasticsearch(
        opensearch.url, lambda _: SEARCH_IS_DOWN.is_set() and (503, b"{}")
    ) as proxy:
        yield proxy


@pytest.fixture(scope="module")
def folder(project, postgresql, redis, search, tmp_path_factory):
    folder = copy_of(project, tmp_path_factory.mktemp("workers"), with_entries=False)
    keep_answers_on(folder, "发烧", "失眠", "布洛芬")
    configure(folder, database_url=postgresql.url, redis_url=redis.url, search_url=search.url)
    credentials = {"rasa_medqa.channels.WeChatChannel": WeChat().credentials()}
    (folder / "credentials.yml").write_text(json.dumps(credentials))
    return folder


@pytest.fixture(scope="module")
def workers(folder):
    with serving(folder) as first, serving(folder) as second:
        yield first, second


def readiness(worker):
    return requests.get(worker.url + "readyz").json().get("failing", [])


def test_twelve_messages_at_once_from_one_sender_all_get_their_turn(workers, folder):
    patients = [Patient(workers[n % 2].url) for n in range(12)]
    for patient in patients:
        patient.sender = "hasty"
    with ThreadPoolExecutor(12) as pool:
        assert all(
            "来源" in reply for reply in pool.map(lambda p: p.say("宝宝发烧怎么办"), patients)
        )
    kinds = [event["event"] for event in patients[0].events(folder)]
    assert (kinds.count("user"), kinds.count("bot"), kinds.count("session_started")) == (12, 12, 1)


def test_a_photo_and_its_topic_reach_the_other_worker_and_can_be_forgotten(workers, folder):
    patient = workers[0].patient()
    patient.upload(saved(printed("Ibuprofen")))
    patient.url = workers[1].url
    assert "布洛芬" in patient.say("这个怎么吃")
    assert records(folder, "forget", patient.sender)[0]["removed"] >= 3
    assert patient.events(folder) == []


def test_an_agent_on_one_worker_chats_with_a_patient_on_the_other(browser, workers, folder):
    with agents_at_work(folder, workers[0].url, "李护士") as [nurse]:
        take_a_chat_and_hand_it_back(browser, nurse, workers[1].url)


def test_the_bot_replies_while_a_server_is_away_and_then_recovers(workers, postgresql, redis):
    worker, patient = workers[0], workers[0].patient()
    for name, stop, start, reply in (
        ("redis", redis.stop, redis.start, "来源"),
        ("database", postgresql.stop, postgresql.start, "暂时查不了"),
        ("search", SEARCH_IS_DOWN.set, SEARCH_IS_DOWN.clear, "暂时查不了"),
    ):
        stop()
        try:
            eventually(lambda name=name: readiness(worker) == [name])
            assert reply in patient.say("宝宝发烧怎么办")
            assert "急症" in patient.say("我爸突然倒地叫不醒了")
        finally:
            start()
        eventually(lambda: not readiness(worker))
        assert "来源" in patient.say("宝宝发烧怎么办")


def test_an_alarm_from_an_outage_is_stored_afterwards(workers, folder, alerts, postgresql):
    patient = workers[0].patient()
    postgresql.stop()
    try:
        crisis_line = patient.say("我想结束这一切")
        eventually(lambda: readiness(workers[0]) == ["database"])
    finally:
        postgresql.start()
    eventually(lambda: not readiness(workers[0]) and not readiness(workers[1]))
    eventually(lambda: patient.events(folder))
    patient.say("失眠怎么办")
    assert patient.say("布洛芬应该怎么吃") == crisis_line
    assert len([r for r in alerts.requests if r.json["sender"] == patient.sender]) == 1


def test_an_emergency_passes_frozen_servers_and_the_question_before_it(
    workers, alerts, postgresql, redis, opensearch
):
    worker, wechat, user = workers[0], WeChat(), uuid.uuid4().hex
    wechat.bot = worker.url
    asking, in_trouble = worker.patient(), worker.patient()
    in_trouble.sender = asking.sender
    with (
        frozen(postgresql.process.pid),
        frozen(redis.process.pid),
        frozen(opensearch.process.pid),
        ThreadPoolExecutor() as pool,
    ):
        question = pool.submit(asking.say, "宝宝发烧怎么办")
        failing = pool.submit(readiness, worker)
        assert "急症" in in_trouble.upload(saved(printed("Ibuprofen")), "我爸突然倒地叫不醒了")
        wechat.send(wechat.message(user, "我爸突然倒地叫不醒了"))
        assert "急症" in wechat.inbox[user][0]
        senders = {asking.sender, f"wechat:{user}"}
        eventually(lambda: senders <= {request.json["sender"] for request in alerts.requests})
        assert not question.done()
        assert failing.result()[:3] == ["database", "redis", "search"]
        assert "暂时查不了" in question.result()
        wechat.send(wechat.message(user, "宝宝发烧怎么办"))
        assert "暂时查不了" in wechat.inbox[user][1]
    eventually(lambda: not readiness(worker))
    assert "来源" in asking.say("宝宝发烧怎么办")


def test_a_frozen_action_server_holds_up_no_emergency_and_is_given_up_on(workers):
    worker = workers[1]
    asking, in_trouble = worker.patient(), worker.patient()
    in_trouble.sender = asking.sender
    [actions] = psutil.Process(worker.process.pid).children()
    with frozen(actions.pid), ThreadPoolExecutor() as pool:
        question = pool.submit(asking.say, "宝宝发烧怎么办")
        assert "actions" in readiness(worker)
        assert "急症" in in_trouble.say("我爸突然倒地叫不醒了")
        assert not question.done()
        assert "暂时查不了" in question.result()
    eventually(lambda: not readiness(worker))
    assert "来源" in asking.say("宝宝发烧怎么办")


def answers_in(folder):
    project = Project(folder)
    return {entry.id: entry.answer for entry in project.store(project.tokenizer()).entries()}


def test_a_backup_of_the_servers_restores_into_files_and_back(workers, folder, empty_project):
    patient = workers[0].patient()
    patient.say("你好")
    said = patient.events(folder)
    medqa(folder, "backup", empty_project / "backup.zip")
    medqa(empty_project, "restore", "backup.zip")
    assert patient.events(empty_project) == said
    assert answers_in(empty_project) == answers_in(folder)
    assert "child-fever-care" in answers_in(empty_project)
    medqa(folder, "restore", empty_project / "backup.zip", "--overwrite")
    assert "来源" in patient.say("宝宝发烧怎么办")
    assert patient.events(folder)[: len(said)] == said
