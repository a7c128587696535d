"""Captions from the operator's own OpenAI-compatible vision server."""

from __future__ import annotations

import base64
from dataclasses import dataclass, field
from typing import Any

from PIL import Image, ImageOps

from rasa_medqa.breaker import Breaker
from rasa_medqa.errors import UnavailableError
from rasa_medqa.models.captioner.resnet import CaptionsUnavailableError
from rasa_medqa.openai_server import OpenAiServer

from .images import as_jpeg

_PROMPT = (
    "Describe what this picture shows in one short sentence, in the language with the code {}. "
    "Name no disease, give no advice, and do not interpret any number."
)
# A chat app gives up on a reply soon after this.
_TIMEOUT_SECONDS = 25
# In characters. A server that ignores the prompt does not get to write a page.
_LONGEST_CAPTION = 200
# Vision models read no more than about this, and a larger picture only costs time.
_LONGEST_SIDE = 768


@dataclass(frozen=True)
class VisionServer:
    """`url` is the API's base, such as https://host/v1."""

    url: str
    model: str
    key: str
    language: str
    _breaker: Breaker = field(default_factory=lambda: Breaker(CaptionsUnavailableError), init=False)

    def caption(self, image: Image.Image) -> str:
        """Send the picture, and return the server's sentence."""
        picture = base64.b64encode(
            as_jpeg(ImageOps.contain(image, (_LONGEST_SIDE, _LONGEST_SIDE)))
        ).decode()
        parts = [
            {"type": "text", "text": _PROMPT.format(self.language)},
            {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{picture}"}},
        ]
        with self._breaker.calling():
            return self._sentence(parts)

    def _sentence(self, parts: list[Any]) -> str:
        server = OpenAiServer("vision server", self.url, self.model, self.key, _TIMEOUT_SECONDS)
        try:
            reply = server.post(
                "/chat/completions", {"messages": [{"role": "user", "content": parts}]}
            )
            return " ".join(reply["choices"][0]["message"]["content"].split())[:_LONGEST_CAPTION]
        except UnavailableError as error:
            raise CaptionsUnavailableError(str(error)) from None
        except (LookupError, TypeError, AttributeError):
            raise CaptionsUnavailableError("The vision server sent no caption.") from None
