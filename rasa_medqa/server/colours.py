"""Adjusts a clinic's colour until text in it, and on it, can be read."""

from __future__ import annotations

from collections.abc import Sequence

# WCAG 2's least contrast for ordinary text, and its weights of red, green and blue.
_LEAST_CONTRAST = 4.5
_WEIGHTS = (0.2126, 0.7152, 0.0722)
# What WCAG 2 adds to each luminance for ambient light.
_FLARE = 0.05
# The way from a colour to black or white is tried in so many steps.
_STEPS = 50
# The backgrounds of a message in colours.css.
_LIGHT_CARD = "#ffffff"
_DARK_CARD = "#1e2826"


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour.removeprefix("#"))


def _linear(channel: int) -> float:
    """Undo sRGB's gamma."""
    share = channel / 255
    return share / 12.92 if share <= 0.04045 else float(((share + 0.055) / 1.055) ** 2.4)


def _luminance(channels: Sequence[int]) -> float:
    return sum(weight * _linear(value) for weight, value in zip(_WEIGHTS, channels, strict=True))


def contrast(one: str, other: str) -> float:
    """Return the contrast of two `#rrggbb` colours, from 1 to 21."""
    darker, lighter = sorted([_luminance(_channels(one)), _luminance(_channels(other))])
    return (lighter + _FLARE) / (darker + _FLARE)


def _readable(colour: str, background: str, towards: str) -> str:
    """Mix a colour with as little of `towards` as gives enough contrast with the background."""
    pairs = list(zip(_channels(colour), _channels(towards), strict=True))
    for step in range(_STEPS):
        channels = bytes(round(start + (end - start) * step / _STEPS) for start, end in pairs)
        mixed = f"#{channels.hex()}"
        if contrast(mixed, background) >= _LEAST_CONTRAST:
            return mixed
    return towards


def for_light_page(colour: str) -> str:
    """Return the colour, darkened no more than it must be."""
    return _readable(colour, _LIGHT_CARD, "#000000")


def for_dark_page(colour: str) -> str:
    """Return the colour, lightened no more than it must be."""
    return _readable(colour, _DARK_CARD, "#ffffff")
