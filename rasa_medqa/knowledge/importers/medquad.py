"""Reads MedQuAD: its XML in a file, a folder or a zip, or its entries as JSON Lines."""

from __future__ import annotations

import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.archives import checked_members
from rasa_medqa.files.tables import Row, is_json_lines, read_table
from rasa_medqa.terms.lexicon import Lexicon, Term
from rasa_medqa.text.en import ENGLISH
from rasa_medqa.text.en.words import idf, is_common
from rasa_medqa.text.normalise import normalise

_FIELDS = dict.fromkeys(
    ("id", "question", "answer", "topic", "intent", "source", "url", "synonyms"), ()
)
_LARGEST_FILE = 5 << 20
# A longer topic is a title, and no name.
_MOST_WORDS = 7
# A word with a higher IDF names a disease even without "disease" after it.
_NAME_IDF = 0.92
_PAIR_TAG = re.compile(rb"<(?:qa)?pairs?\b", re.IGNORECASE)
# So many XML files are looked at to tell MedQuAD from a folder of leaflets.
_SAMPLED_FILES = 20
_OPENING_QUESTION = re.compile(r"([A-Z][^?\n]{4,200}\?)\s*")
# A question with this share of another's words repeats it.
_REPEATED_SHARE = 0.75
# The title of a page or of a list whose items were not collected.
_MENU_TITLE = re.compile(r"[^.\n]{0,80}:|(?:frequently asked|faqs?\b|topics$)[^.]{0,60}", re.I)
_LIST_OF_LINKS = re.compile(
    r"These resources (?:address|from)|[^\n]{0,150} is available at (?:www\.|http)\S+$"
)
# A leaflet's title is no term.
_TITLE = re.compile(r"[:?]|\b(?:what|how|your?|about|guide|for|in|and|i)\b")


def is_medquad(path: Path) -> bool:
    """Tell by a source's first files, or by its first record."""
    if path.is_dir() or path.suffix.lower() == ".zip":
        first_files = islice(_files(path), _SAMPLED_FILES)
        return any(_PAIR_TAG.search(content) for _, content in first_files)
    if is_json_lines(path) and ".jsonl" in path.name:
        first = next(iter(read_table(path, _FIELDS, [])), None)
        required = set(_FIELDS) - {"synonyms"}
        return first is not None and required.issubset(first.values)
    return path.suffix.lower() == ".xml"


def _files(path: Path) -> Iterator[tuple[str, bytes]]:
    if path.suffix.lower() != ".zip":
        files = sorted(path.rglob("*.xml")) if path.is_dir() else [path]
        for file in files:
            yield str(file), file.read_bytes()
        return
    names = sorted(member.filename for member in checked_members(path))
    try:
        with zipfile.ZipFile(path) as archive:
            for name in names:
                if name.endswith(".xml") and "__MACOSX" not in name:
                    yield f"{path}/{name}", archive.open(name).read(_LARGEST_FILE)
    except (zipfile.BadZipFile, zlib.error):
        raise MedqaError(f"{path} is damaged, or is no zip file.") from None


def _texts(element: Element, *tags: str) -> list[str]:
    """A few files spell their tags in another case, or by another name."""
    return ["".join(e.itertext()).strip() for e in element.iter() if e.tag.lower() in tags]


def _xml_rows(path: Path) -> Iterator[Row]:
    for place, content in _files(path):
        try:
            root = fromstring(content)
        except (ParseError, ValueError) as error:
            yield Row(place, {}, f"not valid XML ({error})")
            continue
        source = root.get("source") or root.get("corpus") or ""
        number = root.get("id") or root.get("docid") or root.get("fid") or Path(place).stem
        shared = {"source": source, "url": root.get("url"), "synonyms": _texts(root, "synonym")}
        shared["topic"] = "".join(_texts(root, "focus", "doctitle-focus")[:1])
        shared["category"] = "".join(_texts(root, "category")[:1])
        pairs = [element for element in root.iter() if element.tag.lower() in ("qapair", "pair")]
        for position, pair in enumerate(pairs, 1):
            texts = {name: "".join(_texts(pair, name)) for name in ("question", "answer")}
            # CancerGov's files share ids, and differ in their names.
            stem = Path(place).stem if Path(place).stem.startswith(number) else number
            yield Row(
                f"{place}, pair {position}",
                {"id": f"{source}_{stem}_Sec{pair.get('pid') or position}", **texts, **shared},
            )


