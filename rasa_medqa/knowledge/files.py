"""Reads entries from the files that people keep them in, and writes them back."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.atomic import replacing
from rasa_medqa.files.tables import Row, is_json_lines, join_items, read_table, write_csv
from rasa_medqa.text.normalise import normalise, squeeze

from . import entry as limits
from .entry import Entry

COLUMNS = {
    "id": ("编号",),
    "question": ("title", "query", "q", "问题", "标准问", "标准问题", "标题", "ask"),
    "alternatives": ("alternative", "similar questions", "相似问", "相似问题", "扩展问"),
    "answer": ("a", "response", "答案", "回答", "回复"),
    "topic": ("focus", "主题"),
    "source": ("来源", "出处"),
    "link": ("url", "链接"),
    "reviewer": ("审核人",),
    "review_date": ("审核日期",),
}


def _entry(row: Row) -> Entry:
    texts = {
        name: row.text(name, required=name in ("question", "answer"))
        for name in COLUMNS
        if name != "alternatives"
    }
    alternatives = tuple(text for text in row.items("alternatives") if text != texts["question"])
    for name, length, most in (
        (
            "the question",
            max(map(len, (texts["question"], *alternatives))),
            limits.LONGEST_QUESTION,
        ),
        ("the answer", len(texts["answer"]), limits.LONGEST_ANSWER),
        ("the id", len(texts["id"]), limits.LONGEST_ID),
    ):
        if length > most:
            raise row.error(f"{name} has {length} characters, and may have {most}")
    if len(alternatives) > limits.MOST_ALTERNATIVES:
        raise row.error(f"an entry may have {limits.MOST_ALTERNATIVES} alternatives")
    if not squeeze(texts["question"]):
        raise row.error("the question has no words")
    return Entry(alternatives=alternatives, **texts)


@dataclass
class EntryFile:
    """A file's entries. Reading it notes the rows that it could not take as they were."""

    path: Path
    encoding: str | None = None
    rejected: list[str] = field(default_factory=list)
    repeated: int = 0
    rival_answers: list[str] = field(default_factory=list)

    def __iter__(self) -> Iterator[Entry]:
        digests: dict[str, str] = {}
        for row in read_table(self.path, COLUMNS, ["question", "answer"], self.encoding):
            try:
                entry = _entry(row)
                entry = entry if entry.id else self._with_id(entry, digests)
                if digests.get(entry.id, entry.digest) != entry.digest:
                    raise row.error(f"an earlier row also has the id {entry.id}")
            except MedqaError as error:
                self.rejected.append(str(error))
                continue
            if entry.id in digests:
                self.repeated += 1
            else:
                digests[entry.id] = entry.digest
                yield entry

    def _with_id(self, entry: Entry, digests: dict[str, str]) -> Entry:
        """Name an entry after its question, so that an edited answer replaces the old one."""
        question = "".join(normalise(entry.question).split()).rstrip("?。")
        stem = "q" + hashlib.sha256(question.encode()).hexdigest()[:12]
        named, number = replace(entry, id=stem), 1
        while digests.get(named.id, named.digest) != named.digest:
            number += 1
            named = replace(entry, id=f"{stem}-{number}")
        if number == 2 and named.id not in digests:
            self.rival_answers.append(entry.question)
        return named


def write_entries(path: Path, entries: Iterable[Entry]) -> None:
    """Write CSV or JSON Lines, by the file's name, as `EntryFile` reads them."""
    if path.suffix.lower() not in (".csv", ".jsonl"):
        raise MedqaError(f"{path}: the name should end in .csv or .jsonl.")
    with replacing(path) as draft:
        if is_json_lines(path):
            with draft.open("w", encoding="utf-8") as file:
                file.writelines(
                    json.dumps(asdict(entry), ensure_ascii=False) + "\n" for entry in entries
                )
        else:
            records = ({**asdict(e), "alternatives": join_items(e.alternatives)} for e in entries)
            write_csv(
                draft, list(COLUMNS), ([record[name] for name in COLUMNS] for record in records)
            )
