"""Finds the pictures that a file's answers name, and gives each its address in the store."""

from __future__ import annotations

import base64
import binascii
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from rasa_medqa.errors import MedqaError
from rasa_medqa.knowledge import pictures
from rasa_medqa.text import markdown

_INLINE = re.compile(r"data:image/[\w+.-]+;base64,(.*)")
_LONGEST_SHOWN = 60


class PictureFinder:
    """Looks within the file and in its folder. It fetches nothing, and reads nothing above it."""

    def __init__(self, folder: Path, notes: list[str]) -> None:
        self._folder = folder
        self._notes = notes
        self.within_file: Mapping[str, bytes] = {}
        self.found: dict[str, bytes] = {}

    def rewritten(self, answer: str, place: str) -> str:
        """Return an answer with the stored addresses of its pictures."""
        return markdown.PICTURE.sub(lambda found: self._stored(found, place), answer)

    def _stored(self, written: re.Match[str], place: str) -> str:
        label, address = written.groups()
        if markdown.WEB_ADDRESS.match(address):
            return written[0]
        stored_address = pictures.ADDRESS.fullmatch(address)
        try:
            name, content = pictures.prepared(self._content(address))
        except MedqaError as error:
            if stored_address:
                return written[0]
            self._notes.append(
                f"{place}: the picture {address[:_LONGEST_SHOWN]} is left out, since {error}."
            )
            return f"[{label or '🖼'}]"
        # The pictures beside an export keep their names.
        if stored_address:
            name = stored_address[1]
        self.found[name] = content
        return markdown.picture(label, f"{pictures.FOLDER}/{name}")

    def _content(self, address: str) -> bytes:
        if unquote(address) in self.within_file:
            return self.within_file[unquote(address)]
        try:
            if inline := _INLINE.fullmatch(address):
                return base64.b64decode(unquote(inline[1]))
            path = (self._folder / unquote(address).replace("\\", "/")).resolve()
            if path.is_relative_to(self._folder.resolve()) and path.is_file():
                with path.open("rb") as file:
                    return file.read(pictures.MOST_BYTES + 1)
        except (OSError, ValueError, binascii.Error):
            raise MedqaError("it cannot be read") from None
        raise MedqaError("it is not in the file's folder")
