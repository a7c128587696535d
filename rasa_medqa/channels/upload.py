"""A photo as a multipart form, answered like a message to the REST webhook."""

from __future__ import annotations

from rasa.core.channels.channel import CollectingOutputChannel, InputChannel, UserMessage
from sanic import Blueprint, response
from sanic.exceptions import InvalidUsage
from sanic.request import Request
from sanic.response import HTTPResponse

from .photos import IMAGE, Handler, storing_photos
from .rest import checked_sender, readable


class UploadChannel(InputChannel):
    """`POST /webhooks/upload/webhook` with the fields `sender`, `file` and optionally `message`."""

    @classmethod
    def name(cls) -> str:
        """Return the name in the route."""
        return "upload"

    def sender_of(self, request: Request) -> str:
        """Return the sender that a form names."""
        sender = request.form.get("sender")
        if not sender or not request.files:
            raise InvalidUsage("Send a multipart form with the fields 'sender' and 'file'.")
        return checked_sender(sender)

    def blueprint(self, on_new_message: Handler) -> Blueprint:
        """Return the route."""
        routes = Blueprint(f"medqa_{self.name()}")

        @routes.post("/webhook")
        async def receive(request: Request) -> HTTPResponse:
            uploads = list(request.files.values())
            # Each field of the form holds a list of files.
            metadata = {IMAGE: uploads[0][0].body} if uploads else {}
            replies = CollectingOutputChannel()
            message = UserMessage(
                readable(request.form.get("message")),
                replies,
                self.sender_of(request),
                input_channel=self.name(),
                metadata=metadata,
            )
            await storing_photos(on_new_message)(message)
            return response.json(replies.messages)

        return routes
