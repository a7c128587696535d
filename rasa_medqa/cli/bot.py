"""The commands that make, run and inspect the whole bot."""

from __future__ import annotations

import asyncio
import sys
import uuid
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from rasa_medqa.project.adding.parts import PARTS, plan_additions
from rasa_medqa.project.folder import Project
from rasa_medqa.project.template import create_project
from rasa_medqa.server import serving
from rasa_medqa.server.bot import load_agent, running_bot
from rasa_medqa.server.models import trained_model

from .output import Json, Text, emit, say, texts

# In lines. A longer new file would bury the changes to the bot's own.
_LONGEST_SHOWN_FILE = 10


class Language(str, Enum):
    """The languages that there is a starter bot in."""

    zh = "zh"
    en = "en"


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    language: Language = Language.zh,
    empty: Annotated[bool, typer.Option("--empty", help="Leave out the starter answers.")] = False,
) -> None:
    """Make a new bot project."""
    create_project(folder, language.value, empty=empty)
    say(f"Made a bot project in {folder}. Change to it, and run `medqa serve`.")


def add(
    parts: Annotated[
        list[str] | None,
        typer.Option(help=f"Some of {', '.join(PARTS)}, between commas. Without it, all."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the changes.")] = False,
    empty: Annotated[bool, typer.Option("--empty", help="Leave out the starter answers.")] = False,
) -> None:
    """Put the plugin into the existing Rasa bot in the current folder."""
    names = " ".join(parts or ()).replace(",", " ").split()
    draft = plan_additions(Project().require(), names, empty=empty)
    changes = draft.changes()
    if not dry_run:
        draft.save()
    for change in changes:
        lines = change.after.count("\n")
        is_long = change.before is None and lines > _LONGEST_SHOWN_FILE
        say(f"+++ {change.name}: a new file of {lines} lines" if is_long else change.diff())
    for note in draft.notes:
        say(f"Note: {note}")
    if not changes:
        say("There is nothing to add.")
    elif dry_run:
        say("Nothing was changed. Run it without --dry-run to make these changes.")
    else:
        say("Done. Now run `medqa serve`, or `rasa train`.")


def serve(
    host: Annotated[
        str, typer.Option(help="0.0.0.0 opens the bot to other machines.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 5005,
) -> None:
    """Train if the bot's files changed, index, and serve the bot and its web chat."""

    def announce(url: str) -> None:
        say(f"The web chat is at {url} and the console at {url}console (Ctrl-C stops them).")

    serving.serve(Project().require(), host, port, announce)


def chat() -> None:
    """Talk to the bot in the terminal. A number presses that button; Ctrl-D ends."""
    asyncio.run(_chat(Project().require()))


async def _chat(project: Project) -> None:
    async with running_bot(project) as bot:
        from rasa.core.channels.channel import UserMessage

        sender = f"terminal-{uuid.uuid4().hex}"
        text = "/greet"
        while True:
            payloads: dict[str, str] = {}
            message = UserMessage(text, sender_id=sender, input_channel="terminal")
            for reply in await bot.agent.handle_message(message):
                say(reply.get("text", ""))
                for button in reply.get("buttons", []):
                    number = str(len(payloads) + 1)
                    payloads[number] = button["payload"]
                    say(f"  {number}. {button['title']}")
            try:
                typed = input("> " if sys.stdin.isatty() else "")
            except EOFError:
                return
            text = payloads.get(typed.strip(), typed)


def parse(text: Text, as_json: Json = False) -> None:
    """Show what the NLU pipeline sees in a message. Trains first if it must."""
    asyncio.run(_parse(trained_model(Project().require()), text, as_json))


async def _parse(model: Path, argument: str, as_json: bool) -> None:
    agent = await load_agent(model)
    for text in texts(argument):
        parsed = {"triage": "none", **await agent.parse_message(text)}
        lines = [
            f"intent  {parsed['intent']['name']} ({parsed['intent']['confidence']:.2f})",
            f"triage  {parsed['triage']}",
        ]
        for entity in parsed["entities"]:
            words = text[entity["start"] : entity["end"]]
            denied = ", negated" if entity.get("negated") else ""
            lines.append(f"entity  {words} = {entity['value']} ({entity['entity']}{denied})")
        emit(as_json, parsed, "\n".join(lines))
