"""`medqa caption`: what the bot sees in images."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from rasa_medqa.errors import MedqaError
from rasa_medqa.project.folder import Project

from .output import Json, emit

_WITHOUT_CAPTION = {
    "document": "a document or a package, so it gets no caption",
    "unfamiliar": "the captioner cannot tell what it shows",
    "unavailable": "captions are unavailable",
}


def caption(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...")],
    model: Annotated[Path | None, typer.Option(help="A trained captioner's folder.")] = None,
    attention: Annotated[
        bool,
        typer.Option(
            "--attention", help="Draw where each word looked, into NAME.attention.png here."
        ),
    ] = False,
    as_json: Json = False,
) -> None:
    """Caption images and read their print. A bad file is reported, and the rest are done."""
    from rasa_medqa.project.photos import open_viewer
    from rasa_medqa.vision.heatmaps import draw_attention
    from rasa_medqa.vision.images import read_image

    viewer = open_viewer(Project(), model)
    faults = []
    for path in images:
        try:
            image = read_image(path)
        except OSError as error:
            faults.append(f"{path}: {error.strerror}.")
            continue
        except MedqaError as error:
            faults.append(str(error))
            continue
        sight = viewer.look(image)
        record = {
            "image": str(path),
            "kind": sight.kind,
            "caption": sight.caption,
            "confidence": round(sight.detail.confidence, 3) if sight.detail else 0.0,
            "text": sight.text,
        }
        lines = [f"{path}: {sight.caption or _WITHOUT_CAPTION[sight.kind]}"]
        if sight.text:
            lines.append(f"  print: {' | '.join(sight.text.splitlines())}")
        if attention and sight.detail:
            drawing = f"{path.stem}.attention.png"
            record["attention"] = drawing
            draw_attention(image, sight.detail, Path(drawing))
            lines.append(f"  attention: {drawing}")
        emit(as_json, record, "\n".join(lines))
        if sight.fault:
            faults.append(f"{path} got no caption, for the reason above.")
    if faults:
        raise MedqaError("\n".join(faults))
