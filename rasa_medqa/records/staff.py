"""The accounts of the people who use the console."""

from __future__ import annotations

import re
import time
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Any

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from rasa_medqa.errors import MedqaError

from .database import SESSIONS, USERS, Records

_SHORTEST_PASSWORD = 10
LONGEST_PASSWORD = 200
_LONGEST_FULL_NAME = 60
# Fewer different characters than this make passwords such as 1111111111 and abababab12.
_FEWEST_DISTINCT = 5
_NAME = re.compile(r"\w[\w.@-]{0,59}")
_HASHER = PasswordHasher()


class Role(str, Enum):
    """What a person may do. An administrator may do everything."""

    ADMINISTRATOR = "administrator"
    REVIEWER = "reviewer"
    EDITOR = "editor"
    AGENT = "agent"


@dataclass(frozen=True)
class User:
    """`name` is what they sign in with, and `full_name` what colleagues and patients see."""

    name: str
    full_name: str
    roles: frozenset[Role]
    is_active: bool = True
    last_sign_in: float | None = None

    def has(self, *roles: Role) -> bool:
        """Tell whether they may act in one of these roles."""
        return not self.roles.isdisjoint({Role.ADMINISTRATOR, *roles})

    def to_json(self) -> dict[str, Any]:
        """Return the fields by name."""
        return vars(self) | {"roles": [role.value for role in Role if role in self.roles]}


# Whoever has the console's token. No account can have a name with brackets.
TOKEN_USER = User("(token)", "(token)", frozenset({Role.ADMINISTRATOR}))


def canonical_name(name: str) -> str:
    """Return a name as it is stored, however the keyboard was set when it was typed."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _user(row: Any) -> User:
    roles = frozenset(map(Role, row.roles.split()))
    return User(row.name, row.full_name, roles, row.is_active, row.last_sign_in)


def _stored_roles(roles: Iterable[str]) -> str:
    chosen = set(roles)
    known = [role.value for role in Role]
    if not chosen or not chosen.issubset(known):
        raise MedqaError(
            f"An account needs one or more of these roles: {', '.join(known)}.",
            zh="请至少选择一个角色：管理员、审核员、编辑或客服。",
        )
    return " ".join(role for role in known if role in chosen)


def _stored_full_name(full_name: str) -> str:
    full_name = " ".join(full_name.split())
    if not 0 < len(full_name) <= _LONGEST_FULL_NAME:
        raise MedqaError(
            f"A full name has from 1 to {_LONGEST_FULL_NAME} characters.",
            zh=f"姓名应为 1 到 {_LONGEST_FULL_NAME} 个字。",
        )
    return full_name


def _hashed(password: str, name: str) -> str:
    if not _SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise MedqaError(
            f"A password has from {_SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters.",
            zh=f"密码应为 {_SHORTEST_PASSWORD} 到 {LONGEST_PASSWORD} 个字符。",
        )
    if len(set(password)) < _FEWEST_DISTINCT or password.isdigit() or password.casefold() == name:
        raise MedqaError(
            "That password is easy to guess: it is only digits, a repeat, or the account's name.",
            zh="这个密码太容易猜到：不能是纯数字、重复的字符或用户名。",
        )
    return _HASHER.hash(unicodedata.normalize("NFKC", password))


class Staff:
    """Accounts are disabled and never removed, so that a name in the history stays one person's."""

    def __init__(self, records: Records) -> None:
        self._records = records

    def users(self) -> list[User]:
        """Return every account, by name."""
        return [_user(row) for row in self._records.rows(USERS.select().order_by(USERS.c.name))]

    def _row(self, name: str) -> Any:
        rows = self._records.rows(USERS.select().filter_by(name=canonical_name(name)))
        return rows[0] if rows else None

    def get(self, name: str) -> User:
        """Return an account that exists."""
        if not (row := self._row(name)):
            raise MedqaError(f"There is no account {name}.", zh=f"没有账号 {name}。")
        return _user(row)

    def add(self, name: str, full_name: str, roles: Iterable[str], password: str) -> User:
        """Make an account."""
        name = canonical_name(name)
        if not _NAME.fullmatch(name):
            raise MedqaError(
                "An account's name has up to 60 letters, digits and the signs . _ - @",
                zh="用户名最多 60 个字符，只能包含文字、数字和 . _ - @",
            )
        if self._row(name):
            raise MedqaError(f"The account {name} exists already.", zh=f"账号 {name} 已存在。")
        self._records.add(
            USERS,
            name=name,
            full_name=_stored_full_name(full_name.strip() or name),
            roles=_stored_roles(roles),
            password_hash=_hashed(password, name),
            is_active=True,
        )
        return self.get(name)

    def change(
        self,
        name: str,
        *,
        full_name: str | None = None,
        roles: Iterable[str] | None = None,
        password: str | None = None,
        is_active: bool | None = None,
    ) -> User:
        """Change what is given. A new password, or disabling, ends the account's sessions."""
        name = self.get(name).name
        values: dict[str, object] = {"name": name}
        if full_name is not None:
            values["full_name"] = _stored_full_name(full_name)
        if roles is not None:
            values["roles"] = _stored_roles(roles)
        if password is not None:
            values["password_hash"] = _hashed(password, name)
        if is_active is not None:
            values["is_active"] = is_active
        with self._records.begin() as connection:
            connection.execute(USERS.update().filter_by(name=name).values(values))
            if password is not None or is_active is False:
                connection.execute(SESSIONS.delete().filter_by(name=name))
        return self.get(name)

    def verify(self, name: str, password: str) -> User | None:
        """Return the active account that has this password."""
        row = self._row(name)
        password = unicodedata.normalize("NFKC", password)
        if not row:
            _HASHER.hash(password)  # So that the delay does not tell which names exist.
            return None
        try:
            _HASHER.verify(row.password_hash, password)
        except VerificationError:
            return None
        return _user(row) if row.is_active else None

    def note_sign_in(self, user: User) -> None:
        """Remember when an account was last used."""
        with self._records.begin() as connection:
            update = USERS.update().filter_by(name=user.name)
            connection.execute(update.values(last_sign_in=time.time()))
