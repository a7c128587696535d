"""Serves the bot until it is told to stop."""

from __future__ import annotations

import asyncio
import gc
import logging
import signal
import socket
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from rasa_medqa.errors import MedqaError
from rasa_medqa.project.folder import Project

from .bot import running_bot

# How long a stopping server waits for the turns in progress, and how often it looks.
_LAST_TURNS_SECONDS = 60
_POLL_SECONDS = 0.05
# Beside one for each turn. They start only when they are needed.
_SPARE_THREADS = 64
logger = logging.getLogger(__name__)


def claim_port(host: str, port: int) -> socket.socket:
    """Return a listening socket, or raise an error that says what to do."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise MedqaError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another with --host or --port."
        ) from None


def serve(project: Project, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Serve, calling `announce` with the address when the bot is ready."""
    # A busy port is reported before minutes of training.
    claim_port(host, port).close()
    # Either signal unwinds the stack, which stops the children, also during training.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32":
        import uvloop

        uvloop.install()  # As Rasa does. Each hand-over to a thread or a socket is quicker.
    asyncio.run(_serve(project, host, port, announce))


def _stop_signal(loop: asyncio.AbstractEventLoop) -> asyncio.Event:
    """Return an event that SIGINT and SIGTERM set from now on, rather than raise."""
    stopping = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopping.set))
    return stopping


async def _serve(project: Project, host: str, port: int, announce: Callable[[str], None]) -> None:
    async with running_bot(project) as bot:
        from .access import access_warning
        from .app import create_app
        from .health import Health

        settings = project.settings()
        health = Health(project)
        if warning := access_warning(settings, host):
            logger.warning("%s", warning)
        # Python's few default threads could all be waiting for a frozen server. Looking up a
        # chat platform's address needs one too.
        loop = asyncio.get_running_loop()
        loop.set_default_executor(ThreadPoolExecutor(settings.most_turns + _SPARE_THREADS))
        app = create_app(project, bot, health, host)
        project.outbox().start()
        tidying = asyncio.create_task(health.keep_tidy())
        await app.ctx.takeover.start()
        listener = claim_port(host, port)
        server = await app.create_server(
            sock=listener, return_asyncio_server=True, access_log=False
        )
        await server.startup()
        await server.before_start()
        await server.after_start()
        gc.freeze()  # Else every full collection walks all of Rasa and TensorFlow.
        stopping = _stop_signal(loop)
        url_host = f"[{host}]" if ":" in host else host
        announce(f"http://{url_host}:{listener.getsockname()[1]}/")
        await stopping.wait()
        tidying.cancel()
        app.ctx.takeover.stop()
        server.server.close()
        await _finish_turns(app, server.connections)


async def _finish_turns(app: Any, connections: set[Any]) -> None:
    """Wait for turns, for their responses, and for replies that channels are still sending."""
    deadline = time.monotonic() + _LAST_TURNS_SECONDS
    while time.monotonic() < deadline:
        for connection in list(connections):
            connection.close_if_idle()
        await asyncio.sleep(_POLL_SECONDS)
        sending = any(getattr(channel, "tasks", None) for channel in app.ctx.input_channels)
        sending = sending or app.ctx.takeover.is_busy
        if not (connections or sending or app.ctx.agent.turns_in_flight):
            await app.ctx.agent.finish_turns()  # Their outcomes may still be on the way to disk.
            return
