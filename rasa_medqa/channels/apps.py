"""The base class of the chat apps' channels: receipts, numbered buttons and access tokens."""

from __future__ import annotations

import asyncio
import json
import logging
import re
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from rasa.core.channels.channel import InputChannel, UserMessage
from rasa.shared.exceptions import InvalidConfigException
from sanic import Blueprint
from sanic.exceptions import InvalidUsage, PayloadTooLarge
from sanic.request import Request
from sanic.response import HTTPResponse

from rasa_medqa.project.folder import Project
from rasa_medqa.text.markdown import plain_text
from rasa_medqa.text.pagination import paginate
from rasa_medqa.vision.downloads import PlatformError, fetch

from .app_messages import Incoming, Outgoing, ReplyCollector
from .app_retries import ExpiredTokenError, with_retries
from .app_values import AppValues, set_urgency
from .menus import typed_number
from .photos import IMAGE, Handler, storing_photos
from .rest import readable
from .screening import ScreeningHandler

HOUR = 3600
DAY = 24 * HOUR
# An event holds a message's text, and never its photo.
_LARGEST_EVENT_BYTES = 256 * 1024
# A token is renewed this long before it runs out, so that none does so during a call.
_TOKEN_MARGIN_SECONDS = 300
# These apps read <a> and <at> in plain text as markup, unless a word joiner follows the bracket.
_MARKUP = re.compile("<(?=/?[a-zA-Z])")
_WORD_JOINER = "\u2060"
# Values that belong to no user, such as the access token, are stored under this name.
NO_USER = ""
logger = logging.getLogger(__name__)


