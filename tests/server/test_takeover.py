"""Agents take chats over from the real bot. test_workers.py does so on PostgreSQL."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect
from rasa.core.channels.channel import CollectingOutputChannel, UserMessage

from rasa_medqa.project.folder import Project
from rasa_medqa.records.database import AUDIT, HANDOVERS, SESSIONS, Records
from rasa_medqa.server.takeover import Takeover

from ..agents import EMERGENCY, Colleague, agents_at_work, take_a_chat_and_hand_it_back
from ..harness import eventually
from ..pictures import printed, saved


@pytest.fixture(scope="module")
def agents(bot, project):
    with agents_at_work(project, bot.url, "李护士", "赵护士") as agents:
        yield agents


@pytest.fixture
def nurse(agents):
    return agents[0]


@pytest.fixture
def patient(bot, nurse):
    """One whose chat the nurse holds, over a channel that cannot push."""
    patient = bot.patient()
    assert "没法主动给你发消息" in patient.say("转人工")
    nurse.call("live_queue/claim", sender=patient.sender)
    return patient


def change(project, statement):
    with Project(project).records().begin() as connection:
        connection.execute(statement)


def test_a_chat_goes_from_patient_to_agent_and_back(browser, bot, nurse):
    take_a_chat_and_hand_it_back(browser, nurse, bot.url)


def test_where_nothing_can_be_pushed_a_reply_goes_with_the_next_message(patient, nurse):
    assert not nurse.queue()[patient.sender]["can_push"]
    assert nurse.call("live_queue/reply", sender=patient.sender, text="在的")["delivery"] == "held"
    assert "急症" in patient.say(EMERGENCY)
    assert patient.say("宝宝发烧怎么办").endswith("\n李护士：在的")
    assert patient.say("还在吗") == ""
    assert patient.say("痰里带点咳血要紧吗").startswith("提醒")
    assert "已回到自动问答" in patient.say("取消人工")
    assert "来源" in patient.say("宝宝发烧怎么办")
    assert nurse.queue()[patient.sender]["reason"] == "emergency"


def test_an_emergency_that_is_told_in_pieces_joins_the_queue(bot, nurse):
    patient = bot.patient()
    for message in ("我爸血压高", "210"):
        patient.say(message)
    chat = eventually(lambda: nurse.queue().get(patient.sender))
    assert chat["reason"] == "emergency"


def test_the_latest_message_stays_in_view_below_photos(patient, nurse, browser):
    with nurse.console(browser, "chats") as page:
        page.set_viewport_size({"width": 1100, "height": 500})
        page.get_by_role("button", name=patient.sender[-4:]).click()
        for _ in range(2):
            patient.upload(saved(printed("Ibuprofen")), "这个能吃吗")
        transcript = page.get_by_role("log")
        expect(transcript.get_by_role("img", name="患者发来的照片")).to_have_count(2)
        patient.say("还有一件事")
        expect(transcript.get_by_text("还有一件事")).to_be_in_viewport()


def test_a_scroll_that_ends_after_its_chat_is_closed_is_no_fault(patient, nurse, browser):
    with nurse.console(browser, "chats") as page:
        page.get_by_role("button", name=patient.sender[-4:]).click()
        transcript = page.get_by_role("log").element_handle()
        page.get_by_role("link", name="人工接待").click()
        expect(page.get_by_role("log")).to_have_count(0)
        transcript.evaluate("box => box.dispatchEvent(new Event('scroll'))")
        expect(page.get_by_role("button", name=patient.sender[-4:])).to_be_visible()


def test_an_agent_sees_a_photo_and_each_reading_is_logged_once(patient, nurse, project):
    patient.upload(saved(printed("Ibuprofen")), "这个能吃吗")
    for _ in range(2):
        last = nurse.call("live_queue/chat", sender=patient.sender)["lines"][-1]
    assert last["text"] == "这个能吃吗"
    assert nurse.call("conversations/photo", sender=patient.sender, image_id=last["photo"])["jpeg"]
    logged = Project(project).records().rows(AUDIT.select().filter_by(target=patient.sender))
    assert [(row.actor, row.action) for row in logged] == [
        (nurse.name, "chat.claim"),
        (nurse.name, "conversation.open"),
    ]


def test_staff_read_only_the_conversations_of_their_own_work(bot, project, patient, nurse):
    editor, other = Colleague(project, bot.url, "王编辑", "editor"), bot.patient()
    other.say("半夜眼睛瞪得像铜铃怎么破")
    assert editor.call("conversations/read", sender=other.sender)["lines"]
    assert nurse.post("conversations/read", sender=other.sender).status_code == 400
    assert nurse.post("live_queue/claim", sender=other.sender).status_code == 400
    assert editor.post("conversations/read", sender=patient.sender).status_code == 400
    for name in ("chats", "finished", "chat", "claim", "reply", "pass_on", "close"):
        assert editor.post(f"live_queue/{name}").status_code == 403
    for name in ("inbox/topics", "trial/converse", "cases/run", "lexicon/change", "charts/figures"):
        assert nurse.post(name).status_code == 403


def test_an_emergency_is_queued_first_and_one_agent_gets_it(bot, agents):
    calm, patient = bot.patient(), bot.patient()
    calm.say("转人工")
    patient.say(EMERGENCY)
    eventually(lambda: patient.sender in agents[0].queue())
    order = list(agents[0].queue())
    assert order.index(patient.sender) < order.index(calm.sender)
    with ThreadPoolExecutor() as pool:
        claims = pool.map(lambda a: a.post("live_queue/claim", sender=patient.sender).ok, agents)
        by_success = dict(zip(claims, agents, strict=True))
    winner, loser = by_success[True], by_success[False]
    refusal = loser.post("live_queue/reply", sender=patient.sender, text="你好")
    assert "已由" in refusal.json()["message"]
    winner.call("live_queue/pass_on", sender=patient.sender)
    loser.call("live_queue/claim", sender=patient.sender)


def test_after_a_time_out_the_patient_is_told_and_still_owed_a_reply(patient, nurse, project):
    change(project, HANDOVERS.update().filter_by(sender=patient.sender).values(deadline=1))

    def lines():
        return nurse.call("live_queue/chat", sender=patient.sender)["lines"]

    eventually(lambda: lines()[-1]["name"] == "utter_handover_timed_out")
    reply = patient.say("宝宝发烧怎么办")
    assert "没能回复你" in reply and "来源" in reply
    assert nurse.queue()[patient.sender]["status"] == "left"
    assert not nurse.post("live_queue/reply", sender=patient.sender, text="来晚了").ok


def test_with_nobody_online_the_patient_is_told_so_and_leaves_a_message(bot, agents, project):
    change(project, SESSIONS.update().values(last_seen=0))
    patient = bot.patient()
    assert "没有工作人员在线" in patient.say("转人工")
    assert "留下电话" in patient.press("留言")
    assert "留言已收到" in patient.say("请回电 13800000000")
    assert "来源" in patient.say("宝宝发烧怎么办")
    left = agents[0].queue()[patient.sender]
    assert (left["status"], left["text"]) == ("left", "请回电 13800000000")


def took(takeover, sender):
    return takeover.took(UserMessage("在吗", CollectingOutputChannel(), sender))


def test_a_new_worker_keeps_the_bot_silent_and_asks_no_database_for_others(
    patient, project, monkeypatch
):
    async def restart():
        takeover = Takeover(Project(project), {}, [])
        await takeover.start()
        takeover.stop()
        assert await took(takeover, patient.sender)
        monkeypatch.setattr(Records, "begin", lambda _: pytest.fail("It asked the database."))
        assert not await took(takeover, "somebody else")

    # The browser keeps an event loop running in this thread.
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, restart()).result()


def test_an_emergency_is_answered_while_the_queue_is_locked(bot, nurse, project):
    patient = bot.patient()
    with Project(project).records().begin() as connection:
        connection.execute(HANDOVERS.update().values(last_seen=time.time()))
        assert "急症" in patient.say(EMERGENCY)
        assert not connection.execute(HANDOVERS.select().filter_by(sender=patient.sender)).all()
    eventually(lambda: patient.sender in nurse.queue())
