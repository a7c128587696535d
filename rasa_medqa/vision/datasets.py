"""Reads captioned images, and caches their region vectors."""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from huggingface_hub import cached_assets_path

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.encoding import read_lines
from rasa_medqa.files.tables import read_table
from rasa_medqa.models.captioner.examples import Captioned
from rasa_medqa.models.captioner.resnet import CHANNELS, GRID, Encoder
from rasa_medqa.progress import track

from .images import read_image

_BYTES_AN_IMAGE = GRID * GRID * CHANNELS * np.dtype(np.float16).itemsize
_NAME_DIGITS = 16


def read_captioned(path: Path, language: str, images: Path | None = None) -> list[Captioned]:
    """Read COCO's caption JSON, or rows of `image` with captions under the language's code."""
    is_coco = path.suffix.lower() == ".json"
    rows = _coco(path, images) if is_coco else _table(path, language, images or path.parent)
    if not rows:
        raise MedqaError(f"{path} holds no captions.")
    if missing := next((row.image for row in rows if not row.image.is_file()), None):
        raise MedqaError(f"{path} names {missing}, which is missing. --images names the folder.")
    return rows


def _table(path: Path, language: str, images: Path) -> list[Captioned]:
    columns = {"image": (), "texts": (language, "captions", "caption")}
    rows = []
    for row in read_table(path, columns, columns):
        image = images / row.text("image", required=True)
        if not row.items("texts"):
            raise row.error(f"no captions under '{language}' or 'captions'")
        rows.append(Captioned(image, tuple(row.items("texts"))))
    return rows


def _coco(path: Path, images: Path | None) -> list[Captioned]:
    try:
        content = json.loads("".join(read_lines(path)))
        captions = defaultdict(list)
        for note in content["annotations"]:
            captions[note["image_id"]].append(note["caption"].strip())
        named = [(row["file_name"], captions[row["id"]]) for row in content["images"]]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise MedqaError(f"{path} is not COCO's JSON of `images` and `annotations`.") from None
    # COCO unpacks as annotations/captions_val2017.json and val2017/.
    usual = (path.parent.parent / path.stem.removeprefix("captions_"), path.parent / "images")
    folder = images or next((folder for folder in usual if folder.is_dir()), path.parent)
    return [Captioned(folder / name, tuple(texts)) for name, texts in named if texts]


def cached_regions(rows: Sequence[Captioned], resnet_folder: str = "") -> np.ndarray:
    """Return every image's regions from a file on disk, encoding those that it lacks."""
    stamps = [(str(r.image.resolve()), r.image.stat().st_mtime_ns) for r in rows]
    name = hashlib.sha256(repr(stamps).encode()).hexdigest()[:_NAME_DIGITS]
    path = Path(cached_assets_path("rasa-medqa", "regions")) / f"{name}.f16"
    with path.open("ab") as file:
        done = file.tell() // _BYTES_AN_IMAGE
        if done < len(rows):
            # An interrupted run may have left part of an image.
            file.truncate(done * _BYTES_AN_IMAGE)
            encode = Encoder(resnet_folder)
            for row in track(rows[done:], "Encoding images", len(rows) - done):
                file.write(encode(read_image(row.image)).astype(np.float16).tobytes())
    return np.memmap(path, np.float16, "r", shape=(len(rows), GRID * GRID, CHANNELS))
