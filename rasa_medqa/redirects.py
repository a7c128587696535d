"""Stops urllib from following redirects."""

from __future__ import annotations

import urllib.request


class NoRedirects(urllib.request.HTTPRedirectHandler):
    """Makes an opener raise `HTTPError` at a redirect, so that its caller decides what to do."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None