class AppChannel(InputChannel):
    """Subclasses check and read the platform's requests, and send its messages."""

    REQUIRED: ClassVar[tuple[str, ...]]
    OPTIONAL: ClassVar[dict[str, str]]
    # The codes with which the platform says that an access token has run out.
    EXPIRED: ClassVar[tuple[int, ...]] = ()
    LONGEST_BYTES: ClassVar[int]

    @classmethod
    def from_credentials(cls, credentials: dict[str, Any] | None) -> AppChannel:
        """Make the channel from its block of credentials.yml."""
        given = {name: str(value) for name, value in (credentials or {}).items() if value}
        missing = set(cls.REQUIRED) - set(given)
        unknown = set(given) - {*cls.REQUIRED, *cls.OPTIONAL}
        if missing or unknown:
            raise InvalidConfigException(
                f"{cls.__name__} needs {', '.join(cls.REQUIRED)}, and also takes only "
                f"{', '.join(cls.OPTIONAL)}."
            )
        return cls(cls.OPTIONAL | given)

    def __init__(self, options: dict[str, str]) -> None:
        project = Project()
        self.options = options
        self._values = AppValues(project.short_lived_values())
        self._plain_text = partial(
            plain_text,
            site=project.settings().public_url,
            unnamed=project.language().documents.picture,
        )
        self.tasks: set[asyncio.Task[Any]] = set()

    def blueprint(self, on_new_message: Handler) -> Blueprint:
        """Return the route `/webhook`."""
        routes = Blueprint(f"medqa_{self.name()}")
        self._handle = storing_photos(on_new_message)

        @routes.route("/webhook", methods=["GET", "POST"])
        async def webhook(request: Request) -> HTTPResponse:
            if len(request.body) > _LARGEST_EVENT_BYTES:
                raise PayloadTooLarge("Too large for an event.")
            try:
                return await self.receive(request)
            except (
                ValueError,
                LookupError,
                TypeError,
                AttributeError,
                SyntaxError,
                RecursionError,
            ):
                raise InvalidUsage("Not an event of this platform.") from None

        return routes

    async def receive(self, request: Request) -> HTTPResponse:
        """Answer the platform's request."""
        raise NotImplementedError

    async def send(self, user: str, text: str) -> None:
        """Send one message that fits the platform's limit."""
        raise NotImplementedError

    async def new_token(self) -> tuple[str, int]:
        """Return a new access token and its lifetime in seconds."""
        raise NotImplementedError

    async def keep(
        self, user: str, name: str, value: object, seconds: int, *, new: bool = False
    ) -> bool:
        """Store a short-lived value. With `new`, only if the name is free: tell if it was."""
        content = json.dumps(value).encode()
        return await self._values.put(self._sender(user), name, content, seconds, new=new)

    async def kept(self, user: str, name: str) -> Any:
        """Return a short-lived value, or None."""
        content = await self._values.get(self._sender(user), name)
        return json.loads(content) if content else None

    def _sender(self, user: str) -> str:
        return f"{self.name()}:{user}"

    async def is_new(self, message: Incoming) -> bool:
        """Mark a message as seen, and tell whether no worker had seen it before.

        If it is an emergency, the calling task hardly waits for the store from here on.
        """
        if isinstance(self._handle, ScreeningHandler):
            set_urgency(is_urgent=await self._handle.is_alarm(message.text))
        return await self.keep(message.user, f"seen:{message.id}", 1, DAY, new=True)

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Go on working after the platform has its response."""

        def finished(task: asyncio.Task[Any]) -> None:
            self.tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                cause = error if isinstance(error, PlatformError) else type(error).__name__
                logger.error("%s: %s", self.name(), cause)

        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(finished)
        return task

    async def converse(self, message: Incoming) -> list[Outgoing]:
        """Return the bot's replies to a message; a bare number presses that button."""
        text = readable(message.text)
        if number := typed_number(text):
            menu = await self.kept(message.user, "menu") or {}
            text = menu.get(number, text)
        # The photo is fetched as it is stored, which an emergency does not wait for.
        metadata = {IMAGE: message.photo} if message.photo else {}
        output = ReplyCollector(self.name())
        sender = self._sender(message.user)
        turn = UserMessage(text, output, sender, input_channel=self.name(), metadata=metadata)
        await self._handle(turn)
        output.send_later = lambda reply: self.deliver_later(message.user, self._plain(reply))
        return [self._plain(reply) for reply in output.replies]

    def _plain(self, reply: Outgoing) -> Outgoing:
        return replace(reply, text=self._plain_text(reply.text))

    async def numbered(self, user: str, replies: list[Outgoing]) -> list[str]:
        """Return the replies with their buttons as one numbered list, and remember it."""
        menu: dict[str, str] = {}
        texts = []
        for reply in replies:
            lines = [reply.text]
            for button in reply.buttons:
                number = str(len(menu) + 1)
                menu[number] = button.get("payload") or button["title"]
                lines.append(f"{number}. {button['title']}")
            texts.append(_MARKUP.sub(f"<{_WORD_JOINER}", "\n".join(lines)))
        await self.keep(user, "menu", menu, HOUR)
        return texts

    async def answer(self, message: Incoming) -> None:
        """Answer a message once, through the platform's API."""
        if await self.is_new(message):
            await self.deliver(message.user, await self.converse(message))

    async def deliver(self, user: str, replies: list[Outgoing]) -> bool:
        """Send replies through the platform's API, and tell whether it took them all."""
        sent = []
        for text in await self.numbered(user, replies):
            for page in paginate(text, self.LONGEST_BYTES):
                sent.append(await self.try_sending(partial(self.send, user, page)))
        return all(sent)

    @property
    def can_push(self) -> bool:
        """Whether the platform takes a message that answers none."""
        return True

    async def push(self, user: str, text: str) -> bool:
        """Send what staff have written, and tell whether the platform took it."""
        return await self.deliver(user, [Outgoing(text, [], is_urgent=False)])

    async def deliver_later(self, user: str, reply: Outgoing) -> None:
        """Send a reply that no message is waiting for, such as a reminder."""
        await self.deliver(user, [reply])

    async def try_sending(self, send: Callable[[], Awaitable[object]]) -> bool:
        """Tell whether a send worked. One that fails must not hold back a warning after it."""
        try:
            await with_retries(self.name(), send)
        except PlatformError:
            return False
        return True

    async def call(self, method: str, path: str, body: object = None, **options: Any) -> Any:
        """Call the platform's API, and return its JSON or a file's bytes."""
        data = None
        if body is not None:
            # WeChat shows \u escapes to the user as they are.
            data = json.dumps(body, ensure_ascii=False).encode("utf-8", "replace")
        headers = {"Content-Type": "application/json; charset=utf-8", **options.pop("headers", {})}
        url = self.options["api_base"].rstrip("/") + path
        status, content = await fetch(method, url, data=data, headers=headers, **options)
        try:
            answer = json.loads(content) if content[:1] == b"{" else content
        except ValueError:
            answer = content
        self.check_answer(status, answer if isinstance(answer, dict) else {})
        return answer

    def check_answer(self, status: int, answer: dict[str, Any]) -> None:
        """Raise the error that the platform's answer holds, if any."""
        code = answer.get("errcode") or answer.get("code")
        if code in self.EXPIRED:
            raise ExpiredTokenError(f"the platform refused its access token ({code})")
        if code or status != 200:
            raise PlatformError(
                f"the platform refused a call (status {status}, code {code or 'none'})"
            )

    async def with_token(self, call: Callable[[str], Awaitable[Any]]) -> Any:
        """Make a call with the token that the workers share, renewing it if it has run out."""
        if token := await self.kept(NO_USER, "token"):
            try:
                return await call(token)
            except ExpiredTokenError:
                pass
        token, seconds = await self.new_token()
        await self.keep(NO_USER, "token", token, max(1, seconds - _TOKEN_MARGIN_SECONDS))
        return await call(token)
