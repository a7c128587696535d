"""Triage on complaints that are told in several messages, read one by one and read together.

python -m benchmarks.triage_pieces benchmarks/cases/triage-pieces-test.jsonl
"""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from scipy.stats import binomtest

from rasa_medqa.project.folder import Project
from rasa_medqa.project.template import STARTER
from rasa_medqa.project.triage import open_triage
from rasa_medqa.triage.detector import Triage
from rasa_medqa.triage.levels import EMERGENCY, NONE, POSSIBLE
from rasa_medqa.triage.pieces import Assessed, with_earlier_pieces


def _gravest(triage: Triage, turns: Sequence[str], *, together: bool) -> str:
    """Return the gravest physical level that any message of a conversation gets."""
    earlier: list[Assessed] = []
    for text in turns:
        message = Assessed(text, triage.assess(text))
        if together:
            message = with_earlier_pieces(message, earlier, triage.assess)
        earlier.append(Assessed(text, message.assessment))
    levels = {message.assessment.level for message in earlier}
    return next((level for level in (EMERGENCY, POSSIBLE) if level in levels), NONE)


def _share(levels: Sequence[str], level: str) -> str:
    count = levels.count(level)
    low, high = binomtest(count, len(levels)).proportion_ci(method="wilson")
    return f"{level} {count} of {len(levels)}, {count / len(levels):.1%} ({low:.1%} to {high:.1%})"


def main(path: Path) -> None:
    """Print how many dangerous and harmless conversations get an alarm, or only a warning."""
    triage = open_triage(Project(STARTER))
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    for together in (False, True):
        print("together" if together else "one by one")
        for label in (EMERGENCY, NONE):
            chats = [row["turns"] for row in rows if row["expect"] == label]
            levels = [_gravest(triage, turns, together=together) for turns in chats]
            print(f"  labelled {label}: {_share(levels, EMERGENCY)}; {_share(levels, POSSIBLE)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
