"""The console's routes: signing in and out, and the calls, each behind its roles."""

from __future__ import annotations

import asyncio
import inspect
import json
import logging
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import replace

from sanic import Sanic, response
from sanic.request import Request
from sanic.response import HTTPResponse

from rasa_medqa.console import (
    accounts,
    audit_log,
    cases,
    charts,
    conversations,
    entries,
    entry_picker,
    imports,
    inbox,
    jobs,
    lexicon,
    live_queue,
    proposals,
    reviews,
    trial,
)
from rasa_medqa.console.calls import (
    Context,
    Download,
    Upload,
    calls_of,
    checked_arguments,
    roles_of,
)
from rasa_medqa.console.chinese import message_of
from rasa_medqa.console.entrance import Entrance, NotSignedInError
from rasa_medqa.errors import MedqaError, UnavailableError
from rasa_medqa.project.folder import Project
from rasa_medqa.records.database import storable
from rasa_medqa.records.sessions import TooManyAttemptsError
from rasa_medqa.records.staff import TOKEN_USER, User

from .access import client_address, has_token

# Add a page's module here.
CALLS = calls_of(
    accounts,
    audit_log,
    cases,
    charts,
    conversations,
    entries,
    imports,
    jobs,
    reviews,
    entry_picker,
    inbox,
    lexicon,
    live_queue,
    proposals,
    trial,
)
TOKEN_FILE = "console-token"
COOKIE = "medqa_session"
# It holds the page's language. Another site cannot make a browser send a header of our own.
PAGE_HEADER = "X-Console-Language"
logger = logging.getLogger(__name__)


class _ForbiddenError(MedqaError):
    pass


class _NoSuchCallError(MedqaError):
    pass


_STATUSES = {
    NotSignedInError: 401,
    _ForbiddenError: 403,
    _NoSuchCallError: 404,
    TooManyAttemptsError: 429,
    UnavailableError: 503,
}


def _status_of(error: MedqaError) -> int:
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return status
    return 400


def _token(project: Project) -> str:
    """Return the setting `console_token`, or else a random one that is kept in a file."""
    if token := project.settings().console_token:
        return token
    path = project.state / TOKEN_FILE
    if not path.exists():
        path.touch(0o600)
        path.write_text(secrets.token_urlsafe(24))
    return path.read_text().strip()


def _body(request: Request) -> object:
    """Return the JSON. Beside files, it comes in the form's field `arguments`."""
    try:
        body = json.loads(
            request.form.get("arguments", "{}") if request.files else request.body or "{}"
        )
    except (ValueError, RecursionError):
        return None
    if isinstance(body, dict):
        for name, [file, *_] in request.files.items():
            body[name] = Upload(storable(file.name), file.body)
    return body


def _language(request: Request) -> str:
    return "zh" if request.headers.get(PAGE_HEADER) == "zh" else "en"


def _refusal(request: Request, error: MedqaError, status: int) -> HTTPResponse:
    return response.json({"message": message_of(error, _language(request))}, status)


def _set_cookie(reply: HTTPResponse, request: Request, key: str) -> None:
    """Set the session's cookie, or with an empty key remove it."""
    # With no path, a browser sends it below `console/api` alone, wherever a proxy put that.
    attributes = [f"{COOKIE}={key}", "HttpOnly", "SameSite=Strict"]
    if request.headers.get("origin", "").startswith("https://"):
        attributes.append("Secure")
    if not key:
        attributes.append("Max-Age=0")
    reply.headers.add("Set-Cookie", "; ".join(attributes))


def _require_page(request: Request) -> None:
    """Guard against cross-site request forgery."""
    is_foreign = request.headers.get("sec-fetch-site", "same-origin") != "same-origin"
    if is_foreign or PAGE_HEADER not in request.headers:
        raise _ForbiddenError(
            "This request did not come from the console's own page.",
            zh="这个请求不是从控制台页面发出的。",
        )


class _Routes:
    def __init__(self, app: Sanic, project: Project) -> None:
        self._token = _token(project)
        self._entrance = Entrance(project, self._token)
        self._context = Context(project, project.records(), TOKEN_USER, server=app.ctx)

    async def _user(self, request: Request) -> User:
        if has_token(request, self._token):
            return TOKEN_USER
        user = await asyncio.to_thread(self._entrance.user_of, request.cookies.get(COOKIE, ""))
        _require_page(request)
        return user

    async def sign_in(self, request: Request) -> HTTPResponse:
        _require_page(request)
        arguments = checked_arguments(_credentials, _body(request))
        key = await asyncio.to_thread(self._entrance.sign_in, client_address(request), **arguments)
        reply = response.json({})
        _set_cookie(reply, request, key)
        return reply

    async def sign_out(self, request: Request) -> HTTPResponse:
        _require_page(request)
        key = request.cookies.get(COOKIE, "")
        await asyncio.to_thread(self._entrance.sign_out, client_address(request), key)
        reply = response.json({})
        _set_cookie(reply, request, "")
        return reply

    async def call(self, request: Request, module: str, name: str) -> HTTPResponse:
        user = await self._user(request)
        if not (function := CALLS.get(f"{module}/{name}")):
            raise _NoSuchCallError("No such call.", zh="没有这个功能，请刷新页面。")
        if not user.has(*roles_of(function)):
            raise _ForbiddenError("Your role may not do this.", zh="你的角色没有这项权限。")
        arguments = checked_arguments(function, _body(request))
        context = replace(
            self._context, user=user, address=client_address(request), language=_language(request)
        )
        if inspect.iscoroutinefunction(function):
            result = await function(context, **arguments)
        else:
            result = await asyncio.to_thread(function, context, **arguments)
        if isinstance(result, Download):
            return response.raw(result.content, content_type=result.media_type)
        return response.json(result or {})


def _credentials(name: str = "", password: str = "", token: str = "") -> None:
    """Never called. `checked_arguments` checks a sign-in's body against this signature."""


def _handler_for(route: Callable[..., Awaitable[HTTPResponse]]) -> Callable[..., object]:
    """Wrap a route, so that its errors come in the page's language and nothing is cached."""

    async def handler(request: Request, **parts: str) -> HTTPResponse:
        try:
            reply = await route(request, **parts)
        except MedqaError as error:
            reply = _refusal(request, error, _status_of(error))
        except Exception:
            logger.exception("The console's call %s failed.", request.path)
            fault = MedqaError(
                "The server failed. Its log has the cause.", zh="服务器出错了，原因已写入日志。"
            )
            reply = _refusal(request, fault, 500)
        reply.headers["Cache-Control"] = "no-store"
        return reply

    return handler


def add_console(app: Sanic, project: Project) -> None:
    """Add the routes below `/console/api`."""
    routes = _Routes(app, project)
    served: dict[str, Callable[..., Awaitable[HTTPResponse]]] = {
        "sign-in": routes.sign_in,
        "sign-out": routes.sign_out,
        "<module>/<name>": routes.call,
    }
    for path, route in served.items():
        name = f"console_{route.__name__}"
        app.add_route(_handler_for(route), f"/console/api/{path}", methods=["POST"], name=name)
