"""Chinese for the messages that the core words in English, from the table in chinese.yml."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.yaml import read_yaml

TABLE = Path(__file__).with_suffix(".yml")
PLACEHOLDER = re.compile(r"\{(\w+)\}")
# These placeholders hold words of our own. Any other holds the user's, which stay as they are.
_PHRASES = ("phrase", "advice", "place")
# A longer message is none of ours, and matching it could take long.
_LONGEST = 3000


def _pattern(english: str) -> re.Pattern[str]:
    """Turn a template into a regular expression, with a group for each placeholder."""
    pattern = ""
    done = 0
    for placeholder in PLACEHOLDER.finditer(english):
        name = placeholder[1]
        value = r"\d+" if name == "number" else ".+?"
        pattern += re.escape(english[done : placeholder.start()]) + f"(?P<{name}>{value})"
        done = placeholder.end()
    return re.compile(pattern + re.escape(english[done:]), re.DOTALL)


def _compiled(pairs: dict[str, str]) -> list[tuple[re.Pattern[str], str]]:
    return [(_pattern(english), chinese) for english, chinese in pairs.items()]


@cache
def _templates() -> dict[str, list[tuple[re.Pattern[str], str]]]:
    table = read_yaml(TABLE)
    sentences = dict(table["sentences"])
    for english, chinese in table["causes"].items():
        sentences[f"{{place}}: {english}."] = f"{{place}}：{chinese}。"
        sentences[f"{{place}}: {english}. ({{question}})"] = (
            f"{{place}}：{chinese}。（{{question}}）"
        )
    phrases = table["phrases"] | table["causes"]
    return {"sentences": _compiled(sentences), "phrases": _compiled(phrases)}


def _in_chinese(text: str, kind: str) -> str:
    for pattern, chinese in _templates()[kind]:
        if found := pattern.fullmatch(text):
            values = found.groupdict()
            for name in values.keys() & _PHRASES:
                values[name] = _in_chinese(values[name], "phrases")
            return chinese.format_map(values)
    return text


def translated(message: str, language: str) -> str:
    """Return a message in the page's language, or as it is if the table lacks it."""
    if language != "zh" or len(message) > _LONGEST:
        return message
    return _in_chinese(message, "sentences")


def message_of(error: MedqaError, language: str) -> str:
    """Return an error's message in the page's language."""
    if language != "zh":
        return str(error)
    if error.zh:
        return error.zh
    message = translated(str(error), language)
    return message if message != str(error) else f"操作没有完成：{message}"
