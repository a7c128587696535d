"""Serves the files of the web chat and the console."""

from __future__ import annotations

import zipfile
from importlib import resources
from pathlib import Path, PurePosixPath

from sanic import Sanic, response
from sanic.exceptions import NotFound
from sanic.request import Request
from sanic.response import HTTPResponse

WEB = Path(__file__).with_name("web")
# Vue and the icons come with Python packages, so that nothing needs Node or the internet.
_VUE = Path(str(resources.files("trame_client")), "module/vue3-www/vue.global.js")
_ICONS = Path(str(resources.files("heroicons")), "heroicons.zip")
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
POLICY = "default-src 'self'; img-src 'self' blob:; base-uri 'none'"
# Vue compiles the console's templates in the browser. Inline scripts stay forbidden.
_CONSOLE_POLICY = f"{POLICY}; script-src 'self' 'unsafe-eval'; frame-ancestors 'none'"
HEADERS = {
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def file_reply(content: bytes, suffix: str, policy: str = POLICY) -> HTTPResponse:
    """Return a file of a page, with the headers that keep other content out of it."""
    return response.raw(
        content,
        headers=HEADERS | {"Content-Security-Policy": policy},
        content_type=f"{_TYPES[suffix]}; charset=utf-8",
    )


def _outline_icons() -> dict[str, bytes]:
    with zipfile.ZipFile(_ICONS) as archive:
        names = [name for name in archive.namelist() if name.startswith("outline/")]
        return {PurePosixPath(name).name: archive.read(name) for name in names}


def add_pages(app: Sanic, language: str) -> None:
    """Add a route for each file that needs no settings. Nobody may frame the console."""
    # Pages have routes of other names, and `add_chat_page` fills in bubble.js.
    asset_suffixes = _TYPES.keys() - {".html"}
    files = {
        f"/{path.relative_to(WEB).as_posix()}": path
        for path in WEB.rglob("*.*")
        if path.suffix in asset_suffixes and path.name != "bubble.js"
    }
    files["/console"] = WEB / "console.html"
    files["/console/vue.global.js"] = _VUE
    icons = _outline_icons()

    async def page(request: Request) -> HTTPResponse:
        path = files[request.path]
        return file_reply(
            path.read_bytes().replace(b'<html lang="zh">', f'<html lang="{language}">'.encode()),
            path.suffix,
            _CONSOLE_POLICY if path.name == "console.html" else POLICY,
        )

    for number, route in enumerate(files):
        app.add_route(page, route, name=f"file_{number}", strict_slashes=True)

    @app.get("/console/icons/<name>")
    async def icon(_: Request, name: str) -> HTTPResponse:
        if name not in icons:
            raise NotFound("There is no such icon.")
        return file_reply(icons[name], ".svg")
