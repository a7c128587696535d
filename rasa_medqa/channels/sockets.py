"""Rasa's Socket.IO channel, made to work with today's python-socketio."""

from __future__ import annotations

import uuid
from typing import Any

from rasa.core.channels.channel import UserMessage
from rasa.core.channels.socketio import SocketIOInput
from sanic import Blueprint

from .photos import Handler, storing_photos
from .rest import checked_sender


def mended_routes(channel: SocketIOInput, on_new_message: Handler) -> Blueprint:
    """Return a channel's routes, with sessions that get their replies.

    Rasa does not await `enter_room`, which is a coroutine since python-socketio 5.10.
    """
    handle = storing_photos(on_new_message)

    async def receive(message: UserMessage) -> None:
        # The client chooses its session, and must not pass for a user of another channel.
        message.sender_id = checked_sender(message.sender_id)
        await handle(message)

    routes = SocketIOInput.blueprint(channel, receive)
    server = channel.sio
    namespace = channel.namespace

    @server.on("session_request", namespace=namespace)
    async def open_session(socket_id: str, data: Any = None) -> None:
        wanted = data.get("session_id") if isinstance(data, dict) else None
        session = checked_sender(wanted or uuid.uuid4().hex)
        if channel.session_persistence:
            await server.enter_room(socket_id, session, namespace)
        await server.emit("session_confirm", session, room=socket_id, namespace=namespace)

    return routes


class SocketIOChannel(SocketIOInput):
    """For credentials.yml under plain `rasa run`. `medqa serve` mends `socketio:` by itself."""

    def blueprint(self, on_new_message: Handler) -> Blueprint:
        """Return Rasa's routes, mended."""
        return mended_routes(self, on_new_message)
