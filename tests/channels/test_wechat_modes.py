"""WeChat's plain mode and customer-service API, with an echo in the bot's place."""

import asyncio
from types import SimpleNamespace

import xmltodict

from rasa_medqa.channels import WeChatChannel, wechat

from .platforms import WeChat


def converse(platform, fields, seconds=0, **options):
    async def echo(message):
        await asyncio.sleep(seconds)
        await message.output_channel.send_response(message.sender_id, {"text": message.text})

    async def scenario():
        channel = WeChatChannel.from_credentials({"app_id": "wx1", "token": "t", **options})
        channel.blueprint(echo)
        body = xmltodict.unparse({"xml": fields}).encode()
        response = await channel.receive(
            SimpleNamespace(method="POST", args=platform.signed(), body=body)
        )
        await asyncio.gather(*channel.tasks)
        return response.body

    with platform.api:
        return asyncio.run(scenario())


def test_recognised_speech_is_answered_and_stays_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    platform = WeChat()
    voice = platform.message("a") | {"MsgType": "voice", "Recognition": "]]><a href>&"}
    assert xmltodict.parse(converse(platform, voice))["xml"]["Content"] == "]]><\u2060a href>&"


def test_a_slow_answer_goes_through_customer_service(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(wechat, "_PATIENCE_SECONDS", 0.1)
    platform = WeChat()
    options = {"secret": "s", "customer_service": True, "api_base": platform.api.url}
    assert converse(platform, platform.message("a", "你好"), 0.5, **options) == b"success"
    assert platform.inbox["a"] == ["你好"]
    assert "你好".encode() in platform.api.requests[-1].body
