"""Rasa input channels. Name them in credentials.yml as `rasa_medqa.channels.<Class>`."""

from .rest import RestChannel
from .upload import UploadChannel
from .web import WebChannel

__all__ = ["RestChannel", "UploadChannel", "WebChannel"]
