"""The signature, cipher, XML and API that WeChat and WeCom share."""

from __future__ import annotations

import base64
import hashlib
import os
import re
from typing import Any, ClassVar
from xml.etree.ElementTree import Element, SubElement, tostring

from cryptography.hazmat.primitives import padding
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from defusedxml.ElementTree import fromstring
from rasa.shared.exceptions import InvalidConfigException
from sanic.exceptions import Forbidden
from sanic.request import Request

from rasa_medqa.text.pagination import paginate

from .app_messages import Incoming, Outgoing
from .app_signatures import check_fresh, check_secret
from .apps import AppChannel

# Tencent's format: padding to 32 bytes, and before the message 16 random bytes and its length.
_PADDING = padding.PKCS7(32 * 8)
_RANDOM_BYTES = 16
_LENGTH_BYTES = 4
_HEADER_BYTES = _RANDOM_BYTES + _LENGTH_BYTES
# The initialisation vector is the start of the key.
_IV_BYTES = 16
# In bytes, for the line that says how to get the next page.
_ROOM_FOR_HINT = 100
# The platform's own text in place of a sticker or the like.
_PLACEHOLDER = re.compile(r"[【\[](?:收到不支持的消息类型，暂无法显示|Unsupported Message)[】\]]")


def signature(*parts: str) -> str:
    """Return the SHA-1 of the parts in sorted order."""
    return hashlib.sha1("".join(sorted(parts)).encode("utf-8", "replace")).hexdigest()


def read_xml(content: bytes) -> dict[str, str]:
    """Return a message's fields. A document type, and so any entity, is refused."""
    return {child.tag: child.text or "" for child in fromstring(content, forbid_dtd=True)}


def write_xml(**fields: str) -> bytes:
    """Return a message with these fields, less the characters that XML forbids."""
    root = Element("xml")
    for name, value in fields.items():
        SubElement(root, name).text = re.sub(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]", " ", value)
    return tostring(root, "unicode").encode("utf-8", "replace")


class Envelope:
    """AES-256-CBC over random bytes, the length, the message, and the receiver's id."""

    def __init__(self, aes_key: str, receiver: str) -> None:
        if not re.fullmatch("[A-Za-z0-9+/]{43}", aes_key):
            raise InvalidConfigException("aes_key should be the 43 characters of EncodingAESKey.")
        key = base64.b64decode(aes_key + "=")
        self._receiver = receiver.encode()
        self._cipher = Cipher(algorithms.AES(key), modes.CBC(key[:_IV_BYTES]))

    def seal(self, message: bytes) -> str:
        """Encrypt a reply."""
        header = os.urandom(_RANDOM_BYTES) + len(message).to_bytes(_LENGTH_BYTES, "big")
        padder = _PADDING.padder()
        padded = padder.update(header + message + self._receiver) + padder.finalize()
        return base64.b64encode(self._cipher.encryptor().update(padded)).decode()

    def open(self, sealed: str) -> bytes:
        """Decrypt a message that was meant for this receiver."""
        unpadder = _PADDING.unpadder()
        padded = self._cipher.decryptor().update(base64.b64decode(sealed))
        plain = unpadder.update(padded) + unpadder.finalize()
        end = _HEADER_BYTES + int.from_bytes(plain[_RANDOM_BYTES:_HEADER_BYTES], "big")
        if plain[end:] != self._receiver:
            raise Forbidden("The message is for another account.")
        return plain[_HEADER_BYTES:end]


class TencentChannel(AppChannel):
    """The base of the WeChat and WeCom channels. It needs the options `token` and `api_base`."""

    EXPIRED: ClassVar[tuple[int, ...]] = (40001, 40014, 42001)
    LONGEST_BYTES: ClassVar[int] = 2040

    def check(self, request: Request, name: str, *signed: str) -> None:
        """Check the signature in the query parameter `name`, and its timestamp."""
        timestamp = request.args.get("timestamp", "")
        nonce = request.args.get("nonce", "")
        check_secret(
            request.args.get(name), signature(self.options["token"], timestamp, nonce, *signed)
        )
        check_fresh(timestamp)

    def plain(self, request: Request) -> dict[str, str]:
        """Return the fields of a message that is not encrypted."""
        self.check(request, "signature")
        return read_xml(request.body)

    def unseal(self, request: Request, envelope: Envelope) -> dict[str, str]:
        """Return the fields of an encrypted message."""
        sealed = read_xml(request.body).get("Encrypt", "")
        self.check(request, "msg_signature", sealed)
        return read_xml(envelope.open(sealed))

    def incoming(self, fields: dict[str, str]) -> Incoming | None:
        """Return a user's message; of the events, a new follower and a menu click get a reply."""
        user = fields["FromUserName"]
        kind = fields["MsgType"]
        # An event has no id.
        key = fields.get("MsgId") or fields["CreateTime"]
        if kind == "event":
            texts = {"subscribe": "/greet", "click": fields.get("EventKey", "")}
            text = texts.get(fields.get("Event", "").lower())
            return None if text is None else Incoming(user, key, text)
        if kind == "image":
            return Incoming(user, key, photo=lambda: self.photo(fields))
        text = fields.get("Content") or fields.get("Recognition", "")
        return Incoming(user, key, "" if _PLACEHOLDER.fullmatch(text) else text)

    async def pages(self, user: str, replies: list[Outgoing]) -> list[str]:
        """Join replies into few messages. Triage comes first, so it is never left for later."""
        ordered = sorted(replies, key=lambda reply: not reply.is_urgent)
        text = "\n\n".join(await self.numbered(user, ordered))
        return paginate(text, self.LONGEST_BYTES - _ROOM_FOR_HINT)

    async def photo(self, fields: dict[str, str]) -> bytes:
        """Fetch a message's image."""
        return bytes(await self.api("GET", "media/get", media_id=fields.get("MediaId", "")))

    async def api(self, method: str, path: str, body: object = None, **query: str) -> Any:
        """Make a call that needs the access token."""
        return await self.with_token(
            lambda token: self.call(
                method, f"/cgi-bin/{path}", body, params={"access_token": token, **query}
            )
        )
