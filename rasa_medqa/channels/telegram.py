"""A Telegram bot, in private chats. Unlike Rasa's own, it checks its caller and receives photos."""

from __future__ import annotations

import asyncio
import hashlib
import time
from dataclasses import replace
from functools import partial
from http import HTTPStatus
from typing import Any, ClassVar

from sanic import response
from sanic.request import Request
from sanic.response import HTTPResponse

from rasa_medqa.text.pagination import paginate
from rasa_medqa.vision.downloads import PlatformError
from rasa_medqa.vision.images import MOST_BYTES

from .app_messages import Incoming, Outgoing
from .app_retries import TooFastError
from .app_signatures import check_secret
from .apps import DAY, AppChannel

# Telegram's limits: 4,096 UTF-16 units of text, and 64 bytes behind a button.
_LONGEST_UTF16_BYTES = 2 * 4096
_LONGEST_BUTTON_BYTES = 64
# A longer payload is stored, and its button holds a key. Buttons already sent have this prefix.
_STORED_PAYLOAD = "shelved:"
_STORED_PAYLOAD_SECONDS = 7 * DAY
_KEY_DIGITS = 24
# An album's photos come one by one, and any of them may carry its caption.
_ALBUM_SECONDS = 2
_LONGEST_DESCRIPTION = 200


def _is_answerable(message: dict[str, Any]) -> bool:
    """Tell whether a message is private and recent.

    Message ids are remembered for a day, so an older message could be a replay.
    """
    written = message.get("edit_date") or message["date"]
    return bool(message["chat"]["type"] == "private" and written > time.time() - DAY)


class TelegramChannel(AppChannel):
    """File links hold the bot's token, so only a photo's bytes leave this class."""

    REQUIRED: ClassVar[tuple[str, ...]] = ("access_token", "secret_token")
    OPTIONAL: ClassVar[dict[str, str]] = {"api_base": "https://api.telegram.org"}

    @classmethod
    def name(cls) -> str:
        """Return the name in the route."""
        return "telegram"

    async def receive(self, request: Request) -> HTTPResponse:
        check_secret(
            request.headers.get("x-telegram-bot-api-secret-token"), self.options["secret_token"]
        )
        update = request.json
        key = str(update["update_id"])
        if press := update.get("callback_query"):
            self.spawn(self._method("answerCallbackQuery", callback_query_id=press["id"]))
            self.spawn(self.answer(Incoming(str(press["from"]["id"]), key, press.get("data", ""))))
        elif (message := update.get("message")) and _is_answerable(message):
            self._answer_message(self._incoming(key, message), message.get("media_group_id"))
        elif (edited := update.get("edited_message")) and _is_answerable(edited):
            incoming = self._incoming(key, edited)
            # A shared location is edited too, at every step.
            if incoming.text:
                self.spawn(self.answer(replace(incoming, photo=None)))
        return response.text("")

    def _answer_message(self, message: Incoming, album: str | None) -> None:
        """An album gets one reply: to its caption, or else to its first photo."""
        as_album = replace(message, id=f"album:{album}")
        if album and not message.text:
            self.spawn(self._answer_unless_captioned(as_album))
            return
        self.spawn(self.answer(message))
        if album:
            # This marks the album as seen, so its other photos get no reply.
            self.spawn(self.is_new(as_album))

    async def _answer_unless_captioned(self, album: Incoming) -> None:
        await asyncio.sleep(_ALBUM_SECONDS)
        await self.answer(album)

    def check_answer(self, status: int, answer: dict[str, Any]) -> None:
        if status == HTTPStatus.OK and answer.get("ok", True):
            return
        description = str(answer.get("description", "no description"))[:_LONGEST_DESCRIPTION]
        cause = f"status {answer.get('error_code', status)}, {description}"
        message = f"the platform refused a call ({cause})"
        message = message.replace(self.options["access_token"], "…")
        if seconds := answer.get("parameters", {}).get("retry_after"):
            raise TooFastError(message, int(seconds))
        raise PlatformError(message)

    def _incoming(self, key: str, message: dict[str, Any]) -> Incoming:
        text = message.get("text") or message.get("caption") or ""
        files = message.get("photo") or []
        if message.get("document", {}).get("mime_type", "").startswith("image/"):
            files = [message["document"]]
        if text.split()[:1] == ["/start"]:
            text = "/greet"
        # A photo comes in several sizes, the largest last.
        photo = partial(self._photo, files[-1]) if files else None
        return Incoming(str(message["chat"]["id"]), key, text, photo)

    async def _method(self, name: str, **body: object) -> Any:
        answer = await self.call("POST", f"/bot{self.options['access_token']}/{name}", body)
        return answer["result"]

    async def _photo(self, file: dict[str, Any]) -> bytes:
        if file.get("file_size", 0) > MOST_BYTES:
            return bytes(MOST_BYTES + 1)  # Refused as too large, without fetching it.
        path = (await self._method("getFile", file_id=file["file_id"]))["file_path"]
        return bytes(await self.call("GET", f"/file/bot{self.options['access_token']}/{path}"))

    async def _keyboard_row(self, user: str, button: dict[str, str]) -> list[dict[str, str]]:
        payload = button.get("payload") or button["title"]
        data = payload
        if len(payload.encode()) > _LONGEST_BUTTON_BYTES:
            data = _STORED_PAYLOAD + hashlib.sha256(payload.encode()).hexdigest()[:_KEY_DIGITS]
            await self.keep(user, data, payload, _STORED_PAYLOAD_SECONDS)
        return [{"text": button["title"], "callback_data": data}]

    async def answer(self, message: Incoming) -> None:
        if not await self.is_new(message):
            return
        if message.text.startswith(_STORED_PAYLOAD):
            message = replace(message, text=await self.kept(message.user, message.text) or "")
        await self.deliver(message.user, await self.converse(message))

    async def deliver(self, user: str, replies: list[Outgoing]) -> bool:
        sent = []
        for reply in replies:
            # Telegram takes no buttons without text.
            pages = paginate(reply.text, _LONGEST_UTF16_BYTES, "utf-16-le") or ["…"]
            bodies: list[dict[str, object]] = [{"text": page} for page in pages]
            if reply.buttons:
                rows = [await self._keyboard_row(user, button) for button in reply.buttons]
                bodies[-1]["reply_markup"] = {"inline_keyboard": rows}
            for body in bodies:
                send = partial(self._method, "sendMessage", chat_id=user, **body)
                sent.append(await self.try_sending(send))
        return all(sent)
