"""Keeps the action server running, and talks to it over kept-alive connections."""

from __future__ import annotations

import asyncio
import logging
import socket
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import aiohttp

from rasa_medqa.errors import MedqaError, UnavailableError
from rasa_medqa.project.template import OWN_ACTIONS

from .children import child

# How often it is asked for a sign of life, and after how long a silence it counts as frozen.
_HEARTBEAT_SECONDS = 1
_FROZEN_SECONDS = 8
# Sanic closes a connection after 5 idle seconds.
_KEEPALIVE_SECONDS = 2
_STARTUP_POLL_SECONDS = 0.02
# The pause between checks grows by this factor after each failed start.
_SHORTEST_PAUSE_SECONDS = 0.2
_LONGEST_PAUSE_SECONDS = 30
_BACKOFF = 4
_SILENT = "it does not answer"
logger = logging.getLogger(__name__)


class ActionServer:
    """The action server's process, started at once. Rasa uses this as its `EndpointConfig`."""

    url = "the action server of medqa serve"

    def __init__(self, scratch: Path, turn_seconds: int) -> None:
        self._turn_seconds = turn_seconds
        self.kwargs: dict[str, Any] = {}
        self._port_file = scratch / "port"
        self._running = ExitStack()
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(keepalive_timeout=_KEEPALIVE_SECONDS, limit=0),
            timeout=aiohttp.ClientTimeout(turn_seconds),
        )
        # The calls of this package's actions, which are given up as soon as the server freezes.
        self._own_calls: set[asyncio.Task[Any]] = set()
        # For `anticipate`.
        self._hints = socket.socket(type=socket.SOCK_DGRAM)
        self._hints.setblocking(False)
        self._hints.bind(("127.0.0.1", 0))
        self._start()

    def _start(self) -> None:
        self._running.close()
        self._port_file.unlink(missing_ok=True)
        self._port = ""
        self._is_frozen = False
        process = child("rasa_medqa.server.actions_child", str(self._port_file))
        self._process = self._running.enter_context(process)

    @property
    def is_ready(self) -> bool:
        """Whether it can take a call."""
        return bool(self._port) and self._process.poll() is None

    async def wait(self) -> None:
        """Return when it is ready."""
        while not self._port_file.exists():
            if self._process.poll() is not None:
                raise MedqaError("The action server could not start, for the reason above.")
            await asyncio.sleep(_STARTUP_POLL_SECONDS)
        self._port, self._hints_port = self._port_file.read_text().split()

    async def supervise(self) -> None:
        """Start it again whenever it dies or hangs, pausing longer while it keeps failing."""
        pause = _SHORTEST_PAUSE_SECONDS
        while True:
            await self._watch()
            await asyncio.sleep(pause)
            try:
                self._start()
                await self.wait()
                pause = _SHORTEST_PAUSE_SECONDS
            except (MedqaError, OSError):
                pause = min(_BACKOFF * pause, _LONGEST_PAUSE_SECONDS)

    async def _watch(self) -> None:
        """Return when it has died, or has been silent for longer than any turn may last."""
        last_heard = time.monotonic()
        while self.is_ready:
            with suppress(UnavailableError):
                await self.check("health", _FROZEN_SECONDS)
                last_heard = time.monotonic()
            silence = time.monotonic() - last_heard
            if silence > max(self._turn_seconds, _FROZEN_SECONDS):
                logger.error("The action server hangs. Starting it again.")
                return
            self._is_frozen = silence > _FROZEN_SECONDS
            if self._is_frozen:
                for call in self._own_calls:
                    call.cancel()
            await asyncio.sleep(_HEARTBEAT_SECONDS)
        logger.error("The action server has stopped. Starting it again.")

    async def check(self, route: str, seconds: float) -> None:
        """Fail unless its route `health` or `knowledge` succeeds in time."""
        if not self.is_ready:
            raise UnavailableError("The action server is starting.")
        url = f"http://127.0.0.1:{self._port}/{route}"
        timeout = aiohttp.ClientTimeout(seconds)
        try:
            async with self._session.get(url, timeout=timeout, raise_for_status=True) as reply:
                await reply.read()
        except (aiohttp.ClientError, asyncio.TimeoutError):
            raise UnavailableError(f"The action server fails its check of {route}.") from None
        self._is_frozen = False

    def anticipate(self, text: str) -> None:
        """Have it search for a message meanwhile. This is a datagram, which may be lost."""
        if self.is_ready:
            with suppress(OSError):
                self._hints.sendto(text.encode(), ("127.0.0.1", int(self._hints_port)))

    async def request(self, json: Any, **_: Any) -> Any:
        """Run an action, as `EndpointConfig.request` does."""
        if not self.is_ready:
            raise aiohttp.ClientConnectionError("it is starting")
        # A designer's action may itself be what blocks the server, so it gets its whole turn.
        if json["next_action"] not in OWN_ACTIONS:
            return await self._post(json)
        if self._is_frozen:
            raise aiohttp.ClientConnectionError(_SILENT)
        call = asyncio.create_task(self._post(json))
        self._own_calls.add(call)
        try:
            await asyncio.wait([call])
        finally:
            self._own_calls.discard(call)
            call.cancel()
        if call.cancelled():
            raise aiohttp.ClientConnectionError(_SILENT)
        return call.result()

    async def _post(self, call: Any) -> Any:
        from rasa.utils.endpoints import ClientResponseError

        async with self._session.post(f"http://127.0.0.1:{self._port}/webhook", json=call) as reply:
            if reply.status >= 400:
                raise ClientResponseError(reply.status, reply.reason, await reply.text())
            return await reply.json()

    async def close(self) -> None:
        """Stop it."""
        self._running.close()
        self._hints.close()
        await self._session.close()
