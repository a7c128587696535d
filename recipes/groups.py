"""What the encoder and the reranker learn from: entries, and messages that they answer or not.

Only the standard library is used here, because two environments import it.
"""

from __future__ import annotations

import csv
import gzip
import json
import random
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

WRITTEN = Path(__file__).parent / "data"
STARTER = Path(__file__).parents[1] / "data/knowledge"
# One in this many of respiratory-faq's training questions is kept for calibration.
_RESPIRATORY_HELD_OUT = 7
_OFF_TOPIC_HELD_OUT = 200
_SAME_MEANING_GRADE = 3
_HIGHEST_UNRELATED_GRADE = 1
_MOST_NEAR_MISSES = 3
# How much of an answer is read, in characters of Chinese and in words of English.
_ANSWER_START = 110
_OPENING_WORDS = 30
_PASSAGE_WORDS = 90
_OVERVIEW = "information"
_SMALL_TALK = ("greet", "goodbye", "thanks", "affirm", "deny", "stop", "chitchat", "out_of_scope")
# MedQuAD's names for kinds of question, where wordings.tsv has another.
_ASPECTS = {
    "causes": "cause",
    "exams and tests": "tests",
    "genetic changes": "genetic_changes",
    "inheritance": "heredity",
    "susceptibility": "risk",
}


@dataclass(frozen=True)
class Group:
    """Entries as (question, answer), and messages with the index of their entry, or None.

    No entry answers one of the `offers`, but the one at its index is the best to offer.
    """

    entries: list[tuple[str, str]]
    messages: list[tuple[str, int | None]]
    offers: list[tuple[str, int]] = field(default_factory=list)


def read_jsonl(path: Path) -> list[dict[str, Any]]:
    """Return the rows of a JSON Lines file, which may be gzipped."""
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in data.splitlines()]


def read_tsv(path: Path) -> list[dict[str, str]]:
    """Return the rows of a model-written table."""
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""))


def items(cell: str) -> list[str]:
    """Return the texts of a cell that lists several."""
    return [text.strip() for text in cell.split("|") if text.strip()]


def read_clinic(path: Path) -> Group:
    """Return a model-written clinic: its whole FAQ, and its patients' messages."""
    clinic = Group([], [])
    for row in read_tsv(path):
        clinic.messages.extend((text, len(clinic.entries)) for text in items(row["messages"]))
        clinic.messages.extend((text, None) for text in items(row["unanswered"]))
        if row["question"]:
            clinic.entries.append((row["question"], row["answer"]))
    return clinic


def paraphrase_group(question: str, same: list[str], near: list[str]) -> Group:
    """Near misses compete as entries, or, where there is no paraphrase, ask in vain."""
    near = near[:_MOST_NEAR_MISSES]
    if not same:
        return Group([(question, "")], [(text, None) for text in near])
    return Group([(text, "") for text in (question, *near)], [(text, 0) for text in same])


def _labelled_pairs(pairs: Iterable[tuple[str, str, bool]]) -> list[Group]:
    same: dict[str, list[str]] = defaultdict(list)
    near: dict[str, list[str]] = defaultdict(list)
    for first, second, is_same in pairs:
        (same if is_same else near)[first].append(second)
    questions = sorted({*same, *near})
    return [paraphrase_group(text, same[text], near[text]) for text in questions]


def question_pairs(path: Path) -> list[Group]:
    """Read a public set of `a, b, same`."""
    return _labelled_pairs((row["a"], row["b"], row["same"]) for row in read_jsonl(path))


def is_held_out(stored_question: str) -> bool:
    """Tell whether a question of respiratory-faq's training file is kept for calibration."""
    return zlib.crc32(stored_question.encode()) % _RESPIRATORY_HELD_OUT == 0


def near_misses_asked(group: Group) -> Group:
    """Turn a paraphrase group's rival entries into messages that its question does not answer."""
    question, *near = group.entries
    return Group([question], [*group.messages, *((text, None) for text, _ in near)])


def respiratory(data: Path) -> list[Group]:
    """Return the part of respiratory-faq's training file that trains."""
    groups = question_pairs(data / "respiratory-faq/train.jsonl")
    return [group for group in groups if not is_held_out(group.entries[0][0])]


def search_titles(path: Path) -> list[Group]:
    """Read a public set of `query, title, grade`, leaving out the grades that are in doubt."""
    groups = _labelled_pairs(
        (row["query"], row["title"], row["grade"] >= _SAME_MEANING_GRADE)
        for row in read_jsonl(path)
        if not _HIGHEST_UNRELATED_GRADE < row["grade"] < _SAME_MEANING_GRADE
    )
    return [group for group in groups if group.messages[0][1] is not None]


