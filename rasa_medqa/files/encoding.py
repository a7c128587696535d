"""Opens text files in whichever encoding a spreadsheet or an editor saved them."""

from __future__ import annotations

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

from rasa_medqa.errors import MedqaError
from rasa_medqa.text.normalise import normalise

_SAMPLE_BYTES = 1 << 20


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Yield the lines of a file, which may be gzipped, with their line ends."""
    try:
        with _open(path) as file:
            if not encoding:
                encoding = _detect(path, file.read(_SAMPLE_BYTES))
                file.seek(0)
            for line in io.TextIOWrapper(file, encoding, newline=""):
                yield line.lstrip("\ufeff").replace("\0", "").removesuffix("\x1a")
    except UnicodeError:
        raise MedqaError(f"{path}: not all of it is {encoding} text. Save it as UTF-8.") from None
    except LookupError:
        raise MedqaError(f"There is no encoding called {encoding!r}.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise MedqaError(f"{path}: {getattr(error, 'strerror', None) or error}.") from None


def _open(path: Path) -> IO[bytes]:
    return cast("IO[bytes]", gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


def _detect(path: Path, sample: bytes) -> str:
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if sample.count(b"\0") > len(sample) / 100:
        return "utf-16-le" if sample[1::2].count(0) > sample[::2].count(0) else "utf-16-be"
    if _decode(sample, "utf-8") is not None:
        return "utf-8"
    lenient = sample.decode("utf-8", "replace")
    if lenient.count("\ufffd") < sum(not char.isascii() for char in lenient) / 5:
        line = lenient.count("\n", 0, lenient.index("\ufffd")) + 1
        raise MedqaError(f"{path}, line {line}: a damaged character in a UTF-8 file. Retype it.")
    readings = {name: _decode(sample, name) for name in ("gb18030", "cp950")}
    scores = {name: _everyday_share(text) for name, text in readings.items() if text}
    if not scores or max(scores.values()) < 0.7:
        raise MedqaError(f"{path}: not text in UTF-8, UTF-16, GB18030 or Big5. Save it as UTF-8.")
    return max(scores, key=scores.__getitem__)


def _decode(sample: bytes, encoding: str) -> str | None:
    try:
        return codecs.getincrementaldecoder(encoding)().decode(sample, len(sample) < _SAMPLE_BYTES)
    except UnicodeDecodeError:
        return None


def _everyday_share(text: str) -> float:
    """Text read in the wrong Chinese encoding is full of rare characters."""
    letters = [
        char for char in normalise(text[:5000]) if not char.isascii() and char not in "。、“”"
    ]
    common = sum(b"\xb0" <= char.encode("gb2312", "ignore")[:1] <= b"\xd7" for char in letters)
    return common / len(letters) if letters else 1.0
