"""A bot's files as they would be after some additions. Nothing is written until `save`."""

from __future__ import annotations

import codecs
import difflib
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ruamel.yaml.error import YAMLError

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.atomic import replacing
from rasa_medqa.files.yaml import read_yaml
from rasa_medqa.files.yaml_text import Items, YamlText
from rasa_medqa.project.folder import Project
from rasa_medqa.project.sent_responses import SENT_RESPONSES

CONFIG = "config.yml"
OUR_DATA = "data/medqa.yml"
_VERSION = 'version: "3.1"\n'
_YAML = (".yml", ".yaml")


@dataclass(frozen=True)
class Change:
    """One file's text before and after. A new file has none before."""

    name: str
    before: str | None
    after: str

    def diff(self) -> str:
        """Return the change as a unified diff."""
        texts = (self.before or "").splitlines(), self.after.splitlines()
        return "\n".join(difflib.unified_diff(*texts, self.name, self.name, n=1, lineterm=""))


def name_of(item: object) -> str:
    """Return the name of a domain's intent or entity, which may come with properties."""
    return str(next(iter(item)) if isinstance(item, Mapping) else item)


class Draft:
    """The edited files, and `notes` on what the designer has to know or to decide."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.notes: list[str] = []
        self._texts: dict[str, str] = {}
        if not project.domain.exists():
            raise MedqaError(f"{project.root.resolve()} has neither domain.yml nor domain/.")
        if project.domain.is_dir():
            self.domain_file = "domain/medqa.yml"
            self._domain_files = {self.domain_file, *self._yaml_in("domain")}
        else:
            self.domain_file = "domain.yml"
            self._domain_files = {self.domain_file}

    def _yaml_in(self, folder: str) -> list[str]:
        paths = sorted((self.project.root / folder).rglob("*"))
        return [p.relative_to(self.project.root).as_posix() for p in paths if p.suffix in _YAML]

    def _stored(self, name: str) -> str | None:
        path = self.project.root / name
        try:
            return path.read_text("utf-8-sig") if path.exists() else None
        except UnicodeError:
            raise MedqaError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None

    def text(self, name: str) -> str | None:
        """Return a file's text, or None if there is no such file."""
        return self._texts[name] if name in self._texts else self._stored(name)

    def write(self, name: str, text: str) -> None:
        """Give a file a new text."""
        self._texts[name] = text

    def append(self, name: str, line: str) -> None:
        """Add a line to a file, which may be new."""
        text = self.text(name) or ""
        if text and not text.endswith("\n"):
            text += "\n"
        self.write(name, f"{text}{line}\n")

    def content(self, name: str) -> dict[str, Any]:
        """Return what a YAML file says."""
        if name in self._texts:
            return YamlText(self._texts[name]).content
        return read_yaml(self.project.root / name)

    def extend(self, name: str, key: str, items: Items, *, first: bool = False) -> None:
        """Add to a list or a mapping of a YAML file, and check that nothing else has changed."""
        if not items:
            return
        is_versioned = name in (OUR_DATA, self.domain_file)
        document = YamlText(self.text(name) or (_VERSION if is_versioned else ""))
        old: Any = self.content(name).get(key) or type(items)()
        if not isinstance(old, type(items)):
            kind = "a list" if isinstance(items, list) else "names with values"
            raise MedqaError(f"{name}: `{key}` should hold {kind}.")
        expected = document.content
        if isinstance(items, Mapping):
            expected[key] = dict(old) | dict(items)
        else:
            expected[key] = [*items, *old] if first else [*old, *items]
        if first:
            document.prepend(key, list(items))
        else:
            document.extend(key, items)
        self._write_checked(name, document, expected)

    def put(self, name: str, key: str, value: str) -> None:
        """Add a name that a YAML file lacks, with its value."""
        document = YamlText(self.text(name) or "")
        expected = document.content | {key: value}
        document.put(key, value)
        self._write_checked(name, document, expected)

    def comment_out(self, name: str, key: str, position: int) -> None:
        """Switch off an item of a YAML file's list."""
        document = YamlText(self.text(name) or "")
        expected = document.content
        del expected[key][position]
        document.comment_out(key, position)
        # A list whose last item is switched off reads as null.
        if not expected[key] and not document.content.get(key):
            expected[key] = document.content.get(key)
        self._write_checked(name, document, expected)

    def _write_checked(self, name: str, document: YamlText, expected: Mapping[str, Any]) -> None:
        """Take an edited text only if it parses to what the edit should give."""
        try:
            is_right = document.content == expected
        except YAMLError:
            is_right = False
        if not is_right:
            raise MedqaError(
                f"{name} cannot be edited safely, perhaps for its anchors. Nothing was changed."
            )
        self.write(name, document.text)

    def in_domain(self, section: str) -> set[str]:
        """Return the names in a section of the domain, over all its files."""
        names: set[str] = set()
        for file in self._domain_files:
            names.update(map(name_of, self.content(file).get(section) or ()))
        return names

    @cached_property
    def _own_data(self) -> list[dict[str, Any]]:
        names = (n for n in self._yaml_in("data") if n not in (OUR_DATA, SENT_RESPONSES))
        return [self.content(name) for name in names]

    def in_data(self, *sections: str) -> Iterator[dict[str, Any]]:
        """Yield the blocks of `nlu`, `rules` or `stories`, over all the training data."""
        for content in (*self._own_data, self.content(OUR_DATA)):
            for section in sections:
                yield from (item for item in content.get(section) or () if isinstance(item, dict))

    def changes(self) -> list[Change]:
        """Return the files that would differ."""
        changes = (Change(name, self._stored(name), text) for name, text in self._texts.items())
        return [change for change in changes if change.before != change.after]

    def save(self) -> None:
        """Write the changes. A file keeps its line endings, byte order mark and permissions."""
        for change in self.changes():
            path = (self.project.root / change.name).resolve()
            old = b"" if change.before is None else path.read_bytes()
            text = change.after.replace("\n", "\r\n") if b"\r\n" in old else change.after
            with replacing(path) as new:
                new.write_bytes(text.encode(_encoding(old)))
                if change.before is not None:
                    shutil.copymode(path, new)


def _encoding(content: bytes) -> str:
    return "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
