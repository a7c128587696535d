"""Who is signed in, and the brake on guessing passwords. All workers share both."""

from __future__ import annotations

import hashlib
import hmac
import math
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from rasa_medqa.errors import MedqaError

from .database import SESSIONS, SIGN_IN_ATTEMPTS, Records
from .staff import TOKEN_USER, Role, Staff, User

# An open console calls the server more often than this, and `last_seen` need be no finer.
_SEEN_SECONDS = 15
# A user counts as online for this long after their console's last call.
_PRESENT_SECONDS = 120
_KEY_BYTES = 32
# A wrong password counts for this long.
_ATTEMPT_SECONDS = 15 * 60
# Wrong passwords allowed in that time, by what they have in common. One desk's mistakes lock out
# neither the account's owner at another desk, nor a whole hospital behind one address.
_MOST_ATTEMPTS = {
    ("name", "address"): 5,
    ("name",): 25,
    ("address",): 100,
}


class TooManyAttemptsError(MedqaError):
    """Signing in is refused for a while, whatever the password."""


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode("utf-8", "replace")).hexdigest()


class Sessions:
    """Only the digest of a session's key is stored. `token` is the console's."""

    def __init__(self, records: Records, token: str = "") -> None:
        self._records = records
        self._staff = Staff(records)
        self._token = token

    def _token_proof(self, key: str) -> str:
        """Ties a session to the token that opened it, so that a new token ends it."""
        return hmac.new(key.encode(), self._token.encode(), "sha256").hexdigest()

    def open(self, user: User, seconds: float) -> str:
        """Start a session, and return its key."""
        key = secrets.token_urlsafe(_KEY_BYTES)
        now = time.time()
        with self._records.begin() as connection:
            connection.execute(SESSIONS.delete().where(SESSIONS.c.expires < now))
        self._records.add(
            SESSIONS,
            digest=_digest(key),
            name=user.name,
            credential=self._token_proof(key) if user == TOKEN_USER else "",
            expires=now + seconds,
            last_seen=now,
        )
        self._staff.note_sign_in(user)
        return key

    def user_of(self, key: str) -> User | None:
        """Return whose session this is, with the roles that they have now."""
        now = time.time()
        is_this = SESSIONS.c.digest == _digest(key)
        rows = self._records.rows(SESSIONS.select().where(is_this, SESSIONS.c.expires > now))
        if not rows:
            return None
        [session] = rows
        if now - session.last_seen > _SEEN_SECONDS:
            with self._records.begin() as connection:
                connection.execute(SESSIONS.update().where(is_this).values(last_seen=now))
        if session.name == TOKEN_USER.name:
            return TOKEN_USER if session.credential == self._token_proof(key) else None
        return next((user for user in self._active() if user.name == session.name), None)

    def _active(self) -> list[User]:
        return [user for user in self._staff.users() if user.is_active]

    def close(self, key: str) -> None:
        """End a session."""
        with self._records.begin() as connection:
            connection.execute(SESSIONS.delete().filter_by(digest=_digest(key)))

    def present(self, role: Role, seconds: float = _PRESENT_SECONDS) -> list[User]:
        """Return those who may act in a role, and whose console has called lately."""
        now = time.time()
        query = sa.select(SESSIONS.c.name).where(
            SESSIONS.c.expires > now, SESSIONS.c.last_seen > now - seconds
        )
        names = {name for (name,) in self._records.rows(query)}
        users = [*self._active(), TOKEN_USER]
        return [user for user in users if user.name in names and user.has(role)]

    @contextmanager
    def attempt(self, name: str, address: str) -> Iterator[None]:
        """Count a try at a password, unless the block succeeds.

        It is counted before it is checked, so that guesses sent at once get no more tries.
        """
        table = SIGN_IN_ATTEMPTS
        given = {"name": name, "address": address}
        with self._records.begin() as connection:
            connection.execute(table.delete().where(table.c.time < time.time() - _ATTEMPT_SECONDS))
            (number,) = connection.execute(table.insert(), given).inserted_primary_key
        if minutes := self._minutes_to_wait(given):
            with self._records.begin() as connection:
                connection.execute(table.delete().filter_by(id=number))
            raise TooManyAttemptsError(
                f"Too many wrong tries. Try again in {minutes} min.",
                zh=f"错误次数太多，请 {minutes} 分钟后再试。",
            )
        yield
        with self._records.begin() as connection:
            connection.execute(table.delete().filter_by(**given))

    def _minutes_to_wait(self, given: dict[str, str]) -> int:
        table = SIGN_IN_ATTEMPTS
        for columns, most in _MOST_ATTEMPTS.items():
            alike = [table.c[column] == given[column] for column in columns]
            query = sa.select(sa.func.count(), sa.func.min(table.c.time)).where(*alike)
            [(count, oldest)] = self._records.rows(query)
            if count > most:
                seconds_left = oldest + _ATTEMPT_SECONDS - time.time()
                return max(1, math.ceil(seconds_left / 60))
        return 0

    def clear_attempts(self, name: str) -> None:
        """Let an account try again at once, as when it has been given a new password."""
        with self._records.begin() as connection:
            connection.execute(SIGN_IN_ATTEMPTS.delete().filter_by(name=name))
