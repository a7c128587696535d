"""How a function becomes a call of the console, and what it is handed."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any, TypeVar, get_type_hints

import pydantic

from rasa_medqa.answering.answerer import Answerer
from rasa_medqa.errors import MedqaError
from rasa_medqa.knowledge.versions import Author
from rasa_medqa.knowledge.workspace import Workspace
from rasa_medqa.project.changes import Changes
from rasa_medqa.project.folder import Project
from rasa_medqa.project.live import shared_answerer
from rasa_medqa.records.audit import Actor, audit
from rasa_medqa.records.database import Records, storable
from rasa_medqa.records.staff import Role, User

Json = dict[str, Any]
Function = TypeVar("Function", bound=Callable[..., Any])
EVERYONE = tuple(Role)
# A reviewer may mend what they review.
WRITERS = (Role.EDITOR, Role.REVIEWER)
PAGE_SIZE = 20
# Far past any real page, and within what a database takes as an offset.
_LARGEST_NUMBER = 2**53


@dataclass(frozen=True)
class Upload:
    """An argument that is a file. The page passes a `File`."""

    name: str
    content: bytes


@dataclass(frozen=True)
class Download:
    """A result that is a file. The page gets it with `download`."""

    content: bytes
    media_type: str = "text/csv; charset=utf-8"


@dataclass(frozen=True)
class Context:
    """The first argument of every call: who asks, and what they work on."""

    project: Project
    records: Records
    user: User
    address: str = ""
    # That of the page, "zh" or "en", which need not be the bot's.
    language: str = "zh"
    # Sanic's `app.ctx`, with the `bot`, the gate before it as `agent`, and the `input_channels`.
    server: Any = None

    @property
    def actor(self) -> Actor:
        """The user, as the audit log and the history name them."""
        return Actor(self.user.name, self.address)

    @property
    def answerer(self) -> Answerer:
        """The live answerer. Its first use loads the matcher, so keep it off the event loop."""
        return shared_answerer(self.project.root.resolve()).current()

    @property
    def changes(self) -> Changes:
        """Reviews, removals, imports and undoing, in the user's name and with an audit trail."""
        return Changes(self.project, self.answerer.store, self.actor)

    @property
    def store(self) -> Workspace:
        """The entries' latest versions, served or not. The user is the author of its changes."""
        return Workspace(self.answerer.store, Author(self.user.name))

    def audit(self, action: str, target: str = "", detail: str = "") -> None:
        """Log what the user has done, such as `audit("conversation.open", sender)`."""
        audit(self.records, self.actor, action, target, detail)


def call(role: Role, *others: Role) -> Callable[[Function], Function]:
    """Serve a function at `POST /console/api/MODULE/FUNCTION`, to these roles and administrators.

    A plain function runs in a thread, and an `async` one on the event loop.
    """

    def mark(function: Function) -> Function:
        vars(function)["roles"] = (role, *others)
        return function

    return mark


def roles_of(function: Callable[..., Any]) -> tuple[Role, ...]:
    """Return the roles that a call was declared with."""
    return tuple(vars(function).get("roles", ()))


def calls_of(*modules: ModuleType) -> dict[str, Callable[..., Any]]:
    """Return the calls that these modules declare, by their names."""
    calls: dict[str, Callable[..., Any]] = {}
    for module in modules:
        prefix = module.__name__.rpartition(".")[2]
        for name, function in inspect.getmembers(module, inspect.isfunction):
            is_imported = function.__module__ != module.__name__
            if roles_of(function) and not is_imported:
                calls[f"{prefix}/{name}"] = function
    return calls


_WHOLE_NUMBER = pydantic.conint(strict=True, ge=0, le=_LARGEST_NUMBER)
# pydantic would otherwise take 7 for "7", and "no" for false.
_STRICT: dict[object, object] = {
    str: pydantic.StrictStr,
    int: _WHOLE_NUMBER,
    bool: pydantic.StrictBool,
    list[str]: list[pydantic.StrictStr],
    list[int]: list[_WHOLE_NUMBER],  # type: ignore[valid-type]
    dict[str, int]: dict[str, _WHOLE_NUMBER],  # type: ignore[valid-type]
    Upload: object,
}


class _Arguments(pydantic.BaseModel, extra=pydantic.Extra.forbid, arbitrary_types_allowed=True):
    pass


@cache
def _model_of(function: Callable[..., Any]) -> type[_Arguments]:
    """Return a model with a field for each of a call's parameters but its context."""
    types = get_type_hints(function)
    fields: dict[str, Any] = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if types[name] is not Context:
            is_required = parameter.default is parameter.empty
            strict_type = _STRICT.get(types[name], types[name])
            fields[name] = (strict_type, ... if is_required else parameter.default)
    return pydantic.create_model(function.__name__, __base__=_Arguments, **fields)


def _storable_json(value: Any) -> Any:
    if isinstance(value, list):
        return [_storable_json(item) for item in value]
    if isinstance(value, dict):
        return {storable(key): _storable_json(item) for key, item in value.items()}
    return storable(value) if isinstance(value, str) else value


def _wrong_argument(name: object, cause: str) -> MedqaError:
    return MedqaError(
        f"Wrong argument {name}: {cause}.", zh=f"参数 {name} 有误，请刷新页面后重试。"
    )


def checked_arguments(function: Callable[..., Any], body: object) -> Json:
    """Return a request's JSON as the call's arguments, or name the one that is wrong."""
    if not isinstance(body, dict):
        raise MedqaError("The arguments should be a JSON object.", zh="参数应为 JSON 对象。")
    try:
        arguments = vars(_model_of(function).parse_obj(_storable_json(body)))
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        raise _wrong_argument(fault["loc"][0], fault["msg"]) from None
    for name, kind in get_type_hints(function).items():
        if kind is Upload and not isinstance(arguments[name], Upload):
            raise _wrong_argument(name, "it should be a file")
    return arguments
