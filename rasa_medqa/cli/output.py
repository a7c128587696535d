"""What the commands share: their `--json` flag, their input, and their way of printing."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

BYTE_ORDER_MARK = "\ufeff"
# Every control character but the tab and the line feed.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Images = Annotated[Path | None, typer.Option(help="The folder of the captioned images.")]
Lessons = Annotated[
    bool, typer.Option("--lessons", help="Also use inbox clicks and users' choices.")
]
Text = Annotated[str, typer.Argument(help="The message, or - to read one a line.")]


def texts(argument: str) -> Iterator[str]:
    """Yield the argument, or for `-` each line of standard input."""
    lines = sys.stdin if argument == "-" else [argument]
    for line in lines:
        text = line.rstrip("\r\n").lstrip(BYTE_ORDER_MARK)
        # An argument that is not UTF-8 arrives with lone surrogates.
        yield text.encode("utf-8", "replace").decode()


def say(text: str) -> None:
    """Print for a person. Stored text may not steer their terminal."""
    print(_CONTROL.sub(" ", text), flush=True)


def emit(as_json: bool, record: Mapping[str, Any], text: str) -> None:
    """Print a result in the form that was asked for."""
    if as_json:
        print(json.dumps(record, ensure_ascii=False), flush=True)
    else:
        say(text)


def figures_text(figures: Mapping[str, float]) -> str:
    """Lay out figures, one a line."""
    return "\n".join(f"{name:<20}{value:.3f}" for name, value in figures.items())
