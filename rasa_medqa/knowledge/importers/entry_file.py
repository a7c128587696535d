"""Reads entries from the files that people keep them in, and writes them back."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path

from bs4 import BeautifulSoup

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.atomic import replacing
from rasa_medqa.files.encoding import guess_encoding, read_lines
from rasa_medqa.files.rows import Remarks
from rasa_medqa.files.tables import (
    HeaderError,
    Row,
    is_json_lines,
    join_items,
    read_table,
    write_csv,
)
from rasa_medqa.knowledge.documents.blocks import Document, language_of
from rasa_medqa.knowledge.documents.lines import read_text
from rasa_medqa.knowledge.documents.pages import ReadPrint
from rasa_medqa.knowledge.documents.sections import section_rows
from rasa_medqa.knowledge.documents.web_pages import parsed, read_markdown, read_page
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.text import markdown
from rasa_medqa.text.normalise import normalise

from . import formats
from .cleaning import as_markdown, redacted, without_markup
from .columns import ALL_COLUMNS, COLUMNS, REQUIRED, id_for, parse_entry
from .crawler import Crawler
from .faq_markup import marked_rows, own_address
from .medquad import MedQuad, is_medquad
from .picture_files import PictureFinder
from .response_selector import response_selector_rows

__all__ = ["COLUMNS", "EntryFile", "id_for", "parse_entry", "write_entries"]

# An export or a faq.csv, of any release, has at least so many columns, and is meant as it is.
_OWN_FILE_COLUMNS = 9
# An error message quotes this many characters of its row's question.
_LONGEST_QUOTED = 40
_SENTENCE_ENDS = tuple("。.！!？?")


def _rewritten(row: Row, wording: Callable[[str], str], answer: Callable[[str], str]) -> Row:
    """Apply `wording` to a row's question and alternatives, and `answer` to its answer."""
    texts = {
        "question": wording(row.text("question")),
        "alternatives": list(map(wording, row.items("alternatives"))),
        "answer": answer(row.text("answer")),
    }
    return replace(row, values=row.values | texts)


def _with_hyperlinks(row: Row) -> Row:
    """A linked answer becomes a link. Any other linked cell gives the entry its link."""
    values = dict(row.values)
    answer = row.text("answer")
    if address := row.links.get("answer"):
        is_label = "\n" not in answer and "](" not in answer
        linked = markdown.link(answer, address) if is_label else answer
        is_kept = address in linked or linked != answer
        values["answer"] = linked if is_kept else f"{answer}\n{address}"
    others = [address for name, address in row.links.items() if name != "answer"]
    if "link" in row.links or (others and not row.text("link")):
        values["link"] = row.links.get("link", others[0])
    return replace(row, values=values)


