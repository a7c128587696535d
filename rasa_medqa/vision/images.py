"""Decodes whatever a phone sends into a small, upright RGB picture without metadata."""

from __future__ import annotations

import io
import warnings
from pathlib import Path

import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from rasa_medqa.errors import MedqaError

MOST_BYTES, MOST_PIXELS = 20 << 20, 52_000_000
# Enough for the print of a lab report.
LONGEST_SIDE = 2000
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "HEIF")
# These decode at full size with several copies; a JPEG is scaled as it is read.
_MOST_PIXELS_OF = {"PNG": 25_000_000, "WEBP": 25_000_000, "GIF": 25_000_000, "BMP": 25_000_000}
pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


class BadImageError(MedqaError):
    """`fault` is `too_large` or `unreadable`."""

    def __init__(self, fault: str, cause: str) -> None:
        super().__init__(cause)
        self.fault = fault


def decode(content: bytes) -> Image.Image:
    """Return the picture, or the first frame. Its size is checked before any pixel is read."""
    if len(content) > MOST_BYTES:
        raise BadImageError("too_large", f"the file is larger than {MOST_BYTES >> 20} MB")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
            most = _MOST_PIXELS_OF.get(image.format or "", MOST_PIXELS)
            if image.width * image.height > most:
                raise BadImageError("too_large", f"it has more than {most // 10**6} megapixels")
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


def _flattened(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda value: value * (1 / 256)).convert("L")
    elif image.mode in ("P", "1"):
        image = image.convert("RGBA")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), reducing_gap=1.0)
    upright = ImageOps.exif_transpose(image).convert("RGBA")
    # A new picture has none of the old one's EXIF, XMP or comments.
    page = Image.new("RGB", upright.size, "white")
    page.paste(upright, mask=upright)
    return page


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
    image.save(buffer, "JPEG", quality=92)
    return buffer.getvalue()
