"""Opens text files in whichever encoding a spreadsheet or an editor saved them."""

from __future__ import annotations

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import charset_normalizer

from rasa_medqa.errors import MedqaError

# The library's names for the encodings that clinics use, and the names that `--encoding` takes.
_ENCODINGS = {
    "utf_8": "utf-8",
    "utf_16": "utf-16",
    "utf_16_le": "utf-16-le",
    "utf_16_be": "utf-16-be",
    "gb18030": "gb18030",
    # Big5, as Windows writes it.
    "cp950": "cp950",
    "cp1252": "windows-1252",
}
_SAMPLE_BYTES = 1 << 20
# By default the library refuses text that is full of digits and symbols, as tables of doses are.
_ANY_MESS = 10.0
# Invalid bytes, the zeros of UTF-16, and the scripts that GB18030 looks like by chance.
_NOT_UTF8 = re.compile("[\udc80-\udcff\0\u0400-\u07ff]")


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield cast("IO[bytes]", file)
    except (OSError, EOFError, zlib.error) as error:
        raise MedqaError(f"{path}: {getattr(error, 'strerror', None) or error}.") from None


def guess_encoding(path: Path) -> str:
    """Return the likeliest encoding of a file, which may be gzipped."""
    with _opened(path) as file:
        sample = file.read(_SAMPLE_BYTES) + file.readline()
    if len(sample) > _SAMPLE_BYTES and len(sample) % 2:
        # In UTF-16 that would be half of a line end.
        sample = sample.removesuffix(b"\n")
    # The library's ranking can misread a short UTF-8 file, which must always read rightly.
    if not _NOT_UTF8.search(sample.decode("utf-8", "surrogateescape")):
        return "utf-8"
    best = charset_normalizer.from_bytes(
        sample, cp_isolation=list(_ENCODINGS), threshold=_ANY_MESS, preemptive_behaviour=False
    ).best()
    if best is None:
        raise MedqaError(
            f"{path}: not text in UTF-8, UTF-16, GB18030, Big5 or Windows-1252. Save it as UTF-8."
        )
    return _ENCODINGS.get(best.encoding, best.encoding)


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Yield the lines of a file, which may be gzipped, with their line ends."""
    encoding = encoding or guess_encoding(path)
    try:
        with _opened(path) as file:
            for line in io.TextIOWrapper(file, encoding, newline=""):
                # Drop a byte order mark, NULs, and the end-of-file mark of DOS.
                yield line.lstrip("\ufeff").replace("\0", "").removesuffix("\x1a")
    except UnicodeError:
        raise MedqaError(f"{path}: not all of it is {encoding} text. Save it as UTF-8.") from None
    except LookupError:
        raise MedqaError(f"There is no encoding called {encoding!r}.") from None
