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
_NO_ENTRY = "This route needs `Authorization: Bearer` with the rest_token of endpoints.yml."


def _routes_of(way_in: channel.InputChannel, gate: Gate) -> Blueprint:
    if type(way_in) is SocketIOInput:
        return mended_routes(way_in, gate)
    return way_in.blueprint(gate)


def create_app(project: Project, bot: Bot, health: Health, host: str) -> Sanic:
    """Build the application around a running bot. `host` is where it will listen."""
    app = Sanic("medqa", configure_logging=False)
    settings = project.settings()
    app.config.update(REQUEST_MAX_SIZE=LARGEST_REQUEST, FALLBACK_ERROR_FORMAT="json", MOTD=False)
    app.config.RESPONSE_TIMEOUT = _LONGEST_RESPONSE_SECONDS
    app.ctx.bot = bot
    credentials = project.root / "credentials.yml"
    with plain_errors():
        channels = create_http_input_channels(
            None, str(credentials) if credentials.exists() else None
        )
    web = WebChannel()
    own: list[channel.InputChannel] = [RestChannel(), UploadChannel(), web]
    own_names = {ours.name() for ours in own}
    others = [theirs for theirs in channels if theirs.name() not in own_names]
    app.ctx.input_channels = own + others
    app.ctx.takeover = Takeover(project, bot.agent.domain.responses, app.ctx.input_channels)
    app.ctx.agent = Gate(project, bot.agent, app.ctx.takeover, bot.actions)
    app.ctx.rehearse = partial(play, app.ctx.agent, bot.agent, project.records())
    app.ctx.mining = Mining(project)
    for way_in in app.ctx.input_channels:
        # Rasa's `register` would wrap the gate, and our channels could not tell that it is one.
        prefix = urljoin("/webhooks/", way_in.url_prefix())
        app.blueprint(_routes_of(way_in, app.ctx.agent), url_prefix=prefix)
    socket_paths = [
        f"/{theirs.socketio_path.strip('/')}"
        for theirs in others
        if isinstance(theirs, SocketIOInput)
    ]
    ALERTS_WAITING.set_function(project.outbox().waiting)
    add_web_updates(app, web, app.ctx.takeover)
    add_completions(app, project, bot)
    add_console(app, project)
    add_pictures(app, project)
    add_chat_page(app, project)
    add_pages(app, project.language_code())

    @app.on_request
    async def admit(request: Request) -> HTTPResponse | None:
        ADDRESS.set(client_address(request) if request.path.startswith("/webhooks/web/") else "")
        if may_pass(request, settings, host, socket_paths):
            return None
        return response.json({"message": _NO_ENTRY}, 401)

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

    return app
