"""Stand-ins for the chat platforms. wechatpy does the signing and the cipher for Tencent's."""

import base64
import hashlib
import json
import os
import time
import uuid
from collections import defaultdict

import requests
import xmltodict
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from wechatpy.crypto import PrpCrypto, WeChatCrypto
from wechatpy.utils import WeChatSigner

from ..harness import StandIn

SECRET = "s3cret-of-the-bot"
AES_KEY = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFG"


class Platform:
    """Keeps what each user was sent, and can expire its token or fail a few calls."""

    def __init__(self):
        self.inbox, self.keyboards, self.files = defaultdict(list), {}, {}
        self.token, self.failures, self.delay = "first", 0, 0
        self.api = StandIn(self._answer)

    def _answer(self, request):
        if "token" in request.path:
            names = ("access_token", "tenant_access_token")
            return 200, {**dict.fromkeys(names, self.token), "expires_in": 7200, "expire": 7200}
        if self.failures:
            self.failures -= 1
            return 500, b"busy"
        if refusal := self.refusal(request):
            return refusal
        if request.method == "GET":
            time.sleep(self.delay)
            return 200, self.files[request.query.get("media_id") or request.path.rpartition("/")[2]]
        return 200, self.take(request) or {}

    def refusal(self, request):
        if request.query["access_token"] != self.token:
            return 200, {"errcode": 42001}
        return None

    def take(self, request):
        self.deliver(request.json["touser"], request.json["text"]["content"])

    def deliver(self, user, text):
        assert self.fits(text)
        self.inbox[user].append(text)

    def fits(self, text):
        return len(text.encode()) < 2048

    def file(self, content):
        self.files[key := uuid.uuid4().hex] = content
        return key

    def press(self, user, title):
        line = next(
            line
            for line in reversed("\n".join(self.inbox[user]).splitlines())
            if line.endswith(f". {title}")
        )
        return self.message(user, line.partition(".")[0])

    def post(self, **content):
        return requests.post(f"{self.bot}webhooks/{self.name}/webhook", timeout=30, **content)


class WeCom(Platform):
    name, channel = "wecom", "WeComChannel"

    def credentials(self):
        return {"corp_id": "wx1", "agent_id": 7, "secret": SECRET, "token": "t", "aes_key": AES_KEY}

    def message(self, user, text=None, photo=None):
        kind = "text" if text else "image" if photo else "video"
        fields = {"Content": text} if text else {"MediaId": self.file(photo)}
        head = {
            "ToUserName": "us",
            "FromUserName": user,
            "CreateTime": 1,
            "MsgId": uuid.uuid4().int >> 66,
        }
        return {**head, "MsgType": kind, **fields}

    def signed(self, *parts, age=0, token="t"):
        signer, timestamp = WeChatSigner(), str(int(time.time()) - age)
        signer.add_data(token, timestamp, "n", *parts)
        name = "msg_signature" if parts else "signature"
        return {name: signer.signature, "timestamp": timestamp, "nonce": "n"}

    def sealed(self, text, receiver="wx1"):
        return PrpCrypto(base64.b64decode(AES_KEY + "=")).encrypt(text, receiver).decode()

    def send(self, message, *, forged=False, age=0, receiver="wx1"):
        sealed = self.sealed(xmltodict.unparse({"xml": message}), receiver)
        query = self.signed(sealed, age=age, token="other" if forged else "t")
        return self.post(params=query, data=f"<xml><Encrypt>{sealed}</Encrypt></xml>")


class WeComService(WeCom):
    """微信客服: an event only says that there are messages, and they come one to a page."""

    def __init__(self):
        super().__init__()
        self.messages, self.allowed, self.cursors = [], defaultdict(int), []

    def take(self, request):
        body = request.json
        if request.path == "/cgi-bin/message/send":
            return super().take(request)
        assert body["open_kfid"] == "wk1"
        if request.path == "/cgi-bin/kf/sync_msg":
            self.cursors.append(body["cursor"])
            start = int(body["cursor"] or 0)
            page = self.messages[start : start + 1]
            end = start + len(page)
            return {"msg_list": page, "next_cursor": str(end), "has_more": end < len(self.messages)}
        assert request.path == "/cgi-bin/kf/send_msg"
        self.allowed[body["touser"]] -= 1
        return super().take(request) if self.allowed[body["touser"]] >= 0 else {"errcode": 95001}

    def receive(self, user, *, age=0, origin=3, **content):
        self.allowed[user] = 5
        head = {"msgid": uuid.uuid4().hex, "open_kfid": "wk1", "external_userid": user}
        self.messages.append({**head, "send_time": time.time() - age, "origin": origin, **content})

    def notify(self):
        event = {"MsgType": "event", "Event": "kf_msg_or_event", "Token": "k", "OpenKfId": "wk1"}
        return self.send({"ToUserName": "wx1", "CreateTime": 1, **event})

    def write(self, user, text):
        self.receive(user, msgtype="text", text={"content": text})
        return self.notify()


