"""Checks that a request comes from the chat app's platform, and is no replay."""

from __future__ import annotations

import hmac
import re
import time

from sanic.exceptions import Forbidden

# An older signed request may be a replay.
_FRESH_SECONDS = 300


def check_secret(given: object, expected: str) -> None:
    """Refuse a wrong signature or token, comparing in constant time."""
    if not hmac.compare_digest(str(given or "").encode("utf-8", "replace"), expected.encode()):
        raise Forbidden("Wrong signature.")


def check_fresh(timestamp: str) -> None:
    """Refuse a request that was signed more than five minutes from now."""
    is_number = re.fullmatch(r"\d{1,12}", timestamp)
    if not is_number or abs(time.time() - int(timestamp)) > _FRESH_SECONDS:
        raise Forbidden("Stale timestamp.")
