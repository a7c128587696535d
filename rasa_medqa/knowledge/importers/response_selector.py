"""Reads questions and answers from Rasa's ResponseSelector data."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.tables import Row
from rasa_medqa.files.yaml import read_yaml
from rasa_medqa.knowledge.entry import MOST_ALTERNATIVES

_ENTITY_MARK = re.compile(r"\[([^\]]+)\](?:\([^)]*\)|\{[^}]*\})")


def _yaml_files(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for file in sorted(path.rglob("*.y*ml")):
        is_hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
        if file.is_file() and not is_hidden:
            yield file


def _examples(listed: str | list[dict[str, Any]]) -> list[str]:
    if isinstance(listed, str):
        return re.findall(r"(?m)^\s*-\s*(.+)", listed)
    return [example["text"] for example in listed]


def response_selector_rows(path: Path) -> Iterator[Row]:
    """Join the examples of `faq/x` with the response `utter_faq/x`, in a file or a folder."""
    examples: dict[str, tuple[Path, list[str]]] = {}
    responses = {}
    for file in _yaml_files(path):
        content = read_yaml(file)
        try:
            for name, variants in (content.get("responses") or {}).items():
                responses[name] = next((v["text"] for v in variants if "text" in v), "")
            for block in content.get("nlu") or []:
                if "/" in block.get("intent", ""):
                    _, texts = examples.setdefault(block["intent"], (file, []))
                    texts.extend(_examples(block["examples"]))
        except (AttributeError, KeyError, TypeError):
            raise MedqaError(f"{file}: its `nlu` or `responses` are not in Rasa's form.") from None
    if not any(f"utter_{intent}" in responses for intent in examples):
        raise MedqaError(
            f"{path}: found no retrieval intent (faq/…) with its response. If they are in separate "
            "files, give the folder that holds both."
        )
    for intent, (file, texts) in examples.items():
        question, *others = [_ENTITY_MARK.sub(r"\1", text) for text in texts] or [""]
        values = {
            "id": intent,
            "question": question,
            "alternatives": others[:MOST_ALTERNATIVES],
            "answer": responses.get(f"utter_{intent}"),
        }
        yield Row(f"{file}, intent {intent}", values)
