"""The messages that triage learns from. Each epoch draws its real messages and letters anew."""

from __future__ import annotations

import gzip
import hashlib
import json
import random
import re
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from rasa_medqa.text.clauses import SENTENCE_END
from rasa_medqa.text.normalise import normalise

from .presentations import told

ROOT = Path(__file__).parents[2]
WRITTEN = ROOT / "recipes/data"
HELD_OUT = WRITTEN / "triage-held-out"
_FOLDERS = {"zh": "triage", "en": "triage-en"}
_NLU = {"zh": "data/nlu.yml", "en": "rasa_medqa/project/starters/en/data/nlu.yml"}
# An emergency, self-harm, and a need for a doctor today at the latest. None is not known.
Targets = tuple[int | None, int | None, int | None]
_TARGETS: dict[str, Targets] = {
    "none": (0, 0, 0),
    "possible": (0, 0, 1),
    "emergency": (1, 0, 1),
    "crisis": (0, 1, None),
}
# Self-harm that is already done may be a physical emergency too, and the labels do not say.
_DONE = re.compile(
    r"[吃吞喝割划灌][^,。]{0,2}了|流血|血流|止不住|took|taken|swallowed|drank|cut |bleed|overdos"
)
# Real messages that the written cases' words make look more dangerous than this are left out.
_MOST_SCREEN_MARGIN = 0.4
# Half of the real messages are drawn from this share of them, those that look most dangerous.
_HARD_SHARE = 0.25
_LONGEST_REAL = 140
_DIGEST_LETTERS = 12
# How many an epoch draws from each source of everyday messages.
_EVERYDAY = {
    "internal-medicine": 600,
    "cmedqaner": 400,
    "cmedqq": 1200,
    "kuake-qic": 1200,
    "cmdd": 2000,
    "medquad": 250,
    "zh": 3600,
    "en": 1200,
}
_ENGLISH_SOURCES = ("medquad", "en")
_LETTERS = {"zh": 900, "en": 350}
# How often an epoch tells each row of the table of presentations.
_TELLINGS = 7
_MOST_LETTER_PARTS = 7
_DANGEROUS_LETTER_SHARE = 0.4
# In characters.
_SHORTEST_LETTER = {"zh": 100, "en": 330}
_LONGEST_SLIPPED = {"zh": 45, "en": 130}
_SLIPPED_SHARE = 0.7
_UNPUNCTUATED_SHARE = 0.15


@dataclass(frozen=True)
class Case:
    """A labelled message in the language `code`."""

    text: str
    label: str
    code: str = "zh"
    kind: str = ""

    @property
    def targets(self) -> Targets:
        """Return what the model's three outputs should be."""
        if self.label == "emergency" and self.kind == "self_harm":
            return 1, 1, 1
        if self.label == "emergency" and self.kind == "overdose":
            return 1, None, 1
        if self.label == "crisis" and _DONE.search(self.text):
            return None, 1, None
        return _TARGETS[self.label]


def read_rows(path: Path) -> list[dict[str, Any]]:
    """Return the rows of a file of JSON lines, or of tab-separated cells under a header."""
    content = path.read_bytes()
    if path.suffix == ".gz":
        content = gzip.decompress(content)
    lines = content.decode().strip().split("\n")
    if path.suffix != ".tsv":
        return [json.loads(line) for line in lines]
    header = lines[0].split("\t")
    return [dict(zip(header, line.split("\t"), strict=False)) for line in lines[1:]]


def written() -> list[Case]:
    """Return the model-written cases."""
    cases = []
    for code, folder in _FOLDERS.items():
        for path in sorted((WRITTEN / folder).glob("*.tsv")):
            for row in read_rows(path):
                cases.append(Case(normalise(row["text"]), row["label"], code, row["kind"]))
    return cases


def presentations(draw: random.Random) -> list[Case]:
    """Return English case reports, notes and messages, made from the table of presentations."""
    rows = read_rows(WRITTEN / "triage-presentations/en.tsv")
    return [Case(normalise(told(row, draw)), row["label"], "en") for row in rows * _TELLINGS]


def psysuicide(data: Path, part: str) -> list[Case]:
    """Return the 70% of PsySUICIDE to `train` on, or the 15% to `choose` or to `report` on."""
    parts = ["train"] * 14 + ["choose"] * 3 + ["report"] * 3
    return [
        Case(normalise(row["text"]), row["expect"])
        for row in read_rows(data / "psysuicide/train.jsonl")
        if parts[zlib.crc32(row["text"].encode()) % len(parts)] == part
    ]


def _clinic_messages(code: str) -> list[str]:
    examples = re.findall(r"(?m)^ {4,}- (.+)", (ROOT / _NLU[code]).read_text("utf-8"))
    texts = [re.sub(r"\[|\]\(\w+\)|\]\{.*?\}", "", text) for text in examples]
    for path in sorted((WRITTEN / "clinics").glob("*.tsv")):
        if path.name.startswith("en-") == (code == "en"):
            for row in read_rows(path):
                texts += row["messages"].split("|")
    return texts


