import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import requests

from rasa_medqa.project.folder import Project
from rasa_medqa.records.database import TURNS

from ..harness import configure, copy_of, eventually, keep_answers_on, medqa, records, serving
from ..pictures import printed, saved


def test_a_web_visitors_conversation_is_theirs_alone(bot):
    [reply] = requests.post(
        bot.url + "webhooks/web/webhook", {"key": "k" * 32, "message": "你好"}
    ).json()
    sender = reply["recipient_id"]
    assert "k" * 8 not in sender
    assert (
        requests.post(
            bot.url + "webhooks/rest/webhook", json={"sender": sender, "message": "a"}
        ).status_code
        == 400
    )
    assert requests.get(f"{bot.url}conversations/{sender}/tracker").status_code == 404
    assert (
        requests.post(
            bot.url + "webhooks/rest/webhook", json={}, headers={"X-Forwarded-For": "192.0.2.1"}
        ).status_code
        == 401
    )


def test_a_payload_cannot_hide_an_emergency(bot):
    assert "12356" in bot.patient().say("/greet 我不想活了")


def test_a_button_is_not_taken_for_the_patients_words(bot):
    assert "急症" not in bot.patient().say('/choose_entry{"entry_id": "突然倒地叫不醒了"}')


def test_an_emergency_overtakes_long_messages(bot):
    filler = "".join(f"第{number}次复查是哪天来着。" for number in range(1000))[:10_000]
    with ThreadPoolExecutor(3) as pool:
        long_ones = [pool.submit(bot.patient().say, filler) for _ in range(3)]
        time.sleep(0.3)
        assert "急症" in bot.patient().say("我爸突然倒地叫不醒了")
        assert not any(reply.done() for reply in long_ones)
    assert all(reply.result() for reply in long_ones)


def test_a_long_conversation_keeps_its_topic_and_form(bot, project, answerer):
    patient = bot.patient()
    patient.say("糖尿病有什么症状")
    for _ in range(8):
        patient.say("谢谢")
    assert answerer.store.get("diabetes-diet").answer in patient.say("那饮食要注意什么")
    patient.say("肚子不舒服")
    for _ in range(8):
        patient.say("😷")
    assert "是谁" in patient.say("左边")
    assert sum(event["event"] == "user" for event in patient.events(project)) == 20


def test_metrics_count_and_nothing_that_users_wrote_is_logged(bot, project):
    for text in ("宝宝发烧怎么办", "我爸突然倒地叫不醒了"):
        bot.patient().say(text)
    metrics = requests.get(bot.url + "metrics").text
    assert all(
        name in metrics for name in ('stage="nlu"', 'decision="answer"', 'level="emergency"')
    )
    assert "发烧" not in (project / "serve.log").read_text("utf-8") + metrics


def test_forget_leaves_no_trace_on_disk(bot, project):
    patient = bot.patient()
    patient.say("独角仙幼虫咬到了肚脐怎么办")
    patient.upload(saved(printed("Ibuprofen")))
    assert records(project, "forget", patient.sender)[0]["removed"] >= 4
    for path in (project / ".medqa").glob("*.sqlite*"):
        assert patient.sender.encode() not in path.read_bytes(), path


def test_old_records_expire(empty_project):
    stored = Project(empty_project).records()
    for days in (1, 91):
        stored.add(
            TURNS, sender=str(days), events="[]", state="[]", time=time.time() - days * 86400
        )
    assert stored.expire(90) == 1
    assert [row.sender for row in stored.rows(TURNS.select())] == ["1"]


def test_limits_refuse_quickly_and_sigterm_finishes_the_turn(project, tmp_path):
    folder = copy_of(project, tmp_path, with_entries=False)
    keep_answers_on(folder, "糖尿病")
    configure(folder, messages_per_minute=2, most_turns=1)
    with serving(folder) as server, ThreadPoolExecutor() as pool:
        hasty, slow = server.patient(), server.patient()
        assert any("太快" in hasty.say("你好") for _ in range(6))
        assert "急症" in hasty.say("我爸突然倒地叫不醒了")
        [actions] = psutil.Process(server.process.pid).children()
        actions.suspend()
        waiting = pool.submit(slow.say, "糖尿病有什么症状")
        time.sleep(1)
        eventually(lambda: "暂时查不了" in server.patient().say("你好"))
        assert "12356" in server.patient().say("我不想活了")
        server.process.terminate()
        time.sleep(0.5)
        actions.resume()
        assert "来源" in waiting.result()
        assert server.process.wait(30) == 0
    medqa(folder, "backup", tmp_path / "backup.zip")
    restored = copy_of(project, tmp_path / "restored", with_entries=False)
    keep_answers_on(restored, "糖尿病")
    medqa(restored, "restore", tmp_path / "backup.zip")
    assert "--overwrite" in medqa(restored, "restore", tmp_path / "backup.zip", status=1).stderr
    with serving(restored) as server:
        slow.url = server.url
        assert "糖尿病" in slow.say("那饮食要注意什么")
