"""Looks at a picture: reads its print, and captions it only where a caption can be trusted."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from PIL import Image

from rasa_medqa.models.captioner.captioner import Caption, Captioner
from rasa_medqa.models.captioner.resnet import CaptionsUnavailableError, Encoder
from rasa_medqa.text.languages import LANGUAGES
from rasa_medqa.text.normalise import squeeze
from rasa_medqa.text.products import PrintedLine, is_package, product_names

from .print_reader import PrintReader
from .remote import VisionServer

# A shop sign has less print. In UTF-8 a Chinese character counts for three letters.
_DOCUMENT_BYTES = 60
# How long a failed download of ResNet-50 is not tried again.
_RETRY_SECONDS = 60
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sight:
    """What a picture shows.

    Only a `scene` has a caption. `fault` says why captions are `unavailable`.
    """

    kind: Literal["scene", "document", "unfamiliar", "unavailable"]
    lines: Sequence[PrintedLine] = ()
    caption: str = ""
    detail: Caption | None = None
    fault: str = ""

    @property
    def text(self) -> str:
        """All the print, a line at a time."""
        return "\n".join(line.text for line in self.lines)


def is_document(lines: Sequence[PrintedLine]) -> bool:
    """Tell a page, or a medicine's box in any language, from a scene with a sign in it."""
    letters = squeeze("".join(line.text for line in lines))
    if len(letters.encode()) >= _DOCUMENT_BYTES:
        return True
    return any(
        is_package(lines, language) or product_names(lines, language, is_drug=lambda name: False)
        for language in LANGUAGES.values()
    )


class _EncoderLoader:
    """Loads ResNet-50 in the background. A photo waits at most `patience` seconds for it."""

    def __init__(self, folder: str, patience: float | None) -> None:
        self._folder = folder
        self._patience = patience
        self._encoder: Encoder | None = None
        self._thread = threading.Thread()
        self._next_try = 0.0
        self._fault = "Captions are unavailable until ResNet-50 has arrived."

    def _load(self) -> None:
        try:
            self._encoder = Encoder(self._folder)
        except (CaptionsUnavailableError, OSError) as error:
            self._next_try = time.monotonic() + _RETRY_SECONDS
            self._fault = str(error)

    def get(self) -> Encoder:
        is_loaded_or_loading = self._encoder or self._thread.is_alive()
        if not is_loaded_or_loading and time.monotonic() >= self._next_try:
            self._thread = threading.Thread(target=self._load, daemon=True)
            self._thread.start()
            self._thread.join(self._patience)
        if not self._encoder:
            raise CaptionsUnavailableError(self._fault)
        return self._encoder


class Viewer:
    """Loads its models on first use. It is for one thread at a time."""

    def __init__(
        self, source: Path | VisionServer, resnet_folder: str = "", patience: float | None = None
    ) -> None:
        self._source = source if isinstance(source, VisionServer) else Captioner(source)
        self._loader = _EncoderLoader(resnet_folder, patience)

    @cached_property
    def _read_print(self) -> PrintReader:
        return PrintReader()

    def look(self, image: Image.Image) -> Sight:
        """Return what can be said about a decoded picture."""
        lines = self._read_print(image)
        if is_document(lines):
            return Sight("document", lines)
        try:
            return replace(self._describe(image), lines=lines)
        except CaptionsUnavailableError as error:
            logger.warning("%s", error)
            return Sight("unavailable", lines, fault=str(error))

    def _describe(self, image: Image.Image) -> Sight:
        if isinstance(self._source, VisionServer):
            sentence = self._source.caption(image)
            return Sight("scene" if sentence else "unfamiliar", caption=sentence)
        encoder = self._loader.get()
        regions = encoder(image)
        if not self._source.knows(regions):
            return Sight("unfamiliar")
        caption = self._source.caption(regions)
        if not self._source.is_grounded(caption):
            return Sight("unfamiliar")
        return Sight("scene", caption=caption.text, detail=caption)
