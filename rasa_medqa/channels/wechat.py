"""A WeChat Official Account."""

from __future__ import annotations

import asyncio
import time
from dataclasses import asdict
from typing import ClassVar

from rasa.shared.exceptions import InvalidConfigException
from sanic import response
from sanic.request import Request
from sanic.response import HTTPResponse

from rasa_medqa.project.folder import Project
from rasa_medqa.text.normalise import squeeze
from rasa_medqa.vision.downloads import download

from .app_messages import Incoming, Outgoing
from .apps import DAY, HOUR
from .tencent import Envelope, TencentChannel, signature, write_xml

# The platform waits five seconds, three times. A reply must leave before, or not until after.
_PATIENCE_SECONDS = 4.2
_GIVES_UP_SECONDS = 5.5
_ATTEMPTS = 3
# How often to look for a reply that this worker is making, and for one that another is.
_OWN_POLL_SECONDS = 0.02
_SHARED_POLL_SECONDS = 0.1
# How long a reminder that could not be sent waits for the user's next message.
_HELD_SECONDS = 7 * DAY


class WeChatChannel(TencentChannel):
    """Gives one passive reply a message; the rest of a long or slow answer comes on request."""

    REQUIRED: ClassVar[tuple[str, ...]] = ("app_id", "token")
    OPTIONAL: ClassVar[dict[str, str]] = {
        "aes_key": "",
        "secret": "",
        "customer_service": "",
        "api_base": "https://api.weixin.qq.com",
    }

    def __init__(self, options: dict[str, str]) -> None:
        super().__init__(options)
        if options["customer_service"] and not options["secret"]:
            raise InvalidConfigException("WeChatChannel: customer_service needs the secret.")
        self._envelope: Envelope | None = None
        if options["aes_key"]:
            self._envelope = Envelope(options["aes_key"], options["app_id"])
        self._paging = Project().language().paging

    @classmethod
    def name(cls) -> str:
        """Return the name in the route."""
        return "wechat"

    async def receive(self, request: Request) -> HTTPResponse:
        if request.method == "GET":
            self.check(request, "signature")
            return response.text(request.args.get("echostr", ""))
        # With a key, a plain message is refused: its signature does not cover its text.
        fields = self.unseal(request, self._envelope) if self._envelope else self.plain(request)
        message = self.incoming(fields)
        text = await self._reply(message) if message else ""
        if not message or not text:
            return response.text("success")
        now = str(int(time.time()))
        nonce = request.args.get("nonce", "")
        addresses = {"ToUserName": message.user, "FromUserName": fields["ToUserName"]}
        reply = write_xml(**addresses, CreateTime=now, MsgType="text", Content=text)
        if self._envelope:
            sealed = self._envelope.seal(reply)
            signed = signature(self.options["token"], now, nonce, sealed)
            reply = write_xml(Encrypt=sealed, MsgSignature=signed, TimeStamp=now, Nonce=nonce)
        return response.raw(reply, content_type="application/xml; charset=utf-8")

    async def _make_pages(self, message: Incoming) -> list[str]:
        """Return a message's pages, and store them for a retry, which any worker may get."""
        wants_more = squeeze(message.text) in self._paging.commands
        pages = await self._unread_pages(message.user) if wants_more else []
        if not pages:
            replies = await self.converse(message)
            replies = await self._take_held(message.user) + replies
            pages = await self.pages(message.user, replies)
        await self.keep(message.user, f"pages:{message.id}", pages, HOUR)
        return pages

    async def _unread_pages(self, user: str) -> list[str]:
        """Return the pages of the last reply that the user has yet to see."""
        rest = await self.kept(user, "rest")
        if not rest:
            return []
        pages = await self.kept(user, f"pages:{rest['id']}")
        if pages is None:
            return [self._paging.still_working]
        return list(pages[rest["shown"] :])

    async def _note_shown(self, message: Incoming, pages: int) -> None:
        """Remember how many pages of the reply to a message the user has seen."""
        await self.keep(message.user, "rest", {"id": message.id, "shown": pages}, HOUR)

    @property
    def can_push(self) -> bool:
        return bool(self.options["customer_service"])

    async def deliver_later(self, user: str, reply: Outgoing) -> None:
        """Without customer-service messages, a reply can only join the next passive one."""
        if self.options["customer_service"] and await self.deliver(user, [reply]):
            return
        held = await self.kept(user, "held") or []
        await self.keep(user, "held", [*held, asdict(reply)], _HELD_SECONDS)

    async def _take_held(self, user: str) -> list[Outgoing]:
        held = await self.kept(user, "held") or []
        if held:
            await self.keep(user, "held", [], HOUR)
        return [Outgoing(**reply) for reply in held]

    async def _count_retry(self, message: Incoming) -> int:
        """Return which attempt a repeated delivery is. Each takes the first number that is free."""
        for attempt in range(2, _ATTEMPTS + 1):
            if await self.keep(message.user, f"attempt:{message.id}:{attempt}", 1, HOUR, new=True):
                return attempt
        return _ATTEMPTS

    async def _reply(self, message: Incoming) -> str:
        """Return the reply if it is ready in time. The platform's retries come here too."""
        start = time.monotonic()
        user = message.user
        if await self.is_new(message):
            work = self.spawn(self._make_pages(message))
            attempt = 1
        else:
            # The worker that got the first attempt is making the reply.
            work = None
            attempt = await self._count_retry(message)
        while time.monotonic() < start + _PATIENCE_SECONDS:
            if work and work.done():
                return await self._first_page(message, work.result())
            if not work and (pages := await self.kept(user, f"pages:{message.id}")) is not None:
                return await self._first_page(message, pages)
            await asyncio.sleep(_OWN_POLL_SECONDS if work else _SHARED_POLL_SECONDS)
        if self.options["customer_service"]:
            if work:
                self.spawn(self._send_later(message, work))
            return ""
        await self._note_shown(message, 0)
        if attempt < _ATTEMPTS:
            # Any response in time would stop the platform from asking again.
            await asyncio.sleep(_GIVES_UP_SECONDS - _PATIENCE_SECONDS)
        return str(self._paging.still_working)

    async def _first_page(self, message: Incoming, pages: list[str]) -> str:
        if pages and pages != [self._paging.still_working]:
            await self._note_shown(message, 1)
        return self._with_hint(pages)

    def _with_hint(self, pages: list[str]) -> str:
        """Return the first page, and say how to get the next if there is one."""
        if len(pages) > 1:
            return f"{pages[0]}\n{self._paging.more}"
        return pages[0] if pages else ""

    async def _send_later(self, message: Incoming, work: asyncio.Task[list[str]]) -> None:
        await self._note_shown(message, 0)
        pages = await work
        if not pages:
            return
        if await self.try_sending(lambda: self.send(message.user, self._with_hint(pages))):
            await self._first_page(message, pages)

    async def photo(self, fields: dict[str, str]) -> bytes:
        if self.options["secret"]:
            return await super().photo(fields)
        return await download(fields.get("PicUrl", ""), ["qpic.cn"])

    async def send(self, user: str, text: str) -> None:
        await self.api(
            "POST",
            "message/custom/send",
            {"touser": user, "msgtype": "text", "text": {"content": text}},
        )

    async def new_token(self) -> tuple[str, int]:
        # The plain `token` call would end the token that the clinic's other systems hold.
        body = {
            "grant_type": "client_credential",
            "appid": self.options["app_id"],
            "secret": self.options["secret"],
        }
        answer = await self.call("POST", "/cgi-bin/stable_token", body)
        return answer["access_token"], answer["expires_in"]