def _short_name(topic: str) -> list[str]:
    """People write Huntington's for Huntington disease, but not Kidney for Kidney disease."""
    named = re.fullmatch(r"(?:Parasites - )?(.{5,}?)(?i: disease| syndrome)?", topic)
    if not named or named[1] == topic:
        return []
    words = re.findall("[a-z]{3,}", named[1].lower())
    return [named[1]] if any(idf(word) > _NAME_IDF for word in words) else []


def _aspects(question: str) -> set[str]:
    folded = normalise(question)
    return {name for name, cue in ENGLISH.questions.aspects.items() if cue.search(folded)}


def _repeats(opening: str, question: str) -> bool:
    """Tell whether two questions ask the same about the same thing."""
    rare = {word for word in re.findall("[a-z]{3,}", normalise(question)) if not is_common(word)}
    asks_same = _aspects(opening) & _aspects(question) or not _aspects(opening + " " + question)
    names_same = not rare or any(word in normalise(opening) for word in rare)
    stems = set(ENGLISH.units(normalise(question)))
    shared = stems.intersection(ENGLISH.units(normalise(opening)))
    return len(shared) >= _REPEATED_SHARE * len(stems) or bool(asks_same and names_same)


def _answer_of(row: Row) -> str:
    """Return a pair's answer, or nothing if it is only a question or the title of a menu."""
    lines = [" ".join(line.split()) for line in re.split(r"\n|\s{3,}(?=-)", row.text("answer"))]
    answer = "\n".join(filter(None, lines))
    opening = _OPENING_QUESTION.match(answer)
    if opening and ". " not in opening[1]:
        rest = answer[opening.end() :]
        # "Yes" needs its question.
        is_reply = re.match(r"(?:Yes|No|If so)[.,]", rest)
        if not rest or (_repeats(opening[1], row.text("question")) and not is_reply):
            answer = rest
    return "" if _MENU_TITLE.fullmatch(answer) else answer


class MedQuad:
    """Reading the rows counts the pairs without an answer, and gathers the topics as terms."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._terms: list[Term] = []
        self.unanswered = 0

    @property
    def terms(self) -> list[Term]:
        """The topics, each with its synonyms."""
        return Lexicon(self._terms).terms

    def _note_topic(self, row: Row) -> None:
        def is_name(text: str) -> bool:
            is_title = _aspects(text) or _TITLE.search(normalise(text))
            return len(text) > 2 and len(text.split()) <= _MOST_WORDS and not is_title

        category = row.text("category")
        if category == "Other" or not is_name(topic := row.text("topic")):
            return
        kind = "drug" if category == "Drug" else "disease"
        # An abbreviation such as ALL or HAS would claim an everyday word.
        aliases = [
            synonym
            for synonym in row.items("synonyms")
            if is_name(synonym) and not is_common(normalise(synonym))
        ]
        self._terms.append(Term(topic, kind, (*aliases, *_short_name(topic))))

    def __iter__(self) -> Iterator[Row]:
        is_json = is_json_lines(self._path)
        rows = read_table(self._path, _FIELDS, []) if is_json else _xml_rows(self._path)
        is_empty = True
        for row in rows:
            is_empty = False
            if row.fault:
                yield row
            elif answer := _answer_of(row):
                self._note_topic(row)
                yield _cleaned(row, answer)
            else:
                self.unanswered += 1
        if is_empty:
            raise MedqaError(f"{self._path} holds no pairs in MedQuAD's form.")


def _cleaned(row: Row, answer: str) -> Row:
    question = re.sub(r"[\s?]*\?$", "?", row.text("question"))
    if _LIST_OF_LINKS.match(answer) and row.text("topic"):
        # Under the question that it does answer, it ranks below a real answer to the other.
        question = f"Which websites have further reading on {row.text('topic')}?"
    values = {
        "id": row.text("id"),
        "topic": row.text("topic"),
        "question": question,
        "answer": answer,
        "source": f"{row.text('source')}, in MedQuAD (CC BY 4.0)",
        "link": row.text("url"),
    }
    return Row(row.place, values)
