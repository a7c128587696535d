"""The operator's settings, under `medqa:` in endpoints.yml."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Extra, Field, ValidationError, validator

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.yaml import read_yaml
from rasa_medqa.knowledge.stores.connection import SearchServer
from rasa_medqa.models.devices import DEVICES
from rasa_medqa.records.alert_webhook import FORMATS, Webhook

from .misplaced import refuse_misplaced
from .origins import canonical_origin
from .service_hours import EXAMPLE, ServiceHours
from .variables import expanded


def _text(default: str = "", pattern: str = ".+", should_be: str = "one line") -> Any:
    return Field(default, regex=rf"(?:{pattern})\Z", description=should_be)


def _choice(default: str, choices: Sequence[str]) -> Any:
    return _text(default, "|".join(choices), f"one of {', '.join(choices)}")


def _web_address() -> Any:
    return _text("", r"https?://[^\s/]+(?:/\S*)?", "an http or https address")


def _token() -> Any:
    return _text("", "[!-~]{16,}", "16 or more ASCII letters, digits or signs")


def _count(default: int) -> Any:
    return Field(default, gt=0, lt=10**9, description="a whole number above 0")


class Settings(BaseModel, frozen=True, extra=Extra.forbid):
    """docs/operators.md describes each. A field's description says what its value should be."""

    language: str = _text("", "[a-z]{2}(?:-[A-Za-z]+)?", "a code such as zh or en")
    device: str = _choice("auto", DEVICES)
    alert_webhook: str = _web_address()
    alert_format: str = _choice("auto", FORMATS)
    alert_secret: str = _text()
    public_url: str = _web_address()
    rest_token: str = _token()
    open_rest: bool = Field(False, description="true or false")
    console_token: str = _token()
    session_hours: int = _count(12)
    require_review: bool = Field(False, description="true or false")
    review_days: int = _count(365)
    button_intents: str = _text()
    messages_per_minute: int = _count(240)
    most_turns: int = _count(64)
    turn_seconds: int = _count(55)
    history_turns: int = _count(5)
    retention_days: int = _count(90)
    service_hours: str = _text(should_be=f"days and hours, such as {EXAMPLE}")
    queue_minutes: int = _count(5)
    takeover_minutes: int = _count(10)
    database_url: str = _text(
        "",
        # After a second @, the driver's error would show the rest of the password as a host.
        r"postgres(?:ql)?://[^\s@]+(?:@[^\s@?]*)?(?:\?\S*)?",
        "a postgresql:// address, with any @ in its password written as %40",
    )
    redis_url: str = _text("", r"(?:rediss?|unix)://\S+", "a redis:// or rediss:// address")
    photo_minutes: int = _count(60)
    captioner: str = _text()
    resnet_folder: str = _text()
    vision_url: str = _web_address()
    vision_model: str = _text()
    vision_key: str = _text()
    encoder: str = _text()
    encoder_model: str = _text()
    encoder_key: str = _text()
    encoder_pooling: str = _choice("auto", ("auto", "mean", "cls"))
    selector_url: str = _web_address()
    selector_model: str = _text()
    selector_key: str = _text()
    selector_timeout: int = _count(3)
    search_url: str = _text(
        "", r"https?://[^\s,]+(?:, *https?://[^\s,]+)*", "http or https addresses, between commas"
    )
    search_product: str = _choice("elasticsearch", ("elasticsearch", "opensearch"))
    search_index: str = _text(
        "medqa", "[a-z0-9][a-z0-9_-]{0,99}", "lower-case letters, digits, - and _"
    )
    search_shards: int = _count(1)
    search_user: str = _text()
    search_password: str = _text()
    search_api_key: str = _text()
    search_ca_file: str = _text()
    search_timeout: int = _count(5)
    chat_origins: tuple[str, ...] = Field(
        (), description="a list of origins without a path, such as https://www.example.org"
    )
    chat_name: str = _text()
    chat_logo: str = _text()
    chat_colour: str = _text("", "#[0-9a-fA-F]{6}", 'a colour in quotes, such as "#1a5fb4"')
    chat_greeting: str = ""
    chat_notice: str = ""
    chat_questions: tuple[str, ...] = Field((), description="a list of questions")

    @validator("chat_origins", pre=True)
    def _as_origins(cls, value: str) -> list[str]:  # noqa: N805
        return [canonical_origin(address) for address in value.replace(",", " ").split()]

    @validator("chat_questions", pre=True)
    def _as_lines(cls, value: str) -> list[str]:  # noqa: N805
        return [line.strip() for line in value.splitlines() if line.strip()]

    @validator("open_rest", "require_review", pre=True)
    def _is_spelt_out(cls, value: object) -> object:  # noqa: N805
        """pydantic would also take `1` or `y`, and these settings must not be misread."""
        if str(value) not in ("true", "false", "True", "False"):
            raise ValueError("neither true nor false")
        return value

    @validator("service_hours")
    def _can_be_read(cls, value: str) -> str:  # noqa: N805
        ServiceHours(value)
        return value

    @property
    def webhook(self) -> Webhook:
        """Where alerts go, and in which form."""
        return Webhook(self.alert_webhook, self.alert_format, self.alert_secret)

    @property
    def search_server(self) -> SearchServer:
        """The cluster that `search_url` names."""
        return SearchServer(
            urls=tuple(url.strip() for url in self.search_url.split(",")),
            product=self.search_product,
            user=self.search_user,
            password=self.search_password,
            api_key=self.search_api_key,
            ca_file=self.search_ca_file,
            timeout=self.search_timeout,
        )


def read_settings(path: Path) -> Settings:
    """Read and check the settings. `${NAME}` stands for an environment variable, as in Rasa."""
    content = read_yaml(path)
    fields = Settings.__fields__
    refuse_misplaced(path, content, fields)
    given = content.get("medqa") or {}
    if not isinstance(given, dict):
        raise MedqaError(f"{path}: `medqa` should hold names with values.")
    values: dict[str, Any] = {}
    for name, value in given.items():
        if name not in fields:
            raise MedqaError(f"{path}: `medqa` has no setting {name}. It has: {', '.join(fields)}.")
        if isinstance(value, list):
            value = "\n".join(map(str, value))
        text = "" if value is None else expanded(str(value), f"{path}: {name}").strip()
        if text:
            values[name] = text
    try:
        return Settings(**values)
    except ValidationError as error:
        # The value stays out of the message, since it may be a secret.
        name = str(error.errors()[0]["loc"][0])
        should_be = fields[name].field_info.description
        raise MedqaError(f"{path}: {name} should be {should_be}.") from None
