"""The web application: Rasa's channels, the web chat, the console, and the health routes."""

from __future__ import annotations

from functools import partial
from urllib.parse import urljoin

import prometheus_client
from rasa.core.channels import channel
from rasa.core.channels.socketio import SocketIOInput
from rasa.core.run import create_http_input_channels
from sanic import Blueprint, Sanic, response
from sanic.request import Request
from sanic.response import HTTPResponse

from rasa_medqa.channels import RestChannel, UploadChannel, WebChannel
from rasa_medqa.channels.sockets import mended_routes
from rasa_medqa.project.folder import Project
from rasa_medqa.project.settings import Settings

from .access import client_address, may_pass
from .bot import Bot
from .chat_page import add_chat_page
from .completions import add_completions
from .console import add_console
from .gate import Gate
from .health import Health
from .metrics import ALERTS_WAITING
from .mining import Mining
from .pictures import add_pictures
from .rasa_errors import plain_errors
from .rates import ADDRESS
from .rehearsal import play
from .static_files import add_pages
from .takeover import Takeover
from .web_updates import add_web_updates

# A photo of 20 MB, as base64.
LARGEST_REQUEST = 30 * 1024 * 1024
# Reading the scanned pages of an upload takes minutes.
_LONGEST_RESPONSE_SECONDS = 900
_NEEDS_TOKEN = "This route needs `Authorization: Bearer` with the rest_token of endpoints.yml."


def _routes_of(input_channel: channel.InputChannel, gate: Gate) -> Blueprint:
    if type(input_channel) is SocketIOInput:
        return mended_routes(input_channel, gate)
    return input_channel.blueprint(gate)


def _input_channels(project: Project, web: WebChannel) -> list[channel.InputChannel]:
    """Return our own channels, and those of credentials.yml that have other names."""
    credentials = project.root / "credentials.yml"
    with plain_errors():
        configured = create_http_input_channels(
            None, str(credentials) if credentials.exists() else None
        )
    own: list[channel.InputChannel] = [RestChannel(), UploadChannel(), web]
    own_names = {ours.name() for ours in own}
    return own + [theirs for theirs in configured if theirs.name() not in own_names]


def _add_access_check(app: Sanic, settings: Settings, host: str) -> None:
    socket_paths = [
        f"/{input_channel.socketio_path.strip('/')}"
        for input_channel in app.ctx.input_channels
        if isinstance(input_channel, SocketIOInput)
    ]

    @app.on_request
    async def admit(request: Request) -> HTTPResponse | None:
        ADDRESS.set(client_address(request) if request.path.startswith("/webhooks/web/") else "")
        if may_pass(request, settings, host, socket_paths):
            return None
        return response.json({"message": _NEEDS_TOKEN}, 401)


def _add_monitoring(app: Sanic, bot: Bot, health: Health) -> None:
    @app.get("/healthz")
    async def alive(_: Request) -> HTTPResponse:
        return response.json({"status": "ok"})

    @app.get("/readyz")
    async def ready(_: Request) -> HTTPResponse:
        if failing := await health.failing(bot.actions):
            return response.json({"status": "unavailable", "failing": failing}, 503)
        return response.json({"status": "ok"})

    @app.get("/metrics")
    async def metrics(_: Request) -> HTTPResponse:
        return response.raw(
            prometheus_client.generate_latest(), content_type=prometheus_client.CONTENT_TYPE_LATEST
        )


def create_app(project: Project, bot: Bot, health: Health, host: str) -> Sanic:
    """Build the application around a running bot. `host` is where it will listen."""
    app = Sanic("medqa", configure_logging=False)
    settings = project.settings()
    app.config.update(REQUEST_MAX_SIZE=LARGEST_REQUEST, FALLBACK_ERROR_FORMAT="json", MOTD=False)
    app.config.RESPONSE_TIMEOUT = _LONGEST_RESPONSE_SECONDS
    app.ctx.bot = bot
    web = WebChannel()
    app.ctx.input_channels = _input_channels(project, web)
    app.ctx.takeover = Takeover(project, bot.agent.domain.responses, app.ctx.input_channels)
    app.ctx.agent = Gate(project, bot.agent, app.ctx.takeover, bot.actions)
    app.ctx.rehearse = partial(play, app.ctx.agent, bot.agent, project.records())
    app.ctx.mining = Mining(project)
    for input_channel in app.ctx.input_channels:
        # Rasa's `register` would wrap the gate, and our channels could not tell that it is one.
        prefix = urljoin("/webhooks/", input_channel.url_prefix())
        app.blueprint(_routes_of(input_channel, app.ctx.agent), url_prefix=prefix)
    ALERTS_WAITING.set_function(project.outbox().waiting)
    add_web_updates(app, web, app.ctx.takeover)
    add_completions(app, project, bot)
    add_console(app, project)
    add_pictures(app, project)
    add_chat_page(app, project)
    add_pages(app, project.language_code())
    _add_access_check(app, settings, host)
    _add_monitoring(app, bot, health)
    return app