@dataclass
class EntryFile:
    """A source's entries. Reading it notes the rows that it could not take as they were.

    `headers` names the column of a field. With `may_fetch`, a `.txt` of links is fetched.
    A document's ids are made from `origin`, and its scanned pages need `read_print`.
    """

    path: Path
    encoding: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    redact: bool = False
    origin: str = ""
    read_print: ReadPrint | None = None
    may_fetch: bool = True
    rejected: list[str] = field(default_factory=list)
    repeated: int = 0
    rival_answers: list[str] = field(default_factory=list)
    remarks: Remarks = field(default_factory=Remarks)
    medquad: MedQuad | None = None
    # An entry that would show a wrong encoding.
    sample: Entry | None = None

    def __post_init__(self) -> None:
        self.origin = self.origin or f"file:{self.path.name}"
        self._suffix = "" if self.path.is_dir() else self.path.suffix.lower()
        self._picture_finder = PictureFinder(self.path.parent, self.remarks.notes)

    @property
    def pictures(self) -> dict[str, bytes]:
        """The pictures of the entries that have been read, by their stored names."""
        return self._picture_finder.found

    @cached_property
    def document(self) -> Document | None:
        """The file's text, if it is a document and no list of questions and answers."""
        formats.refuse_unreadable(self.path)
        if self._suffix == ".pdf":
            from rasa_medqa.knowledge.documents.pdf_files import read_pdf

            formats.check_size(self.path, formats.MOST_DOCUMENT_BYTES)
            return read_pdf(self.path, self.read_print)
        if self._suffix == ".docx":
            from rasa_medqa.knowledge.documents.word_files import read_word_file

            formats.check_size(self.path, formats.MOST_DOCUMENT_BYTES)
            return read_word_file(self.path)
        try:
            if self._suffix in formats.MARKDOWN:
                return read_markdown(self._text())
            if self._suffix in formats.WEB_PAGES and not self._marked_rows:
                return read_page(self._page, self._link)
        except RecursionError:
            raise MedqaError(f"{self.path}: its markup is nested too deeply to be read.") from None
        if self._suffix == ".txt" and not self._links and not self._has_header():
            return read_text(self._text())
        return None

    def _text(self) -> str:
        formats.check_size(self.path, formats.MOST_TEXT_BYTES)
        self.remarks.encoding = self.encoding or guess_encoding(self.path)
        return "".join(read_lines(self.path, self.remarks.encoding))

    @cached_property
    def _page(self) -> BeautifulSoup:
        # Not by the page's own declaration, which stays behind when an editor saves it anew.
        return parsed(self._text())

    @cached_property
    def _link(self) -> str:
        return own_address(self._page) if self._suffix in formats.WEB_PAGES else ""

    @cached_property
    def _marked_rows(self) -> list[Row]:
        return marked_rows(self._page, str(self.path), self._link)

    @cached_property
    def _links(self) -> list[str]:
        """The lines of a text file that is a list of links."""
        links: list[str] = []
        for line in map(str.strip, read_lines(self.path, self.encoding)):
            if not line or line.startswith("#"):
                continue
            if not links and not markdown.WEB_ADDRESS.match(line):
                break
            links.append(line)
        return list(dict.fromkeys(links))

    def _table_rows(self) -> Iterator[Row]:
        chosen = {name: (f"={header}",) for name, header in self.headers.items()}
        return read_table(self.path, ALL_COLUMNS | chosen, REQUIRED, self.encoding, self.remarks)

    def _has_header(self) -> bool:
        try:
            next(self._table_rows(), None)
        except HeaderError:
            return bool(self.headers)
        return True

    def _rows(self) -> Iterable[Row]:
        if self.document:
            self._picture_finder.within_file = self.document.pictures
            return section_rows(self.document, self.path, self.origin, self.remarks, self._link)
        if is_medquad(self.path):
            self.medquad = MedQuad(self.path)
            return self.medquad
        if self._suffix in formats.WEB_PAGES:
            return self._marked_rows
        if self._suffix in formats.YAML or self.path.is_dir():
            return response_selector_rows(self.path)
        if self._suffix == ".txt" and self._links:
            if not self.may_fetch:
                raise MedqaError(
                    f"{self.path} is a list of links. Only `medqa kb import` of that file by "
                    "itself fetches them."
                )
            return Crawler().rows(self._links)
        return self._table_rows()

    def _entry(self, row: Row) -> Entry:
        self._note_cut_answer(row)
        if not self.document and len(row.values) < _OWN_FILE_COLUMNS:
            row = _rewritten(row, without_markup, as_markdown)
        if row.links:
            row = _with_hyperlinks(row)
        if "![" in row.text("answer"):
            answer = self._picture_finder.rewritten(row.text("answer"), row.place)
            row = replace(row, values=row.values | {"answer": answer})
        if self.redact:
            row = _rewritten(row, redacted, redacted)
        return parse_entry(row)

    def _note_cut_answer(self, row: Row) -> None:
        """A comma without quotes moves the end of an answer into the next column."""
        following = row.after_comma.get("answer", "").strip()
        if not following or row.text("answer").endswith(_SENTENCE_ENDS):
            return
        rules = language_of(following).documents
        folded = normalise(following)
        reads_like_advice = rules.dose.search(folded) and rules.warning.search(folded)
        if row.is_ragged or reads_like_advice or following.endswith("。"):
            self.remarks.notes.append(
                f"{row.place}: “{following}” is in the next column, and not in the answer. "
                "If it belongs there, put quotes around the answer."
            )

    def __iter__(self) -> Iterator[Entry]:
        digests: dict[str, str] = {}
        for row in self._rows():
            try:
                entry = self._entry(row)
                if not entry.id:
                    entry = self._with_id(entry, digests)
                digest = entry.digest
                if digests.get(entry.id, digest) != digest:
                    raise row.error(f"an earlier row also has the id {entry.id}")
            except MedqaError as error:
                self.rejected.append(_with_question(str(error), row))
                continue
            if entry.id in digests:
                self.repeated += 1
                continue
            digests[entry.id] = digest
            if not self.sample or (_is_ascii(self.sample) and not _is_ascii(entry)):
                self.sample = entry
            yield entry

    def _with_id(self, entry: Entry, digests: dict[str, str]) -> Entry:
        """Name an entry after its question, so that an edited answer replaces the old one."""
        stem = id_for(entry.question)
        named = replace(entry, id=stem)
        number = 1
        while named.id in digests and digests[named.id] != named.digest:
            number += 1
            named = replace(entry, id=f"{stem}-{number}")
        # A question with several answers is reported once, at its second.
        if number == 2 and named.id not in digests:
            self.rival_answers.append(entry.question)
        return named


def _is_ascii(entry: Entry) -> bool:
    return entry.question.isascii() and entry.answer.isascii()


def _with_question(message: str, row: Row) -> str:
    """People know a row by its question sooner than by its number."""
    question = " ".join(str(row.values.get("question") or "").split())[:_LONGEST_QUOTED]
    return message if question in message else f"{message} ({question})"


def write_entries(
    path: Path, entries: Iterable[Entry], columns: Iterable[str] = ALL_COLUMNS
) -> None:
    """Write CSV or JSON Lines, by the file's name, as `EntryFile` reads them."""
    if path.suffix.lower() not in (".csv", ".jsonl"):
        raise MedqaError(f"{path}: the name should end in .csv or .jsonl.")
    header = list(columns)

    def cells(entry: Entry) -> list[str]:
        values = entry.to_json() | {"alternatives": join_items(entry.alternatives)}
        return [values[name] for name in header]

    with replacing(path) as draft:
        if not is_json_lines(path):
            write_csv(draft, header, map(cells, entries))
            return
        with draft.open("w", encoding="utf-8") as file:
            for entry in entries:
                file.write(json.dumps(asdict(entry), ensure_ascii=False) + "\n")
