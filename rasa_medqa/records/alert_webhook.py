"""Posts an alert to the operator's webhook: as JSON, or as a message of a group's robot."""

from __future__ import annotations

import base64
import hmac
import json
import re
import time
import urllib.request
from dataclasses import asdict, dataclass
from datetime import datetime
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit

from rasa_medqa.errors import UnavailableError
from rasa_medqa.redirects import NoRedirects

FORMATS = ("auto", "json", "wecom", "feishu", "dingtalk")
_FORMAT_OF_HOST = {
    "qyapi.weixin.qq.com": "wecom",
    "open.feishu.cn": "feishu",
    "open.larksuite.com": "feishu",
    "oapi.dingtalk.com": "dingtalk",
}
TIMEOUT_SECONDS = 5
# WeCom's limit, and the least of the three robots'.
_LONGEST_MESSAGE_BYTES = 2048
_LONGEST_ANSWER_BYTES = 4096
_HEADINGS = {
    "emergency": "急症 Emergency",
    "crisis": "自伤风险 Risk of self-harm",
    "human_requested": "请求人工 Asks for a person",
}
# The robots read <a>, <at> and <@name> in plain text as links and mentions.
_MARKUP = re.compile("<(?=[/@a-zA-Z])")
_WORD_JOINER = "\u2060"


@dataclass(frozen=True)
class Alert:
    """Says that a user needs the staff. One that is posted again has the same `id`."""

    id: str
    event: str
    sender: str
    channel: str
    text: str
    time: str

    def as_message(self) -> str:
        """Return it for people to read. The patient's words come last, since they may be cut."""
        local_time = datetime.fromisoformat(self.time).astimezone().isoformat(" ")
        lines = [
            f"[medqa] {_HEADINGS.get(self.event, self.event)}",
            f"{self.sender} ({self.channel})",
            f"{local_time} #{self.id}",
            self.text,
        ]
        message = "\n".join(" ".join(line.split()) for line in lines)
        plain = _MARKUP.sub(f"<{_WORD_JOINER}", message)
        return plain.encode("utf-8", "replace")[:_LONGEST_MESSAGE_BYTES].decode(errors="ignore")


def _signature(key: str, message: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()


@dataclass(frozen=True)
class Webhook:
    """Where alerts go. `secret` is the signing key of a Feishu or DingTalk robot."""

    url: str
    format: str = "auto"
    secret: str = ""

    @property
    def _format(self) -> str:
        if self.format != "auto":
            return self.format
        return _FORMAT_OF_HOST.get(urlsplit(self.url).hostname or "", "json")

    def _address(self) -> str:
        if self._format != "dingtalk" or not self.secret:
            return self.url
        milliseconds = int(time.time() * 1000)
        sign = _signature(self.secret, f"{milliseconds}\n{self.secret}")
        separator = "&" if "?" in self.url else "?"
        return self.url + separator + urlencode({"timestamp": milliseconds, "sign": sign})

    def _body(self, alert: Alert) -> dict[str, Any]:
        if self._format == "json":
            return asdict(alert)
        if self._format != "feishu":
            return {"msgtype": "text", "text": {"content": alert.as_message()}}
        body = {"msg_type": "text", "content": {"text": alert.as_message()}}
        if not self.secret:
            return body
        # Feishu signs an empty message, with the time and the secret as the key.
        seconds = str(int(time.time()))
        return {**body, "timestamp": seconds, "sign": _signature(f"{seconds}\n{self.secret}", "")}

    def post(self, alert: Alert) -> None:
        """Deliver an alert, or fail. No error holds the address, which often holds a secret."""
        try:
            body = json.dumps(self._body(alert), ensure_ascii=False).encode("utf-8", "replace")
            headers = {"Content-Type": "application/json; charset=utf-8"}
            request = urllib.request.Request(self._address(), body, headers)
            # urllib would follow a redirect with an empty GET, and that would count as delivered.
            opener = urllib.request.build_opener(NoRedirects)
            with opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                if self._format != "json":
                    _check_robot_answer(response.read(_LONGEST_ANSWER_BYTES))
        except HTTPError as error:
            raise UnavailableError(f"status {error.code}") from None
        except (OSError, ValueError, HTTPException) as error:
            raise UnavailableError(type(getattr(error, "reason", error)).__name__) from None


def _check_robot_answer(content: bytes) -> None:
    """A robot refuses a message with status 200, and a code other than 0."""
    answer = json.loads(content)
    code = answer.get("errcode", answer.get("code")) if isinstance(answer, dict) else None
    if str(code) != "0":
        raise UnavailableError(f"the robot's code {code}")
