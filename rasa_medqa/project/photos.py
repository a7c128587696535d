"""A project's uploaded photos, and the viewer that its settings describe."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PIL import Image

from rasa_medqa import pretrained
from rasa_medqa.vision.downloads import is_on
from rasa_medqa.vision.images import as_jpeg, decode
from rasa_medqa.vision.remote import VisionServer
from rasa_medqa.vision.viewer import Viewer

from .folder import Project

# What a message's metadata holds in place of a photo: its id, or why it was refused.
IMAGE_ID = "image_id"
IMAGE_FAULT = "image_fault"
_ID_BYTES = 12
PLATFORM_HOSTS = {
    "facebook": ("fbcdn.net", "fbsbx.com"),
    "botframework": ("botframework.com", "smba.trafficmanager.net", "skype.com"),
}


def linked_photo(message: Mapping[str, Any]) -> str:
    """Return the link to a photo that came through Rasa's Facebook or Bot Framework channel."""
    text = message.get("text") or ""
    attached = (message.get("metadata") or {}).get("attachments")
    if message.get("input_channel") == "facebook" and is_on(text, PLATFORM_HOSTS["facebook"]):
        return str(text)
    if message.get("input_channel") == "botframework" and isinstance(attached, list):
        for file in attached:
            if isinstance(file, dict) and str(file.get("contentType")).startswith("image/"):
                return str(file.get("contentUrl") or "")
    return ""


def has_photo(message: Mapping[str, Any]) -> bool:
    """Tell whether a user's event came with a photo, even a refused one."""
    metadata = message.get("metadata") or {}
    return bool(metadata.get(IMAGE_ID) or metadata.get(IMAGE_FAULT) or linked_photo(message))


def open_viewer(
    project: Project, model: Path | None = None, patience: float | None = None
) -> Viewer:
    """Build the viewer, with the project's captioner unless another is given."""
    settings = project.settings()
    language = project.language_code()
    source: Path | VisionServer
    if model:
        source = model
    elif settings.vision_url:
        source = VisionServer(
            settings.vision_url, settings.vision_model, settings.vision_key, language
        )
    else:
        source = Path(settings.captioner or pretrained.of("captioner", language))
    return Viewer(source, settings.resnet_folder, patience)


class Photos:
    """Keeps only the pixels of each photo, for its own conversation, until it expires."""

    def __init__(self, project: Project) -> None:
        self._values = project.short_lived_values()
        self._seconds = 60 * project.settings().photo_minutes

    def keep(self, sender: str, content: bytes) -> str:
        """Store an uploaded file, and return its id."""
        image_id = secrets.token_hex(_ID_BYTES)
        self._values.put(sender, f"photo:{image_id}", as_jpeg(decode(content)), self._seconds)
        return image_id

    def get(self, sender: str, image_id: str) -> Image.Image | None:
        """Return one of this sender's photos."""
        stored = self._values.get(sender, f"photo:{image_id}") if image_id.isalnum() else None
        return decode(stored) if stored else None
