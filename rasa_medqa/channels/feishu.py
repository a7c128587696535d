"""A Feishu or Lark application's bot, in private chats."""

from __future__ import annotations

import base64
import hashlib
import json
from functools import partial
from typing import Any, ClassVar
from urllib.parse import quote

from cryptography.hazmat.primitives import padding
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from sanic import response
from sanic.exceptions import Forbidden
from sanic.request import Request
from sanic.response import HTTPResponse

from .app_messages import Incoming
from .app_signatures import check_fresh, check_secret
from .apps import AppChannel

# The first block of an encrypted event is its initialisation vector.
_BLOCK_BYTES = 16


class FeishuChannel(AppChannel):
    """Acknowledges at once, and replies through the API. Only encrypted events are signed."""

    REQUIRED: ClassVar[tuple[str, ...]] = ("app_id", "secret", "verification_token", "encrypt_key")
    OPTIONAL: ClassVar[dict[str, str]] = {"api_base": "https://open.feishu.cn"}
    EXPIRED: ClassVar[tuple[int, ...]] = (99991663, 99991664, 99991671)
    LONGEST_BYTES: ClassVar[int] = 20_000

    @classmethod
    def name(cls) -> str:
        """Return the name in the route."""
        return "feishu"

    def _decrypted(self, body: bytes) -> dict[str, Any]:
        sealed = base64.b64decode(json.loads(body)["encrypt"])
        key = hashlib.sha256(self.options["encrypt_key"].encode()).digest()
        cipher = Cipher(algorithms.AES(key), modes.CBC(sealed[:_BLOCK_BYTES]))
        padded = cipher.decryptor().update(sealed[_BLOCK_BYTES:])
        unpadder = padding.PKCS7(algorithms.AES.block_size).unpadder()
        return dict(json.loads(unpadder.update(padded) + unpadder.finalize()))

    def _challenge(self, body: bytes) -> str:
        """Return the answer to Feishu's check of the URL, which is not signed.

        Every fault gets one answer, which tells nothing of the key.
        """
        try:
            event = self._decrypted(body)
            check_secret(event["token"], self.options["verification_token"])
            return str(event["challenge"])
        except (ValueError, LookupError, TypeError):
            raise Forbidden("Wrong signature.") from None

    async def receive(self, request: Request) -> HTTPResponse:
        signature = request.headers.get("x-lark-signature")
        if not signature:
            return response.json({"challenge": self._challenge(request.body)})
        timestamp = request.headers.get("x-lark-request-timestamp", "")
        nonce = request.headers.get("x-lark-request-nonce", "")
        signed = f"{timestamp}{nonce}{self.options['encrypt_key']}".encode() + request.body
        check_secret(signature, hashlib.sha256(signed).hexdigest())
        check_fresh(timestamp)
        event = self._decrypted(request.body)
        if "challenge" in event:
            return response.json({"challenge": self._challenge(request.body)})
        is_message = event.get("header", {}).get("event_type") == "im.message.receive_v1"
        if is_message and event["event"]["message"]["chat_type"] == "p2p":
            self.spawn(self.answer(self._incoming(event["event"])))
        return response.json({})

    def _incoming(self, event: dict[str, Any]) -> Incoming:
        message = event["message"]
        content = json.loads(message["content"])
        kind = message["message_type"]
        parts = [content] if kind in ("text", "image") else []
        if kind == "post":
            parts = [{"text": content.get("title")}]
            for line in content["content"]:
                parts += line
        key = next((part["image_key"] for part in parts if "image_key" in part), None)
        return Incoming(
            event["sender"]["sender_id"]["open_id"],
            message["message_id"],
            " ".join(part["text"] for part in parts if part.get("text")),
            partial(self._photo, message["message_id"], key) if key else None,
        )

    async def _api(self, method: str, path: str, body: object = None, **query: str) -> Any:
        return await self.with_token(
            lambda token: self.call(
                method,
                f"/open-apis/im/v1/{path}",
                body,
                params=query,
                headers={"Authorization": f"Bearer {token}"},
            )
        )

    async def _photo(self, message_id: str, key: str) -> bytes:
        path = f"messages/{quote(message_id, '')}/resources/{quote(key, '')}"
        return bytes(await self._api("GET", path, type="image"))

    async def send(self, user: str, text: str) -> None:
        content = json.dumps({"text": text}, ensure_ascii=False)
        body = {"receive_id": user, "msg_type": "text", "content": content}
        await self._api("POST", "messages", body, receive_id_type="open_id")

    async def new_token(self) -> tuple[str, int]:
        body = {"app_id": self.options["app_id"], "app_secret": self.options["secret"]}
        answer = await self.call("POST", "/open-apis/auth/v3/tenant_access_token/internal", body)
        return answer["tenant_access_token"], answer["expire"]
