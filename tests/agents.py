"""Staff who work in the console, and the walk of a chat from patient to agent and back."""

import uuid
from contextlib import contextmanager

import requests
from playwright.sync_api import expect

from rasa_medqa.project.folder import Project
from rasa_medqa.records.database import HANDOVERS, STAFF_MESSAGES
from rasa_medqa.records.staff import Role, Staff

from .harness import eventually

PASSWORD = "correct horse battery"
EMERGENCY = "我爸突然倒地叫不醒了"


class Colleague:
    """An account, signed in over HTTP."""

    def __init__(self, folder, url, full_name, role):
        self.url, self.name, self.full_name = url, uuid.uuid4().hex, full_name
        Staff(Project(folder).records()).add(self.name, full_name, [role], PASSWORD)
        self._session = requests.Session()
        self._session.headers["X-Console-Language"] = "zh"
        self.call("sign-in", name=self.name, password=PASSWORD)

    def post(self, path, /, **arguments):
        return self._session.post(f"{self.url}console/api/{path}", json=arguments, timeout=90)

    def call(self, path, /, **arguments):
        response = self.post(path, **arguments)
        assert response.ok, response.text
        return response.json()

    def queue(self):
        return {chat["sender"]: chat for chat in self.call("live_queue/chats")["chats"]}

    @contextmanager
    def console(self, browser, page_name):
        page, faults = browser.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(f"{self.url}console#/{page_name}")
        page.get_by_label("用户名").fill(self.name)
        page.get_by_label("密码").fill(PASSWORD)
        page.keyboard.press("Enter")
        yield page
        page.close()
        assert not faults, [fault.stack for fault in faults]


def has_agents(url):
    updates = requests.post(f"{url}webhooks/web/updates", data={"key": uuid.uuid4().hex})
    return updates.json()["state"] != "off"


def dismiss_agents(folder, url):
    records = Project(folder).records()
    for user in Staff(records).users():
        if Role.AGENT in user.roles:
            Staff(records).change(user.name, is_active=False)
    with records.begin() as connection:
        connection.execute(HANDOVERS.delete())
        connection.execute(STAFF_MESSAGES.delete())
    eventually(lambda: not has_agents(url))


@contextmanager
def agents_at_work(folder, url, *full_names):
    """Afterwards the bot has no agents again, as the other tests expect."""
    agents = [Colleague(folder, url, full_name, "agent") for full_name in full_names]
    eventually(lambda: has_agents(url))
    try:
        yield agents
    finally:
        dismiss_agents(folder, url)


_COUNTING_NOTES = """
window.notes = 0;
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (when) { window.notes += 1; start.call(this, when); };
"""


def take_a_chat_and_hand_it_back(browser, agent, patients_url):
    eventually(lambda: has_agents(patients_url))
    patient = browser.new_page(viewport={"width": 360, "height": 720})
    heard = patient.get_by_role("log")

    def say(text):
        patient.get_by_label("你的问题").fill(text)
        patient.keyboard.press("Enter")

    with agent.console(browser, "chats") as page:
        read = page.get_by_role("log")
        expect(page.get_by_text("没有患者在等待")).to_be_visible()
        page.evaluate(f"() => {{ {_COUNTING_NOTES} }}")
        patient.goto(patients_url)
        say("你们医院周日能拆线吗<img src=x>")
        say("转人工")
        expect(heard).to_contain_text("已经通知工作人员")
        expect(page.get_by_role("link", name="人工接待")).to_contain_text("1")
        assert page.evaluate("window.notes")
        page.get_by_role("button", name="网页访客").click()
        expect(read).to_contain_text("周日能拆线吗<img src=x>")
        page.get_by_role("button", name="接入", exact=True).click()
        expect(heard).to_contain_text(f"{agent.full_name} 已接入")

        page.get_by_label("回复患者").fill("周日上午可以拆线，在二楼 {换药室}。")
        page.keyboard.press("Enter")
        expect(heard).to_contain_text(f"{agent.full_name}：周日上午可以拆线，在二楼 {{换药室}}。")
        expect(read).to_contain_text("已送达")
        say("宝宝发烧怎么办")
        expect(read).to_contain_text("宝宝发烧怎么办")
        say(EMERGENCY)
        expect(heard).to_contain_text("这可能是急症")
        expect(read).to_contain_text(EMERGENCY)
        expect(heard).not_to_contain_text("来源")

        page.get_by_role("button", name="存为条目草稿").click()
        editor = page.get_by_role("dialog")
        expect(editor.get_by_label("问题", exact=True)).to_have_value(
            "你们医院周日能拆线吗<img src=x>"
        )
        editor.get_by_label("问题", exact=True).fill("周日能拆线吗")
        editor.get_by_role("button", name="保存").click()
        expect(editor).to_have_count(0)

        page.get_by_label("回复患者").fill("请马上打 120。")
        page.get_by_role("link", name="人工接待").click()
        page.get_by_role("button", name="继续编辑").click()
        page.get_by_role("button", name="发送").click()
        expect(heard).to_contain_text("请马上打 120。")
        expect(page.get_by_text("没有新消息")).to_be_visible()
        page.get_by_role("button", name="交还机器人").click()
        expect(heard).to_contain_text("人工服务已结束")
        expect(page.get_by_text("没有患者在等待")).to_be_visible()
    # The draft waits for a reviewer.
    say("周日能拆线吗")
    say("宝宝发烧怎么办")
    expect(heard).to_contain_text("来源")
    assert heard.inner_text().count("换药室") == 1
    patient.close()
