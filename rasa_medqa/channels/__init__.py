"""Rasa input channels. Name them in credentials.yml as `rasa_medqa.channels.<Class>`."""

from .rest import RestChannel

__all__ = ["RestChannel"]
