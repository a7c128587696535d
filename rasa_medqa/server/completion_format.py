"""The requests and responses of OpenAI's chat completions."""

from __future__ import annotations

import json
import time
import uuid
from typing import Any, Literal

from pydantic import BaseModel, Field, StrictStr
from sanic import response
from sanic.response import HTTPResponse

from .transcripts import Said

MODEL = "medqa"
# No model has read or written a token.
_USAGE = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
_CHAT_ID = r"[\w.:@-]{0,128}\Z"


class _Image(BaseModel):
    url: StrictStr


class _Part(BaseModel):
    text: StrictStr = ""
    image_url: _Image | None = None


class _Message(BaseModel):
    role: Literal["user", "assistant", "system", "developer", "tool", "function"]
    content: StrictStr | list[_Part] | None = None

    def said(self) -> Said:
        if not isinstance(self.content, list):
            return Said(self.role, self.content or "")
        text = "\n".join(part.text for part in self.content if part.text)
        images = (part.image_url.url for part in self.content if part.image_url)
        return Said(self.role, text, next(images, ""))


class _StreamOptions(BaseModel):
    include_usage: bool | None = None


class CompletionRequest(BaseModel, allow_population_by_field_name=True):
    """A request's body. Other fields, such as `model` and `temperature`, are ignored."""

    messages: list[_Message]
    stream: bool | None = None
    stream_options: _StreamOptions | None = None
    user: str | None = None
    # FastGPT's callers spell it one way, and MaxKB's the other.
    chat_id: str | None = Field(None, alias="chatId", regex=_CHAT_ID)

    def transcript(self) -> list[Said]:
        """Return what the patient and the bot have said. A system prompt changes nothing."""
        spoken = [message for message in self.messages if message.role in ("user", "assistant")]
        return [message.said() for message in spoken]


def error_response(status: int, message: str) -> HTTPResponse:
    """Return an error as OpenAI's clients expect one."""
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": None}
    return response.json({"error": error}, status)


def completion_response(request: CompletionRequest, chat_id: str, text: str) -> HTTPResponse:
    """Return the reply. It is whole at once, so a stream has all its text in one chunk."""
    head: dict[str, Any] = {
        "id": f"chatcmpl-{uuid.uuid4().hex}",
        "created": int(time.time()),
        "model": MODEL,
        "chat_id": chat_id,
    }
    message = {"role": "assistant", "content": text}
    if not request.stream:
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        whole = {"object": "chat.completion", "choices": [choice], "usage": _USAGE}
        return response.json(head | whole)
    head["object"] = "chat.completion.chunk"
    chunks = [
        head | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        head | {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]},
    ]
    if request.stream_options and request.stream_options.include_usage:
        chunks.append(head | {"choices": [], "usage": _USAGE})
    events = "".join(f"data: {data}\n\n" for data in (*map(json.dumps, chunks), "[DONE]"))
    return response.text(events, content_type="text/event-stream; charset=utf-8")
