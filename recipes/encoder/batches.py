"""The stages of the encoder's training, as lists of batches.

A batch is one training step, so `most_batches` sets the weight of a source within its stage.
"""

from __future__ import annotations

import random
import re
from collections.abc import Iterable
from pathlib import Path

from recipes import groups
from recipes.groups import Group

# Entries and messages together. More would give too few steps in the time that a CPU allows.
_TEXTS_A_BATCH = 150
# Neighbouring entries of one clinic, which are each other's hardest negatives.
_ENTRIES_A_BATCH = 27
_SMALL_TALK_A_BATCH = 5
_OFF_TOPIC_A_BATCH = 14
_ANIMALS = ("我家猫", "猫咪", "狗狗", "我的狗", "小狗", "家里的兔子", "仓鼠", "泰迪", "我养的鹦鹉")
_ANIMALS_A_BATCH = 5
# How often a stage draws from the same sources again.
_NEAR_MISS_PASSES = 2
_ENQUIRY_PASSES = 3


def merged(parts: Iterable[Group]) -> Group:
    """Join groups into one, in which an entry that occurs twice is kept once."""
    positions: dict[tuple[str, str], int] = {}
    messages: list[tuple[str, int | None]] = []
    offers: list[tuple[str, int]] = []
    for part in parts:
        for entry in part.entries:
            positions.setdefault(entry, len(positions))
        for text, index in part.messages:
            messages.append((text, None if index is None else positions[part.entries[index]]))
        offers += [(text, positions[part.entries[index]]) for text, index in part.offers]
    return Group(list(positions), messages, offers)


def draw_batches(source: Iterable[Group], draw: random.Random, *, most_batches: int) -> list[Group]:
    """Return up to `most_batches` batches of random groups from one source."""
    waiting = list(source)
    draw.shuffle(waiting)
    batches: list[Group] = []
    while waiting and len(batches) < most_batches:
        parts = []
        size = 0
        while waiting and size < _TEXTS_A_BATCH:
            parts.append(waiting.pop())
            size += len(parts[-1].entries) + len(parts[-1].messages) + len(parts[-1].offers)
        batches.append(merged(parts))
    return batches


def public_stage(data: Path, draw: random.Random) -> list[Group]:
    """Mix the public sets, each by a number of batches that suits its size and its noise."""
    cmedqq = groups.question_pairs(data / "cmedqq/train.jsonl")
    kuake_qqr = groups.question_pairs(data / "kuake-qqr/train.jsonl")
    kuake_qtr = groups.search_titles(data / "kuake-qtr/train.jsonl.gz")
    cmedir = groups.search_titles(data / "cmedir/train.jsonl.gz")
    batches = draw_batches(groups.respiratory(data), draw, most_batches=60)
    batches += draw_batches(cmedqq, draw, most_batches=60)
    batches += draw_batches(kuake_qqr, draw, most_batches=50)
    batches += draw_batches(kuake_qtr, draw, most_batches=60)
    batches += draw_batches(cmedir, draw, most_batches=50)
    batches += draw_batches(groups.forum(data), draw, most_batches=45)
    batches += draw_batches(groups.aliases(data), draw, most_batches=60)
    batches += draw_batches(groups.written_paraphrases(), draw, most_batches=60)
    batches += draw_batches(groups.medquad(data), draw, most_batches=20)
    draw.shuffle(batches)
    return batches


