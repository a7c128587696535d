"""Fetches the operator's list of links, obeying robots.txt, one request a second to each site."""

from __future__ import annotations

import http.client
import time
import urllib.error
import urllib.request
from collections.abc import Iterable, Iterator
from email.message import Message
from urllib.parse import quote, urljoin, urlsplit

from bs4 import BeautifulSoup
from protego import Protego

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.tables import Row
from rasa_medqa.redirects import NoRedirects

from .faq_markup import marked_rows

AGENT = "rasa-medqa"
# Between two requests to one site, unless its robots.txt asks for more.
_PAUSE_SECONDS = 1.0
_TIMEOUT_SECONDS = 20
_MOST_BYTES = 5 << 20
# RFC 9309 asks for five.
_MOST_REDIRECTS = 5


def _site(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise MedqaError("not an http or https link")
    return f"{parts.scheme}://{parts.netloc}"


class Crawler:
    """Follows no link but a redirect."""

    def __init__(self) -> None:
        self._rules: dict[str, Protego] = {}
        self._last_visit: dict[str, float] = {}
        # Each hop must pass its own site's robots.txt, so the crawler follows redirects itself.
        self._opener = urllib.request.build_opener(NoRedirects)

    def rows(self, links: Iterable[str]) -> Iterator[Row]:
        """Yield each page's questions, or one faulty row that says why there are none."""
        for link in links:
            try:
                status, headers, body = self._get(link, obey=True)
                if status != 200:
                    raise MedqaError(f"the site answered {status}")
                page = BeautifulSoup(
                    body, "html.parser", from_encoding=headers.get_content_charset()
                )
                if not (rows := marked_rows(page, link, link)):
                    raise MedqaError("it has no FAQPage or QAPage markup; save it, and import that")
                yield from rows
            except (MedqaError, OSError, ValueError, http.client.HTTPException) as error:
                yield Row(link, {}, str(getattr(error, "reason", error)))

    def _robots(self, site: str) -> Protego:
        if site not in self._rules:
            status, _, body = self._get(f"{site}/robots.txt", obey=False)
            # RFC 9309: a missing file allows everything, and a failing server nothing.
            fallback = "" if 400 <= status < 500 and status != 429 else "User-agent: *\nDisallow: /"
            self._rules[site] = Protego.parse(
                body.decode("utf-8-sig", "replace") if status == 200 else fallback
            )
        return self._rules[site]

    def _get(self, url: str, *, obey: bool) -> tuple[int, Message, bytes]:
        for _ in range(1 + _MOST_REDIRECTS):
            site = _site(url)
            pause = _PAUSE_SECONDS
            if obey:
                if not self._robots(site).can_fetch(url, AGENT):
                    raise MedqaError("the site's robots.txt forbids it")
                pause = max(pause, self._robots(site).crawl_delay(AGENT) or 0)
            time.sleep(max(0, self._last_visit.get(site, -pause) + pause - time.monotonic()))
            self._last_visit[site] = time.monotonic()
            request = urllib.request.Request(
                quote(url, safe="%/:=&?~#+!$,;'@()*[]"), headers={"User-Agent": AGENT}
            )
            try:
                with self._opener.open(request, timeout=_TIMEOUT_SECONDS) as response:
                    body = response.read(_MOST_BYTES + 1)
            except urllib.error.HTTPError as error:
                if error.code not in (301, 302, 303, 307, 308):
                    return error.code, error.headers, b""
                url = urljoin(url, error.headers.get("Location", ""))
                continue
            if len(body) > _MOST_BYTES:
                raise MedqaError(f"the page is larger than {_MOST_BYTES >> 20} MB")
            return 200, response.headers, body
        raise MedqaError("too many redirects")