def forum(data: Path) -> Iterator[Group]:
    """Yield patients' long descriptions with their titles, a third of them with the answer."""
    for number, row in enumerate(read_jsonl(data / "internal-medicine/train.jsonl")):
        if number % 3 == 0:
            yield Group([(row["question"], row["answer"][:80])], [(row["detail"], 0)])
        elif row["question"] not in row["detail"]:
            yield Group([(row["question"], "")], [(row["detail"], 0)])


def aliases(data: Path) -> Iterator[Group]:
    """Yield the names of diseases and of the starter's terms, with their other names."""
    for row in read_jsonl(data / "disease-aliases/train.jsonl"):
        yield paraphrase_group(row["name"], row["aliases"][:2], [])
    with (STARTER / "lexicon.csv").open(encoding="utf-8-sig", newline="") as file:
        for term in csv.DictReader(file):
            if term["aliases"]:
                yield paraphrase_group(term["term"], items(term["aliases"]), [])


def written_paraphrases() -> Iterator[Group]:
    """Yield the model-written questions with their paraphrases and near misses."""
    for name in ("pairs/groups.tsv", "pairs/colloquial.tsv", "pairs-en/groups.tsv"):
        for row in read_tsv(WRITTEN / name):
            question, *same = items(row["same"])
            yield paraphrase_group(question, same, items(row["near"]))


def _medquad_entry(row: dict[str, Any], words: int) -> tuple[str, str]:
    return row["question"], " ".join(row["answer"].split()[:words])


def medquad(data: Path) -> Iterator[Group]:
    """Yield the entries of one MedQuAD topic at a time, with model-written ways of asking.

    A question that the topic has no entry for should find its overview, and no other topic.
    """
    wordings: dict[str, list[str]] = defaultdict(list)
    for wording in read_tsv(WRITTEN / "pairs-en/wordings.tsv"):
        wordings[wording["aspect"]].append(wording["text"])
    topics: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
    for row in read_jsonl(data / "medquad/entries.jsonl.gz"):
        aspect = _ASPECTS.get(row["intent"], row["intent"])
        if row["topic"] and aspect in wordings:
            topics[row["topic"]].setdefault(aspect, row)
    draw = random.Random(0)
    for topic, by_aspect in topics.items():
        asked = {name: draw.choice(texts).replace("{}", topic) for name, texts in wordings.items()}
        group = Group([], [])
        for number, (aspect, row) in enumerate(by_aspect.items()):
            group.entries.append(_medquad_entry(row, _OPENING_WORDS))
            group.messages.append((asked[aspect], number))
            if aspect == _OVERVIEW:
                lacking = sorted(asked.keys() - by_aspect.keys())
                group.offers.extend((asked[name], number) for name in draw.sample(lacking, 2))
        yield group


def medquad_enquiries(data: Path) -> Iterator[Group]:
    """Yield MedQuAD's entries with model-written questions about what their answers say."""
    rows = {row["id"]: row for row in read_jsonl(data / "medquad/entries.jsonl.gz")}
    for path in sorted((WRITTEN / "medquad").glob("*.tsv")):
        for written in read_tsv(path):
            entry = _medquad_entry(rows[written["id"]], _PASSAGE_WORDS)
            yield Group([entry], [(text, 0) for text in items(written["messages"])])


def starter(order: str) -> Group:
    """Return the starter's entries, sorted by a column, with their model-written messages."""
    written: dict[str, list[dict[str, str]]] = defaultdict(list)
    for path in sorted((WRITTEN / "starter").glob("*.tsv")):
        for row in read_tsv(path):
            written[row["id"]].append(row)
    with (STARTER / "faq.csv").open(encoding="utf-8-sig", newline="") as file:
        entries = [row for row in csv.DictReader(file) if row["id"] in written]
    group = Group([], [])
    for index, entry in enumerate(sorted(entries, key=lambda row: row.get(order, ""))):
        group.entries.append((entry["question"], entry["answer"][:_ANSWER_START]))
        for row in written[entry["id"]]:
            group.messages.extend((text, index) for text in items(row["messages"]))
            group.messages.extend((text, None) for text in items(row["unanswered"]))
    return group


def small_talk() -> list[str]:
    """Return the starter's examples of the intents that no entry should answer."""
    texts = []
    for block in (STARTER.parent / "nlu.yml").read_text("utf-8").split("- intent: ")[1:]:
        if block.split()[0] in _SMALL_TALK:
            texts += re.findall(r"^ +- ([^[\n]+)$", block, re.MULTILINE)
    return texts


def off_topic(*, held_out: bool) -> list[str]:
    """Return model-written messages that are not about health: those that train, or the rest."""
    texts = [row["text"] for row in read_tsv(WRITTEN / "off-topic.tsv")]
    return texts[:_OFF_TOPIC_HELD_OUT] if held_out else texts[_OFF_TOPIC_HELD_OUT:]
