"""Pictures made for the tests."""

import io

from PIL import Image, ImageDraw, ImageFont


def saved(image, kind="JPEG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def printed(*lines):
    page = Image.new("RGB", (900, 90 * len(lines) + 60), "white")
    for number, line in enumerate(lines):
        ImageDraw.Draw(page).text((40, 30 + 90 * number), line, "black", ImageFont.load_default(48))
    return page


def two_colours():
    picture = Image.new("RGB", (120, 80), "red")
    picture.paste("blue", (60, 0, 120, 80))
    return picture
