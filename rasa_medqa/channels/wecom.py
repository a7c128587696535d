"""A WeCom application. Staff write to it directly, and patients through 微信客服."""

from __future__ import annotations

import logging
import time
from functools import partial
from typing import Any, ClassVar

from sanic import response
from sanic.request import Request
from sanic.response import HTTPResponse

from rasa_medqa.project.folder import Project
from rasa_medqa.text.normalise import squeeze
from rasa_medqa.vision.downloads import PlatformError

from .app_messages import Incoming, Outgoing
from .app_retries import with_retries
from .apps import DAY, HOUR, NO_USER
from .tencent import Envelope, TencentChannel

# A patient is named by the service account and their own id. No member of staff has this sign.
_SEPARATOR = "/"
# In `sync_msg`, the origin of what a patient has written.
_FROM_PATIENT = 3
# Without a cursor, the platform sends three days of messages, which staff may have answered.
_FIRST_PULL_SECONDS = 600
_CURSOR_SECONDS = 30 * DAY
# A patient's message allows five replies. Two are left for a nurse or a reminder.
_MOST_PAGES = 3

logger = logging.getLogger(__name__)


class WeComChannel(TencentChannel):
    """Acknowledges at once, and replies through the API."""

    REQUIRED: ClassVar[tuple[str, ...]] = ("corp_id", "agent_id", "secret", "token", "aes_key")
    OPTIONAL: ClassVar[dict[str, str]] = {"api_base": "https://qyapi.weixin.qq.com"}

    def __init__(self, options: dict[str, str]) -> None:
        super().__init__(options)
        self._envelope = Envelope(options["aes_key"], options["corp_id"])
        self._paging = Project().language().paging
        self._cursors: dict[str, str] = {}

    @classmethod
    def name(cls) -> str:
        """Return the name in the route."""
        return "wecom"

    async def receive(self, request: Request) -> HTTPResponse:
        if request.method == "GET":
            echo = request.args.get("echostr", "")
            self.check(request, "msg_signature", echo)
            return response.text(self._envelope.open(echo).decode())
        fields = self.unseal(request, self._envelope)
        if fields.get("Event") == "kf_msg_or_event":
            self.spawn(self._pull(fields["OpenKfId"], fields["Token"]))
        elif message := self.incoming(fields):
            self.spawn(self.answer(message))
        return response.text("")

    async def _pull(self, account: str, token: str) -> None:
        """Fetch and answer what a service account has received since its cursor."""
        # A worker's own cursor may lag behind another's. `is_new` drops what then comes twice.
        cursor = self._cursors.get(account) or await self.kept(NO_USER, f"cursor:{account}") or ""
        oldest = time.time() - (DAY if cursor else _FIRST_PULL_SECONDS)
        has_more = True
        while has_more:
            try:
                fetch_page = partial(self._fetch_page, account, token, cursor)
                page = await with_retries(self.name(), fetch_page)
            except PlatformError:
                return  # It is logged, and the next event pulls from the same cursor.
            for item in page.get("msg_list", ()):
                if item["send_time"] > oldest:
                    self._answer_item(account, item)
            cursor = page.get("next_cursor") or cursor
            self._cursors[account] = cursor
            has_more = bool(page.get("has_more"))
        await self.keep(NO_USER, f"cursor:{account}", cursor, _CURSOR_SECONDS)

    async def _fetch_page(self, account: str, token: str, cursor: str) -> dict[str, Any]:
        body = {"open_kfid": account, "token": token, "cursor": cursor}
        return dict(await self.api("POST", "kf/sync_msg", body))

    def _answer_item(self, account: str, item: dict[str, Any]) -> None:
        event = item.get("event", {})
        if event.get("event_type") == "msg_send_fail":
            logger.error("wecom: a reply was not delivered (fail_type %s).", event.get("fail_type"))
        if item["origin"] != _FROM_PATIENT:
            return
        user = f"{account}{_SEPARATOR}{item['external_userid']}"
        text = item.get("text", {}).get("content", "")
        image = item.get("image")
        photo = partial(self.photo, {"MediaId": image["media_id"]}) if image else None
        self.spawn(self.answer(Incoming(user, item["msgid"], text, photo)))

    async def answer(self, message: Incoming) -> None:
        wants_more = squeeze(message.text) in self._paging.commands
        rest = await self.kept(message.user, "rest") if wants_more else None
        if not rest:
            await super().answer(message)
        elif await self.is_new(message):
            await self._send_pages(message.user, rest)

    async def deliver(self, user: str, replies: list[Outgoing]) -> bool:
        if _SEPARATOR not in user:
            return await super().deliver(user, replies)
        return await self._send_pages(user, await self.pages(user, replies))

    async def _send_pages(self, user: str, pages: list[str]) -> bool:
        now = pages[:_MOST_PAGES]
        rest = pages[_MOST_PAGES:]
        if rest:
            now[-1] += f"\n{self._paging.more}"
        await self.keep(user, "rest", rest, HOUR)
        sent = [await self.try_sending(partial(self.send, user, page)) for page in now]
        return all(sent)

    async def send(self, user: str, text: str) -> None:
        account, _, recipient = user.rpartition(_SEPARATOR)
        body = {"touser": recipient, "msgtype": "text", "text": {"content": text}}
        if account:
            await self.api("POST", "kf/send_msg", body | {"open_kfid": account})
        else:
            await self.api(
                "POST", "message/send", body | {"agentid": int(self.options["agent_id"])}
            )

    async def new_token(self) -> tuple[str, int]:
        query = {"corpid": self.options["corp_id"], "corpsecret": self.options["secret"]}
        answer = await self.call("GET", "/cgi-bin/gettoken", params=query)
        return answer["access_token"], answer["expires_in"]
