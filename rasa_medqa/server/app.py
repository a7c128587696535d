"""The web application: Rasa's channels, the web chat, and the health routes."""

from __future__ import annotations

from pathlib import Path

from rasa.core.channels import channel
from rasa.core.run import create_http_input_channels
from sanic import Sanic, response
from sanic.request import Request
from sanic.response import HTTPResponse

from rasa_medqa.channels import RestChannel, UploadChannel
from rasa_medqa.project.folder import Project

from .bot import Bot
from .rasa_errors import plain_errors

LARGEST_REQUEST = 30 << 20
_WEB = Path(__file__).with_name("web")
_PAGES = {
    "/": ("index.html", "text/html"),
    "/chat.css": ("chat.css", "text/css"),
    "/chat.js": ("chat.js", "text/javascript"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; base-uri 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def create_app(project: Project, bot: Bot) -> Sanic:
    """Build the application around a running bot."""
    app = Sanic("medqa", configure_logging=False)
    app.config.update(REQUEST_MAX_SIZE=LARGEST_REQUEST, FALLBACK_ERROR_FORMAT="json", MOTD=False)
    app.ctx.agent = bot.agent
    credentials = project.root / "credentials.yml"
    with plain_errors():
        channels = create_http_input_channels(
            None, str(credentials) if credentials.exists() else None
        )
    own = [RestChannel(), UploadChannel()]
    others = [c for c in channels if c.name() not in [ours.name() for ours in own]]
    channel.register(own + others, app, "/webhooks/")

    async def page(request: Request) -> HTTPResponse:
        name, kind = _PAGES[request.path]
        return response.raw(
            (_WEB / name).read_bytes(),
            headers=dict(_HEADERS),
            content_type=f"{kind}; charset=utf-8",
        )

    for route, (name, _) in _PAGES.items():
        app.add_route(page, route, name=name.replace(".", "_"), strict_slashes=True)

    @app.get("/healthz")
    async def alive(_: Request) -> HTTPResponse:
        return response.json({"status": "ok"})

    @app.get("/readyz")
    async def ready(_: Request) -> HTTPResponse:
        if bot.action_server.poll() is None:
            return response.json({"status": "ok"})
        return response.json({"status": "the action server has stopped"}, 503)

    return app
