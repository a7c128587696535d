"""The `medqa` command. Commands import what they need late, so that each starts quickly."""

from __future__ import annotations

import io
import logging
import sys

import typer

from rasa_medqa.errors import MedqaError
from rasa_medqa.quiet import quieten

from . import ask, bot, caption, data, doctor, evaluate, kb, matcher, terms, train, users

app = typer.Typer(
    help="Health question answering for Rasa. Commands work on the bot project in the current "
    "folder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(bot.init)
app.command()(bot.add)
app.command()(bot.serve)
app.command()(bot.chat)
app.command()(bot.parse)
app.command()(ask.ask)
app.command()(caption.caption)
app.command()(doctor.doctor)
app.command()(data.backup)
app.command()(data.restore)
app.command()(data.forget)
app.command("eval")(evaluate.evaluate)
_GROUPS = {"kb": kb, "terms": terms, "train": train, "matcher": matcher, "users": users}
for name, group in _GROUPS.items():
    app.add_typer(group.app, name=name, no_args_is_help=True)


def main() -> None:
    """Run the command; a user's mistake gives one message and no traceback."""
    quieten(logging.INFO)
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="medqa")
    except MedqaError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}.")
