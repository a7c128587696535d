"""Rasa input channels. Name them in credentials.yml as `rasa_medqa.channels.<Class>`."""

from .rest import RestChannel
from .upload import UploadChannel

__all__ = ["RestChannel", "UploadChannel"]
