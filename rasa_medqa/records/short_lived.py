"""Short-lived values that workers share, each belonging to one sender: photos, menus, receipts."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from rasa_medqa.breaker import shared_breaker
from rasa_medqa.errors import UnavailableError
from rasa_medqa.files.database import Database
from rasa_medqa.files.private import make_private_folder

FORMAT = 1
REDIS_TIMEOUT_SECONDS = 1
_KEYS_A_SCAN = 1000
_SENDER_DIGITS = 32
_SCHEMA = """
CREATE TABLE shelf (
    sender TEXT NOT NULL, name TEXT NOT NULL, expires REAL NOT NULL, value BLOB NOT NULL,
    PRIMARY KEY (sender, name)
);
CREATE INDEX shelf_by_expiry ON shelf (expires);
"""


class ShortLivedValues(Protocol):
    """One sender's names never reach another's values."""

    def put(self, sender: str, name: str, value: bytes, seconds: int, *, new: bool = False) -> bool:
        """Store a value. With `new`, do so only if the name is free, and tell whether it was."""

    def get(self, sender: str, name: str) -> bytes | None:
        """Return a value that has not expired."""

    def forget(self, sender: str) -> int:
        """Remove a sender's values, and return how many there were."""

    def sweep(self) -> None:
        """Remove what has expired. It fails if the store cannot be reached."""


class LocalValues:
    """A `ShortLivedValues` for the processes of one host."""

    def __init__(self, state: Path) -> None:
        make_private_folder(state)
        self._database = Database(state / "shelf.sqlite", _SCHEMA)

    def put(self, sender: str, name: str, value: bytes, seconds: int, *, new: bool = False) -> bool:
        self.sweep()
        with self._database.connect() as connection:
            statement = f"INSERT OR {'IGNORE' if new else 'REPLACE'} INTO shelf VALUES (?, ?, ?, ?)"
            row = sender, name, time.time() + seconds, value
            return bool(connection.execute(statement, row).rowcount)

    def get(self, sender: str, name: str) -> bytes | None:
        with self._database.connect() as connection:
            row = connection.execute(
                "SELECT value FROM shelf WHERE sender = ? AND name = ? AND expires > ?",
                (sender, name, time.time()),
            ).fetchone()
        return row[0] if row else None

    def forget(self, sender: str) -> int:
        return self._delete("sender = ?", sender)

    def sweep(self) -> None:
        self._delete("expires <= ?", time.time())

    def _delete(self, condition: str, value: object) -> int:
        with self._database.connect() as connection:
            return connection.execute(f"DELETE FROM shelf WHERE {condition}", (value,)).rowcount


@contextmanager
def calling_redis(url: str) -> Iterator[None]:
    """Explain a failure of Redis, and fail at once while it is being left alone."""
    from redis import RedisError

    with shared_breaker(url).calling():
        try:
            yield
        except (RedisError, OSError) as error:
            raise UnavailableError(f"Redis failed ({type(error).__name__}).") from None


class RedisValues:
    """A `ShortLivedValues` for several hosts."""

    def __init__(self, url: str) -> None:
        import redis

        self._redis = redis.Redis.from_url(
            url,
            socket_timeout=REDIS_TIMEOUT_SECONDS,
            socket_connect_timeout=REDIS_TIMEOUT_SECONDS,
        )
        self._url = url

    @contextmanager
    def _calling_for(self, sender: str) -> Iterator[str]:
        """Guard a call of Redis, and yield the prefix of a sender's keys."""
        with calling_redis(self._url):
            digest = hashlib.sha256(sender.encode()).hexdigest()
            yield f"medqa:{FORMAT}:{digest[:_SENDER_DIGITS]}:"

    def put(self, sender: str, name: str, value: bytes, seconds: int, *, new: bool = False) -> bool:
        with self._calling_for(sender) as prefix:
            return bool(self._redis.set(prefix + name, value, ex=seconds, nx=new))

    def get(self, sender: str, name: str) -> bytes | None:
        with self._calling_for(sender) as prefix:
            value: bytes | None = self._redis.get(prefix + name)
            return value

    def forget(self, sender: str) -> int:
        with self._calling_for(sender) as prefix:
            keys = self._redis.scan_iter(f"{prefix}*", count=_KEYS_A_SCAN)
            return sum(self._redis.delete(key) for key in keys)

    def sweep(self) -> None:
        # Redis expires its keys by itself.
        with calling_redis(self._url):
            self._redis.ping()
