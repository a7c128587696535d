"""Which files can be imported, and what to do with those that cannot."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from rasa_medqa.errors import MedqaError
from rasa_medqa.files import workbooks
from rasa_medqa.files.archives import MEGABYTE, MOST_FILES, OLD_OFFICE_SIGNATURE, first_bytes

MARKDOWN = (".md", ".markdown")
WEB_PAGES = (".html", ".htm")
YAML = (".yml", ".yaml")
_TABLES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".gz", *workbooks.SUFFIXES)
READABLE = (".pdf", ".docx", ".txt", *MARKDOWN, *WEB_PAGES, *_TABLES)
MOST_DOCUMENT_BYTES = 50 * MEGABYTE
# A document of plain text or HTML is parsed whole, in memory.
MOST_TEXT_BYTES = 10 * MEGABYTE
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".heic")
_SAVE_AS_DOCX = "Open it in Word or WPS, and save it as .docx"
_UNREADABLE = {
    ".doc": ("a Word 97-2003 file", _SAVE_AS_DOCX),
    ".wps": ("a WPS Writer file", _SAVE_AS_DOCX),
    ".rtf": ("a Rich Text file", _SAVE_AS_DOCX),
    ".odt": ("an OpenDocument text", _SAVE_AS_DOCX),
    ".pages": ("a Pages file", "Export it as .docx"),
    ".et": ("a WPS spreadsheet", "Save it as .xlsx"),
    ".numbers": ("a Numbers spreadsheet", "Export it as .xlsx"),
    **dict.fromkeys((".ppt", ".pptx", ".dps"), ("a presentation", "Export it as a PDF")),
    **dict.fromkeys((".ofd", ".caj", ".xps"), ("a fixed-layout document", "Print it to a PDF")),
    **dict.fromkeys((".mht", ".mhtml"), ("a web archive", "Save the page as HTML")),
    **dict.fromkeys((".rar", ".7z", ".tar"), ("an archive", "Unpack it, and import the folder")),
    **dict.fromkeys(_PICTURES, ("a picture", "To have its text read, print it to a PDF")),
}
_RASA_DATA = re.compile(rb"(?m)^(?:nlu|responses):")


def refuse_unreadable(path: Path) -> None:
    """Refuse a format that has no reader by its name, and say what to do."""
    suffix = path.suffix.lower()
    if suffix in _UNREADABLE:
        name, advice = _UNREADABLE[suffix]
        raise MedqaError(f"{path} is {name} ({suffix}), which cannot be read. {advice}.")
    if suffix == ".docx" and first_bytes(path).startswith(OLD_OFFICE_SIGNATURE):
        raise MedqaError(
            f"{path} has a password, or is a renamed .doc file. {_SAVE_AS_DOCX} without a password."
        )


def check_size(path: Path, most_bytes: int) -> None:
    """Refuse a file that is missing or too large, without reading it."""
    first_bytes(path)  # It explains a file that cannot be opened.
    if path.stat().st_size > most_bytes:
        raise MedqaError(f"{path} is larger than {most_bytes // MEGABYTE} MB. Split it.")


def _visible_files(folder: Path) -> Iterator[Path]:
    """Leave out hidden files, Word's lock files, and what a browser saves beside a page."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$", "__MACOSX")) or path.is_symlink():
            continue
        if not path.is_dir():
            yield path
        elif not path.name.endswith(("_files", ".files")):
            yield from _visible_files(path)


def is_bot_folder(folder: Path) -> bool:
    """Tell whether a folder holds Rasa's training data."""
    files = (path for path in _visible_files(folder) if path.suffix.lower() in YAML)
    return any(_RASA_DATA.search(path.read_bytes()) for path in files)


def files_to_import(folder: Path) -> list[Path]:
    """Return a folder's documents and tables, also those that will be refused by their name."""
    known = {*READABLE, *_UNREADABLE, ".zip"} - set(_PICTURES)
    files = [path for path in _visible_files(folder) if path.suffix.lower() in known]
    if len(files) > MOST_FILES:
        raise MedqaError(f"{folder} holds more than {MOST_FILES} files. Import its parts.")
    if not files:
        raise MedqaError(f"{folder} holds no file that can be imported ({' '.join(READABLE)}).")
    return files
