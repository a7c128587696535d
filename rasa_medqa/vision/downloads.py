"""Calls to chat platforms, within limits of time and size.

No error holds an address, which may hold a token.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import Any
from urllib.parse import urlsplit

import aiohttp

from rasa_medqa.errors import UnavailableError

from .images import MOST_BYTES

_TIMEOUT_SECONDS = 15
_CHUNK_BYTES = 64 * 1024


class PlatformError(UnavailableError):
    """A platform refused a call, or could not be reached."""


def is_on(url: str, hosts: Collection[str]) -> bool:
    """Tell whether a web address is on one of these hosts or their subdomains."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    if parts.scheme not in ("http", "https"):
        return False
    # With these signs, parsers disagree on which part is the host.
    if "@" in parts.netloc or "\\" in parts.netloc:
        return False
    return any(f".{parts.hostname}".endswith(f".{host}") for host in hosts)


async def fetch(method: str, url: str, **options: Any) -> tuple[int, bytes]:
    """Return a status and a body, cut one byte past an image's limit. It follows no redirect."""
    timeout = aiohttp.ClientTimeout(_TIMEOUT_SECONDS)
    body = bytearray()
    try:
        async with (
            aiohttp.ClientSession(timeout=timeout, trust_env=True) as session,
            session.request(method, url, allow_redirects=False, **options) as response,
        ):
            while len(body) <= MOST_BYTES and (chunk := await response.content.read(_CHUNK_BYTES)):
                body += chunk
            return response.status, bytes(body[: MOST_BYTES + 1])
    except Exception as error:
        raise PlatformError(f"the platform could not be reached ({type(error).__name__})") from None


async def download(url: str, hosts: Collection[str]) -> bytes:
    """Fetch a file that a message links to."""
    if not is_on(url, hosts):
        raise PlatformError("a photo's link is not on the platform's hosts")
    status, body = await fetch("GET", url)
    if status != 200:
        raise PlatformError(f"a photo's link gave {status}")
    return body
