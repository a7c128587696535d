"""A WeCom application."""

from __future__ import annotations

from typing import ClassVar

from sanic import response
from sanic.request import Request
from sanic.response import HTTPResponse

from .tencent import Envelope, TencentChannel


class WeComChannel(TencentChannel):
    """Acknowledges at once, and replies through the API."""

    REQUIRED: ClassVar[tuple[str, ...]] = ("corp_id", "agent_id", "secret", "token", "aes_key")
    OPTIONAL: ClassVar[dict[str, str]] = {"api_base": "https://qyapi.weixin.qq.com"}

    def __init__(self, options: dict[str, str]) -> None:
        super().__init__(options)
        self._envelope = Envelope(options["aes_key"], options["corp_id"])

    @classmethod
    def name(cls) -> str:
        """Return the name in the route."""
        return "wecom"

    async def receive(self, request: Request) -> HTTPResponse:
        if request.method == "GET":
            self.check(request, "msg_signature", echo := request.args.get("echostr", ""))
            return response.text(self._envelope.open(echo).decode())
        if message := self.incoming(self.unseal(request, self._envelope)):
            self.spawn(self.answer(message))
        return response.text("")

    async def send(self, user: str, text: str) -> None:
        agent = int(self.options["agent_id"])
        body = {"touser": user, "agentid": agent, "msgtype": "text", "text": {"content": text}}
        await self.api("POST", "message/send", body)

    async def new_token(self) -> tuple[str, int]:
        query = {"corpid": self.options["corp_id"], "corpsecret": self.options["secret"]}
        answer = await self.call("GET", "/cgi-bin/gettoken", params=query)
        return answer["access_token"], answer["expires_in"]