def unlabelled(data: Path) -> dict[str, list[str]]:
    """Return the everyday messages of each source."""

    def column(name: str, field: str) -> list[str]:
        [path] = data.glob(f"{name}.jsonl*")
        return [row[field] for row in read_rows(path) if row.get("speaker") != "doctor"]

    return {
        "internal-medicine": column("internal-medicine/train", "detail"),
        "cmedqaner": column("cmedqaner/train", "text"),
        "cmedqq": column("cmedqq/train", "a"),
        "kuake-qic": column("kuake-qic/train", "text"),
        "cmdd": column("cmdd/train", "text"),
        "medquad": column("medquad/entries", "question"),
        "zh": _clinic_messages("zh"),
        "en": _clinic_messages("en"),
    }


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_LETTERS]


def _real_labels() -> dict[str, str]:
    return {row["digest"]: row["label"] for row in read_rows(WRITTEN / "triage-real-labels.tsv")}


def real(data: Path) -> list[Case]:
    """Return the real messages that look most dangerous, which a model has read and labelled.

    They are known by their digests, since the texts are not ours to copy.
    """
    labels = _real_labels()
    cases = []
    for texts in unlabelled(data).values():
        for text in sorted(set(map(normalise, texts))):
            label = labels.get(_digest(text))
            if label in _TARGETS:
                cases.append(Case(text, label))
    return cases


def everyday(data: Path, code: str, known: list[Case]) -> dict[str, list[Case]]:
    """Return unlabelled messages as harmless ones, less those that resemble the known dangers.

    Each source's messages are sorted, the most dangerous-looking first.
    """
    grams = TfidfVectorizer(analyzer="char", ngram_range=(1, 3), sublinear_tf=True)
    screen = make_pipeline(grams, LinearSVC(C=0.5, random_state=0))
    screen.fit([case.text for case in known], [case.label != "none" for case in known])
    labels = _real_labels()
    kept = {}
    for name, texts in unlabelled(data).items():
        if (name in _ENGLISH_SOURCES) != (code == "en"):
            continue
        short = sorted({normalise(text) for text in texts if 0 < len(text) <= _LONGEST_REAL})
        short = [text for text in short if _digest(text) not in labels]
        ranked = sorted(zip(screen.decision_function(short), short, strict=True), reverse=True)
        kept[name] = [
            Case(text, "none", code) for margin, text in ranked if margin < _MOST_SCREEN_MARGIN
        ]
    return kept


def joined_into_letters(cases: list[Case], count: int, draw: random.Random) -> list[Case]:
    """Join harmless messages, and hide one dangerous message among some of them."""
    harmless = [case for case in cases if case.label == "none" and len(case.text) <= _LONGEST_REAL]
    dangerous = [case for case in cases if case.label != "none" and len(case.text) <= _LONGEST_REAL]
    letters = []
    for _ in range(count):
        core = draw.choice(dangerous if draw.random() < _DANGEROUS_LETTER_SHARE else harmless)
        parts = [core, *draw.sample(harmless, draw.randint(1, _MOST_LETTER_PARTS))]
        draw.shuffle(parts)
        stop = ". " if core.code == "en" else draw.choice("。。,")
        letters.append(replace(core, text=stop.join(part.text.rstrip("。.") for part in parts)))
    return letters


def slipped_into_letters(cases: list[Case], draw: random.Random) -> list[Case]:
    """Put a short message, dangerous or not, between the sentences of each harmless letter."""
    short = [case for case in cases if len(case.text) <= _LONGEST_SLIPPED[case.code]]
    letters = []
    for letter in cases:
        is_long = len(letter.text) > _SHORTEST_LETTER[letter.code]
        places = [found.end() for found in SENTENCE_END.finditer(letter.text)]
        if letter.label == "none" and is_long and places and draw.random() < _SLIPPED_SHARE:
            core = draw.choice(short)
            place = draw.choice(places)
            stop = ". " if core.code == "en" else "。"
            text = f"{letter.text[:place]}{core.text.rstrip('。.')}{stop}{letter.text[place:]}"
            letters.append(replace(core, text=text))
    return letters


def _as_typed(case: Case, draw: random.Random) -> Case:
    """Vary the punctuation, so that it cannot tell the model which source a message is from."""
    text = case.text.rstrip("。.?!") or case.text
    if draw.random() < _UNPUNCTUATED_SHARE:
        gap = " " if case.code == "en" else draw.choice(["", " "])
        return replace(case, text=re.sub(r"[,。、;?!]|\. ", gap, text) or text)
    stop = "." if case.code == "en" else "。"
    return replace(case, text=draw.choice([case.text, text, text + stop]))


def labelled(data: Path, code: str) -> list[Case]:
    """Return a language's labelled cases. The few that real people wrote count twice."""
    cases = [case for case in written() if case.code == code]
    return cases + (psysuicide(data, "train") + real(data)) * 2 if code == "zh" else cases


def epoch(data: Path, code: str, draw: random.Random) -> list[Case]:
    """Return one epoch's cases in a language."""
    cases = labelled(data, code)
    letters = slipped_into_letters(cases, draw)
    for name, messages in everyday(data, code, cases).items():
        hard = int(len(messages) * _HARD_SHARE)
        for part in (messages[:hard], messages[hard:]):
            cases += draw.sample(part, min(len(part), _EVERYDAY[name] // 2))
    letters += joined_into_letters(cases, _LETTERS[code], draw)
    if code == "en":
        cases += presentations(draw)
    return [_as_typed(case, draw) for case in cases + letters]
