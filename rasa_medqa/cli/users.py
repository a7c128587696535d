"""`medqa users`: the accounts of the console."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from rasa_medqa.project.folder import Project

from .output import BYTE_ORDER_MARK, Json, emit

if TYPE_CHECKING:
    from rasa_medqa.records.staff import Staff, User

app = typer.Typer(help="The accounts of the console.")
Name = Annotated[str, typer.Argument(help="The name to sign in with.")]
_ROLE = typer.Option("--role", help="administrator, reviewer, editor or agent. Repeat for several.")
_FULL_NAME = typer.Option(help="The name that colleagues and patients see.")


def _staff() -> Staff:
    from rasa_medqa.records.staff import Staff

    return Staff(Project().require().records())


def _new_password() -> str:
    """Ask for a password. As an argument, other users of the machine could read it."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n").lstrip(BYTE_ORDER_MARK)


def _show(user: User, as_json: bool) -> None:
    fields = user.to_json()
    state = "" if user.is_active else "  (disabled)"
    emit(as_json, fields, f"{user.name}  {user.full_name}  {', '.join(fields['roles'])}{state}")


def _done(action: str, user: User, as_json: bool) -> None:
    from rasa_medqa.records.audit import audit, shell_user

    audit(Project().records(), shell_user(), action, user.name, " ".join(user.to_json()["roles"]))
    _show(user, as_json)


@app.command("list")
def list_users(as_json: Json = False) -> None:
    """List the accounts."""
    for user in _staff().users():
        _show(user, as_json)


@app.command()
def add(
    name: Name,
    roles: Annotated[list[str], _ROLE],
    full_name: Annotated[str, _FULL_NAME] = "",
    as_json: Json = False,
) -> None:
    """Make an account. The password is asked for, or read from standard input."""
    _done("user.add", _staff().add(name, full_name, roles, _new_password()), as_json)


@app.command()
def change(
    name: Name,
    roles: Annotated[list[str] | None, _ROLE] = None,
    full_name: Annotated[str | None, _FULL_NAME] = None,
    as_json: Json = False,
) -> None:
    """Replace an account's roles, or its full name."""
    _done("user.change", _staff().change(name, full_name=full_name, roles=roles or None), as_json)


@app.command()
def password(name: Name, as_json: Json = False) -> None:
    """Set a new password, end the account's sessions, and lift a wait after wrong tries."""
    from rasa_medqa.records.sessions import Sessions

    staff = _staff()
    user = staff.change(staff.get(name).name, password=_new_password())
    Sessions(Project().records()).clear_attempts(user.name)
    _done("user.password", user, as_json)


@app.command()
def disable(name: Name, as_json: Json = False) -> None:
    """Shut an account out at once. Its name stays in the history."""
    _done("user.disable", _staff().change(name, is_active=False), as_json)


@app.command()
def enable(name: Name, as_json: Json = False) -> None:
    """Let a disabled account sign in again."""
    _done("user.enable", _staff().change(name, is_active=True), as_json)
