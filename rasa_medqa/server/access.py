"""Who may use the routes that have no check of their own."""

from __future__ import annotations

import hmac
import ipaddress
from collections.abc import Sequence
from urllib.parse import urlsplit

from sanic.request import Request

from rasa_medqa.project.settings import Settings

# The chat apps check their platform's signature. These have none.
_UNSIGNED_CHANNELS = (
    "/webhooks/rest",
    "/webhooks/upload",
    "/webhooks/callback",
    "/socket.io",
    "/v1/",
)
# The starts of the names of headers that proxies, tunnels and CDNs add.
_PROXY_HEADERS = (
    *("forwarded", "via", "cdn-loop", "true-client-ip", "cf-"),
    *("x-forwarded-", "x-real-", "x-client-ip", "x-original-", "x-envoy-"),
)


def is_loopback(host: str | None) -> bool:
    """Tell whether a name or an address stands for this machine alone."""
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def has_token(request: Request, token: str) -> bool:
    """Tell whether a request bears the token. Nothing matches an empty one."""
    given = request.headers.get("authorization", "").removeprefix("Bearer ")
    return bool(token) and hmac.compare_digest(given.encode("utf-8", "replace"), token.encode())


def client_address(request: Request) -> str:
    """Return the visitor's address: the last that a proxy on a private address has added."""
    forwarded = str(request.headers.get("x-forwarded-for", "")).rpartition(",")[2].strip()
    if forwarded and ipaddress.ip_address(request.ip).is_private:
        return forwarded
    return str(request.ip)


def _is_on_loopback(url: str) -> bool:
    try:
        return is_loopback(urlsplit(url).hostname)
    except ValueError:
        return False


def _is_from_this_machine(request: Request) -> bool:
    """Look for any sign of a proxy, or of another site's page in a browser here."""
    headers = request.headers
    if any(name.lower().startswith(_PROXY_HEADERS) for name in headers):
        return False
    # A bare `proxy_pass` of nginx adds no header and names us as the host, but speaks HTTP/1.0.
    if request.version == "1.0":
        return False
    if "origin" in headers and not _is_on_loopback(headers["origin"]):
        return False
    return _is_on_loopback(f"//{headers.get('host', '')}")


def may_pass(
    request: Request, settings: Settings, host: str, socket_paths: Sequence[str] = ()
) -> bool:
    """Tell whether a request may use its route. `socket_paths` are Socket.IO's.

    The unsigned channels and /metrics need the token. Without one, only programs on this machine
    pass, unless `open_rest` opens the channels.
    """
    # The router also takes other spellings of a path, such as //metrics.
    path = f"/{request.route.path}" if request.route else request.path
    is_channel = path.startswith((*_UNSIGNED_CHANNELS, *socket_paths))
    if not is_channel and path != "/metrics":
        return True
    if settings.rest_token:
        return has_token(request, settings.rest_token)
    if is_channel and settings.open_rest:
        return True
    return is_loopback(host) and _is_from_this_machine(request)


def access_warning(settings: Settings, host: str) -> str:
    """Return what an operator who has set no token should know."""
    if settings.rest_token:
        return ""
    if settings.open_rest:
        return "With open_rest and no rest_token, anyone who reaches the REST webhook may use it."
    if not is_loopback(host):
        return f"The REST webhook is closed on {host} until you set rest_token or open_rest."
    return (
        "There is no rest_token, so any program on this machine may use the REST webhook. "
        "Set one in endpoints.yml before you put a proxy in front."
    )
