"""Decodes whatever a phone sends into a small, upright RGB picture without metadata."""

from __future__ import annotations

import io
import warnings
from pathlib import Path

import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from rasa_medqa.errors import MedqaError

_MOST_MEGABYTES = 20
MOST_BYTES = _MOST_MEGABYTES * 1024 * 1024
# A JPEG is scaled as it is read, so a 50-megapixel camera's picture costs little memory.
_MOST_CAMERA_PIXELS = 52_000_000
_CAMERA_FORMATS = ("JPEG", "HEIF")
# These decode at full size, with several copies.
_MOST_OTHER_PIXELS = 25_000_000
_OTHER_FORMATS = ("PNG", "WEBP", "GIF", "BMP")
# The widest phones, scrolled for 20,000 pixels.
_MOST_SCROLLED_PIXELS = 30_000_000
# Enough for the print of a lab report.
_PHOTO_SIZE = (2000, 2000)
# A scrolled screenshot keeps its length, or its print would be too small to read.
_SCROLLED_SIZE = (1280, 24_000)
# One phone screen is up to about 2.3 times as tall as it is wide.
_SCROLLED_ASPECT = 2.5
# White, black and grey: what may be put behind a transparent picture, the likeliest first.
_BACKGROUNDS = (255, 0, 128)
# Print that is nearer than this to its background, of 255 levels, is hard to read.
_LEAST_CONTRAST = 80
_JPEG_QUALITY = 92

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


class BadImageError(MedqaError):
    """`fault` is `too_large` or `unreadable`."""

    def __init__(self, fault: str, cause: str) -> None:
        super().__init__(cause)
        self.fault = fault


def is_scrolled(image: Image.Image) -> bool:
    """Tell whether a picture is as long as a screenshot of several screens."""
    return image.height > _SCROLLED_ASPECT * image.width


def decode(content: bytes) -> Image.Image:
    """Return the picture, or the first frame. Its size is checked before any pixel is read."""
    if len(content) > MOST_BYTES:
        raise BadImageError("too_large", f"the file is larger than {_MOST_MEGABYTES} MB")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            image = Image.open(io.BytesIO(content), formats=_CAMERA_FORMATS + _OTHER_FORMATS)
            _check_pixels(image)
            return _flattened(image)
    except BadImageError:
        raise
    except Image.DecompressionBombError:
        raise BadImageError("too_large", "it has too many pixels") from None
    except UnidentifiedImageError:
        raise BadImageError("unreadable", "not a JPEG, PNG, HEIC, WebP, GIF or BMP image") from None
    except Exception:
        # Pillow's decoders raise many kinds of error on damaged data.
        raise BadImageError("unreadable", "the image is damaged") from None


def _check_pixels(image: Image.Image) -> None:
    most = _MOST_CAMERA_PIXELS
    if image.format in _OTHER_FORMATS:
        most = _MOST_SCROLLED_PIXELS if is_scrolled(image) else _MOST_OTHER_PIXELS
    if image.width * image.height > most:
        raise BadImageError("too_large", f"it has more than {most // 1_000_000} megapixels")


def _flattened(image: Image.Image) -> Image.Image:
    """Return the picture scaled down, upright, opaque and in RGB."""
    if image.mode.startswith("I"):  # Sixteen bits of grey.
        image = image.convert("I").point(lambda value: value * (1 / 256)).convert("L")
    elif image.mode in ("P", "1") or "transparency" in image.info:
        image = image.convert("RGBA")
    image.thumbnail(_SCROLLED_SIZE if is_scrolled(image) else _PHOTO_SIZE, reducing_gap=1.0)
    ImageOps.exif_transpose(image, in_place=True)
    background = _background_for(image)
    # A new picture has none of the old one's EXIF, XMP or comments.
    page = Image.new("RGB", image.size, (background, background, background))
    page.paste(image, mask=image.getchannel("A") if image.has_transparency_data else None)
    return page


def _background_for(image: Image.Image) -> int:
    """Return the level of grey that hides the least of what is drawn on a transparent picture."""
    if not image.has_transparency_data:
        return _BACKGROUNDS[0]
    histogram = image.convert("L").histogram(mask=image.getchannel("A"))

    def hidden_pixels(background: int) -> int:
        return sum(
            count
            for level, count in enumerate(histogram)
            if abs(level - background) < _LEAST_CONTRAST
        )

    return min(_BACKGROUNDS, key=hidden_pixels)


def read_image(path: Path) -> Image.Image:
    """Decode a file."""
    with path.open("rb") as file:
        try:
            return decode(file.read(MOST_BYTES + 1))
        except BadImageError as error:
            raise BadImageError(error.fault, f"{path}: {error}.") from None


def as_jpeg(image: Image.Image) -> bytes:
    """Return a decoded picture in the form that is stored."""
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=_JPEG_QUALITY)
    return buffer.getvalue()
