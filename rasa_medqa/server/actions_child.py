"""The action server, on free loopback ports that it writes into a file once it is ready."""

from __future__ import annotations

import asyncio
import gc
import logging
import socket
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.atomic import replacing
from rasa_medqa.private_logs import keep_logs_private

from .children import run_as_child

# Nearly any knowledge base has candidates for it.
_QUESTION = "怎么办 what to do"
_LARGEST_DATAGRAM = 65_536


def _has_answerer() -> bool:
    """Tell whether any action has opened the knowledge base. A bot may have none of ours."""
    from rasa_medqa.project.live import shared_answerer

    return shared_answerer.cache_info().currsize > 0


async def _check_knowledge(_: Any) -> Any:
    """Put a question to the knowledge base, the way that a patient's takes."""
    from sanic import response

    from rasa_medqa.project.live import shared_answerer

    if _has_answerer():
        try:
            await asyncio.to_thread(lambda: shared_answerer(Path.cwd()).current().ask(_QUESTION))
        except MedqaError:
            return response.empty(503)
    return response.empty()


def _keep_anticipating(hints: socket.socket) -> None:
    """Start on each message that Rasa has yet to parse."""
    from rasa_medqa.answering.dialogue.conversation import Conversation
    from rasa_medqa.project.live import shared_answerer

    while _has_answerer():
        text = hints.recv(_LARGEST_DATAGRAM).decode(errors="replace")
        # The turn itself meets the same fault, and reports it.
        with suppress(Exception):
            # If this thread did the reloading, the turn would meanwhile use the old files.
            if answerer := shared_answerer(Path.cwd()).if_up_to_date():
                Conversation(answerer).anticipate(text)


def main(port_file: str) -> None:
    """Serve the project's own `actions`, or else the plugin's."""
    from rasa_sdk.endpoint import create_app

    logging.getLogger("rasa_medqa").setLevel(logging.INFO)
    keep_logs_private()
    has_own_actions = Path("actions").is_dir() or Path("actions.py").exists()
    # No CORS: a web page must not be able to call it through a browser on this host.
    app = create_app("actions" if has_own_actions else "rasa_medqa.actions", cors_origins=[])
    app.add_route(_check_knowledge, "/knowledge")
    gc.freeze()  # Else every full collection walks the dictionaries.
    listener = socket.create_server(("127.0.0.1", 0))
    hints = socket.socket(type=socket.SOCK_DGRAM)
    hints.bind(("127.0.0.1", 0))
    threading.Thread(target=_keep_anticipating, args=[hints], daemon=True).start()
    with replacing(Path(port_file)) as draft:
        draft.write_text(f"{listener.getsockname()[1]} {hints.getsockname()[1]}")
    app.run(sock=listener, access_log=False, motd=False, register_sys_signals=False)


if __name__ == "__main__":
    run_as_child(main)