class WeChat(WeCom):
    name, channel = "wechat", "WeChatChannel"

    def credentials(self):
        return {"app_id": "wx1", "secret": SECRET, "token": "t", "aes_key": AES_KEY}

    def send(self, message, **options):
        """Ask up to three times, taking a response only within five seconds."""
        for _ in range(3):
            response = super().send(message, **options)
            if response.elapsed.total_seconds() < 5:
                break
        if response.text.startswith("<xml>") and not message.get("answered"):
            outer = xmltodict.parse(response.text)["xml"]
            signed = outer["MsgSignature"], outer["TimeStamp"], outer["Nonce"]
            reply = xmltodict.parse(
                WeChatCrypto("t", AES_KEY, "wx1").decrypt_message(response.text, *signed)
            )["xml"]
            message["answered"] = True
            self.deliver(reply["ToUserName"], reply["Content"])
        return response


class Feishu(Platform):
    name, channel = "feishu", "FeishuChannel"

    def credentials(self):
        return {"app_id": "cli", "secret": SECRET, "verification_token": "v", "encrypt_key": "k"}

    def refusal(self, request):
        return (
            None
            if request.headers["Authorization"] == f"Bearer {self.token}"
            else (400, {"code": 99991663})
        )

    def take(self, request):
        self.deliver(request.json["receive_id"], json.loads(request.json["content"])["text"])

    def fits(self, text):
        return len(text.encode()) < 150_000

    def message(self, user, text=None, photo=None):
        kind = "text" if text else "image" if photo else "sticker"
        content = json.dumps({"text": text} if text else {"image_key": self.file(photo)})
        message = {
            "message_id": uuid.uuid4().hex,
            "chat_type": "p2p",
            "message_type": kind,
            "content": content,
        }
        event = {"sender": {"sender_id": {"open_id": user}}, "message": message}
        return {"schema": "2.0", "header": {"event_type": "im.message.receive_v1"}, "event": event}

    def sealed(self, event):
        plain, start = json.dumps(event).encode(), os.urandom(16)
        spare = 16 - len(plain) % 16
        cipher = Cipher(algorithms.AES(hashlib.sha256(b"k").digest()), modes.CBC(start))
        sealed = start + cipher.encryptor().update(plain + bytes([spare]) * spare)
        return json.dumps({"encrypt": base64.b64encode(sealed).decode()})

    def send(self, message, *, forged=False, age=0):
        body, timestamp = self.sealed(message), str(int(time.time()) - age)
        signature = hashlib.sha256(
            f"{timestamp}n{'x' if forged else 'k'}{body}".encode()
        ).hexdigest()
        headers = {"X-Lark-Request-Timestamp": timestamp, "X-Lark-Request-Nonce": "n"}
        return self.post(data=body, headers=headers | {"X-Lark-Signature": signature})


class Telegram(Platform):
    name, channel = "telegram", "TelegramChannel"
    closed_until = 0

    def credentials(self):
        return {"access_token": SECRET, "secret_token": "t"}

    def refusal(self, request):
        if (wait := self.closed_until - time.time()) > 0:
            limit = {
                "description": "Too Many Requests",
                "parameters": {"retry_after": int(wait) + 1},
            }
            return 429, {"ok": False, "error_code": 429, **limit}
        return None if f"bot{SECRET}/" in request.path else (401, {"ok": False})

    def take(self, request):
        if request.path.endswith("sendMessage"):
            rows = request.json.get("reply_markup", {}).get("inline_keyboard", [])
            assert all(len(button["callback_data"].encode()) <= 64 for [button] in rows)
            self.keyboards[request.json["chat_id"]] = {
                b["text"]: b["callback_data"] for [b] in rows
            }
            self.deliver(request.json["chat_id"], request.json["text"])
        return {"ok": True, "result": {"file_path": f"photos/{request.json.get('file_id')}"}}

    def fits(self, text):
        return len(text) <= 4096

    def message(self, user, text=None, photo=None):
        content = (
            {"text": text}
            if text
            else {"photo": [{"file_id": self.file(photo)}]}
            if photo
            else {"sticker": {}}
        )
        message = {"chat": {"id": user, "type": "private"}, "date": time.time(), **content}
        return {"update_id": uuid.uuid4().int >> 98, "message": message}

    def press(self, user, title):
        press = {"id": "1", "from": {"id": user}, "data": self.keyboards[user][title]}
        return {"update_id": uuid.uuid4().int >> 98, "callback_query": press}

    def send(self, message, *, forged=False, age=0):
        if age:
            message["message"]["date"] -= age
        return self.post(
            json=message, headers={"X-Telegram-Bot-Api-Secret-Token": "x" if forged else "t"}
        )
