"""Makes a record of each section of a document: a question, the text as written, and a source."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from rasa_medqa.files.rows import Remarks, Row
from rasa_medqa.knowledge.entry import OCR
from rasa_medqa.text.language import Documents, Language
from rasa_medqa.text.normalise import normalise, squeeze

from .blocks import Block, Document, language_of
from .cutting import parts_of
from .headings import is_question
from .outline import Outline, Section, written

# A question names the title and this many headings, the innermost.
_MOST_HEADINGS = 3
# The report shows this many lines that were left out.
_MOST_SHOWN = 8
# It shows this many characters of each.
_LONGEST_SHOWN = 30


def section_rows(
    document: Document, path: Path, origin: str, remarks: Remarks, link: str = ""
) -> Iterator[Row]:
    """Yield a document's sections. Their ids stay the same in a new version from that origin."""
    language = language_of(" ".join(block.text for block in document.blocks))
    rules = language.documents
    outline = Outline(document, rules)
    title = outline.title or _title_from_name(path, outline, language)
    remarks.notes += [f"{path}: {note}." for note in document.notes]
    if outline.left_out:
        shown = [line[:_LONGEST_SHOWN] for line in outline.left_out[:_MOST_SHOWN]]
        count = len(outline.left_out)
        remarks.notes.append(f"{path}: lines that are in no answer ({count}): {' | '.join(shown)}")
    if not title and not all(map(_is_asked, outline.sections)):
        remarks.notes.append(
            f"{path}: it has no title, so its questions may not say what they are about. "
            "Add one, or name the file after its subject."
        )
    seen: Counter[str] = Counter()
    for section in outline.sections:
        names = _names(title, section, rules)
        if not names:
            opening = section.blocks[0].plain[:_LONGEST_SHOWN]
            remarks.skipped.append(
                f"{path}: no title or heading says what this is about: {opening}"
            )
            continue
        parts = parts_of(section.blocks, rules)
        for number, blocks in enumerate(parts, 1):
            question = rules.heading_joint.join(names)
            if number > 1:
                first = next((block for block in blocks if block not in parts[0]), blocks[0])
                opening = outline.finder.opening(first)
                question = rules.continued.format(question=question, opening=opening)
            seen[question] += 1
            source = _source(path.name, blocks, rules)
            if len(parts) > 1:
                source = rules.part.format(source=source, number=number, total=len(parts))
            key = f"{origin}\n{question}\n{seen[question]}".encode("utf-8", "replace")
            is_scanned = any(document.scanned_pages.intersection(block.pages) for block in blocks)
            values = {
                "id": "d" + hashlib.sha256(key).hexdigest()[:12],
                "question": question,
                "alternatives": _wordings(names, rules) if number == 1 else [],
                "answer": written(blocks, rules),
                "topic": _topic(names, rules),
                "source": source,
                "link": link,
                "from_document": origin,
                "read_by": OCR if is_scanned else "",
            }
            yield Row(f"{path}, section {question}", values)


def _is_asked(section: Section) -> bool:
    return any(map(is_question, section.headings))


def _title_from_name(path: Path, outline: Outline, language: Language) -> str:
    """A file's name stands in for a title, if it is words of the document's language."""
    name = outline.subject(path.stem.replace("_", " "))
    return name if language.is_written_in(normalise(name)) else ""


def _names(title: str, section: Section, rules: Documents) -> list[str]:
    """Return the title and the headings that say something, each once."""
    names: list[str] = []
    for name in (title, *section.headings[-_MOST_HEADINGS:]):
        if rules.empty_heading.fullmatch(normalise(name)):
            continue
        if names and squeeze(names[-1]) in squeeze(name):
            names[-1] = name
        else:
            names.append(name)
    return names


def _standard_wordings(heading: str, rules: Documents) -> Sequence[str] | None:
    for known, wordings in rules.standard_headings.items():
        if known.fullmatch(normalise(heading)):
            return wordings
    return None


def _wordings(names: Sequence[str], rules: Documents) -> list[str]:
    """Return how patients ask for a section such as 【禁忌】, in words that name its subject."""
    if len(names) < 2:
        return []
    subject, heading = names[-2:]
    return [wording.format(subject) for wording in _standard_wordings(heading, rules) or ()]


def _topic(names: Sequence[str], rules: Documents) -> str:
    """Return what a follow-up refers to: the drug above a standard heading, or else the title."""
    if len(names) < 2:
        return ""
    is_standard = _standard_wordings(names[-1], rules) is not None
    return names[-2] if is_standard or is_question(names[-1]) else names[0]


def _source(name: str, blocks: Sequence[Block], rules: Documents) -> str:
    pages = sorted(set().union(*(block.pages for block in blocks)))
    if not pages:
        return name
    span = str(pages[0]) if len(pages) == 1 else f"{pages[0]}-{pages[-1]}"
    return rules.page.format(name=name, pages=span)