def clinic_batches(clinic: Group, draw: random.Random) -> list[Group]:
    """Cut a clinic into runs of entries from a random start, each with its messages."""
    size = len(clinic.entries)
    count = max(1, round(size / _ENTRIES_A_BATCH))
    start = draw.randrange(size)
    batches = [Group([], []) for _ in range(count)]
    places = []
    for index, entry in enumerate(clinic.entries):
        batch = batches[(index - start) % size * count // size]
        places.append((batch, len(batch.entries)))
        batch.entries.append(entry)
    # A message that nothing answers follows those of the entry that it resembles.
    batch = batches[0]
    for text, answered_by in clinic.messages:
        position = None
        if answered_by is not None:
            batch, position = places[answered_by]
        batch.messages.append((text, position))
    return batches


def clinics_stage(data: Path, draw: random.Random) -> list[Group]:
    """Pass once over the model-written clinics."""
    batches = []
    for path in sorted((groups.WRITTEN / "clinics").glob("*.tsv")):
        batches += clinic_batches(groups.read_clinic(path), draw)
    draw.shuffle(batches)
    return batches


def _some_clinic_batches(data: Path, draw: random.Random, *, most_batches: int) -> list[Group]:
    return clinics_stage(data, draw)[:most_batches]


def _starter_batches(order: str, draw: random.Random) -> list[Group]:
    """Each also gets some of its questions as asked about an animal, which nothing answers."""
    batches = clinic_batches(groups.starter(order), draw)
    for batch in batches:
        for question, _ in draw.sample(batch.entries, _ANIMALS_A_BATCH):
            unowned = re.sub("^(?:宝宝|孩子|成人|孕妇)", "", question)
            batch.messages.append((draw.choice(_ANIMALS) + unowned, None))
    return batches


def _clinics_and_starter(data: Path, order: str, draw: random.Random) -> list[Group]:
    small_talk = groups.small_talk()
    batches = clinics_stage(data, draw) + _starter_batches(order, draw)
    for batch in batches:
        batch.messages.extend((text, None) for text in draw.sample(small_talk, _SMALL_TALK_A_BATCH))
    return batches


def starter_stage(data: Path, draw: random.Random) -> list[Group]:
    """Pass twice over the clinics and the starter, with some public pairs mixed in."""
    plan = []
    # The starter's neighbours are once those of its file, and once those of one topic.
    for order in ("", "topic"):
        batches = _clinics_and_starter(data, order, draw)
        batches += draw_batches(groups.respiratory(data), draw, most_batches=30)
        batches += draw_batches(groups.written_paraphrases(), draw, most_batches=10)
        batches += draw_batches(groups.medquad(data), draw, most_batches=5)
        draw.shuffle(batches)
        plan += batches
    return plan


def _near_miss_batches(
    source: Iterable[Group], draw: random.Random, *, most_batches: int
) -> list[Group]:
    return draw_batches(map(groups.near_misses_asked, source), draw, most_batches=most_batches)


def near_miss_stage(data: Path, draw: random.Random) -> list[Group]:
    """Learn that a question which differs from an entry in one respect gets no answer."""
    plan = []
    for _ in range(_NEAR_MISS_PASSES):
        batches = _near_miss_batches(groups.respiratory(data), draw, most_batches=60)
        pairs = groups.question_pairs(data / "cmedqq/train.jsonl")
        batches += _near_miss_batches(pairs, draw, most_batches=45)
        batches += _near_miss_batches(groups.written_paraphrases(), draw, most_batches=20)
        batches += _some_clinic_batches(data, draw, most_batches=20)
        draw.shuffle(batches)
        plan += batches
    return plan


def library_stage(data: Path, draw: random.Random) -> list[Group]:
    """Learn to search a large English library, and rehearse all that came before."""
    batches = _clinics_and_starter(data, "topic", draw)
    for _ in range(_ENQUIRY_PASSES):
        batches += draw_batches(groups.medquad_enquiries(data), draw, most_batches=20)
    batches += draw_batches(groups.medquad(data), draw, most_batches=55)
    batches += _near_miss_batches(groups.respiratory(data), draw, most_batches=60)
    batches += draw_batches(groups.respiratory(data), draw, most_batches=20)
    batches += _near_miss_batches(groups.written_paraphrases(), draw, most_batches=20)
    draw.shuffle(batches)
    return batches


def closing_stage(data: Path, draw: random.Random) -> list[Group]:
    """End on whole FAQs, with off-topic messages.

    The near misses, most of them on fever and cough, teach that any further detail makes another
    question. But a FAQ's general entry does answer a message that gives the child's temperature.
    """
    batches = _starter_batches("", draw) + _starter_batches("topic", draw)
    batches += _some_clinic_batches(data, draw, most_batches=22)
    off_topic = groups.off_topic(held_out=False)
    for batch in batches:
        batch.messages.extend((text, None) for text in draw.sample(off_topic, _OFF_TOPIC_A_BATCH))
    batches += draw_batches(groups.medquad_enquiries(data), draw, most_batches=3)
    batches += draw_batches(groups.medquad(data), draw, most_batches=4)
    draw.shuffle(batches)
    return batches
