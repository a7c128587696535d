"""Signing in to the console and out of it, with a password or with the console's token."""

from __future__ import annotations

import hmac
import threading

from rasa_medqa.errors import MedqaError
from rasa_medqa.project.folder import Project
from rasa_medqa.records.audit import Actor, audit
from rasa_medqa.records.sessions import Sessions
from rasa_medqa.records.staff import LONGEST_PASSWORD, TOKEN_USER, Staff, User, canonical_name

_SECONDS_AN_HOUR = 3600
# Checking a password takes 64 MB, so a burst of tries waits its turn.
_CHECKS_AT_ONCE = 2
_UNKNOWN = "(unknown)"


class NotSignedInError(MedqaError):
    """The caller has no session, or it has ended."""


class Entrance:
    """Hands out the keys of sessions, and knows them again."""

    def __init__(self, project: Project, token: str) -> None:
        self._records = project.records()
        self._sessions = Sessions(self._records, token)
        self._staff = Staff(self._records)
        self._token = token
        self._seconds = project.settings().session_hours * _SECONDS_AN_HOUR
        self._checking = threading.Semaphore(_CHECKS_AT_ONCE)

    def sign_in(self, address: str, name: str = "", password: str = "", token: str = "") -> str:
        """Return the key of a new session."""
        name = TOKEN_USER.name if token else canonical_name(name[:LONGEST_PASSWORD])
        # One character more, so that a password which is too long stays wrong.
        password = password[: LONGEST_PASSWORD + 1]
        with self._sessions.attempt(name, address):
            user = self._verify(name, password, token.strip())
            if not user:
                # An unknown name may be a password that was typed into the wrong box.
                known = {TOKEN_USER.name, *(user.name for user in self._staff.users())}
                actor = Actor(name if name in known else _UNKNOWN, address)
                audit(self._records, actor, "session.refuse")
                if token:
                    raise MedqaError("Wrong token.", zh="令牌不对。")
                raise MedqaError("Wrong name or password.", zh="用户名或密码不对。")
        audit(self._records, Actor(user.name, address), "session.open")
        return self._sessions.open(user, self._seconds)

    def _verify(self, name: str, password: str, token: str) -> User | None:
        if token:
            return TOKEN_USER if hmac.compare_digest(token.encode(), self._token.encode()) else None
        with self._checking:
            return self._staff.verify(name, password)

    def user_of(self, key: str) -> User:
        """Return whose session this is."""
        if not (user := self._sessions.user_of(key)):
            raise NotSignedInError("Please sign in.", zh="请先登录。")
        return user

    def sign_out(self, address: str, key: str) -> None:
        """End a session, if it has not ended by itself."""
        if user := self._sessions.user_of(key):
            audit(self._records, Actor(user.name, address), "session.close")
        self._sessions.close(key)
