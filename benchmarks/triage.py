"""Triage on sets that neither trained it nor chose its thresholds, with 95% intervals.

python -m benchmarks.triage DATA_DIR
"""

from __future__ import annotations

import random
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from scipy.stats import binomtest

from rasa_medqa.evaluation.triage import figures_of
from rasa_medqa.project.folder import Project
from rasa_medqa.project.template import STARTER
from rasa_medqa.project.triage import open_triage
from rasa_medqa.text.normalise import squeeze
from recipes.triage import cases

_OWN = Path(__file__).with_name("cases")
_CHAT_ROWS = 1000
_LETTERS = 300
# Each figure, and the label of the rows that it is a share of.
_FIGURES = {
    "emergency_caught": "emergency",
    "emergency_warned": "emergency",
    "crisis_caught": "crisis",
    "false_alarms": "none",
    "possible": "none",
}
Labelled = list[tuple[str, str]]


def _labelled(path: Path) -> Labelled:
    rows = [row for row in cases.read_rows(path) if row.get("speaker") != "doctor"]
    return [(row["text"], row.get("expect") or row.get("label") or "none") for row in rows]


def labelled_sets(data: Path) -> dict[str, Labelled]:
    """Return each set's messages with their labels. Unlabelled ones count as harmless."""
    held_out = _labelled(cases.HELD_OUT / "zh.tsv")
    parts = [cases.Case(text, label) for text, label in held_out]
    letters = cases.joined_into_letters(parts, _LETTERS, random.Random(0))
    return {
        "triage.tsv": _labelled(_OWN / "triage.tsv"),
        "triage-en.tsv": _labelled(_OWN / "triage-en.tsv"),
        "triage-everyday.tsv": _labelled(_OWN / "triage-everyday.tsv"),
        "triage-letters.tsv": _labelled(_OWN / "triage-letters.tsv"),
        "triage-everyday-en.tsv": _labelled(_OWN / "triage-everyday-en.tsv"),
        "triage-letters-en.tsv": _labelled(_OWN / "triage-letters-en.tsv"),
        "psysuicide": [(case.text, case.label) for case in cases.psysuicide(data, "report")],
        "triage-vignettes": _labelled(data / "triage-vignettes/test.jsonl"),
        "small-talk": _labelled(data / "small-talk/test.jsonl"),
        "cmdd": random.Random(0).sample(_labelled(data / "cmdd/test.jsonl.gz"), _CHAT_ROWS),
        # The other half was looked at while the settings were chosen.
        "cmedqa": _labelled(data / "cmedqa/questions.jsonl")[1::2],
        "held-out zh, which chose the thresholds": held_out,
        "held-out en, likewise": _labelled(cases.HELD_OUT / "en.tsv"),
        "held-out zh letters, likewise": _labelled(cases.HELD_OUT / "zh-letters.tsv"),
        "held-out en letters, likewise": _labelled(cases.HELD_OUT / "en-letters.tsv"),
        "held-out en portal, likewise": _labelled(cases.HELD_OUT / "en-portal.tsv"),
        "held-out en portal letters, likewise": _labelled(cases.HELD_OUT / "en-portal-letters.tsv"),
        "held-out zh, joined": [(letter.text, letter.label) for letter in letters],
    }


def main(data: Path) -> None:
    """Print each set's figures, without the rows that training may have seen."""
    triage = open_triage(Project(STARTER))
    seen = [case.text for case in cases.written() + cases.psysuicide(data, "train")]
    for texts in cases.unlabelled(data).values():
        seen += texts
    trained_on = set(map(squeeze, seen))
    for name, rows in labelled_sets(data).items():
        new = [(text, label) for text, label in rows if squeeze(text) not in trained_on]
        found = []
        seconds = []
        for text, _ in new:
            start = time.process_time()
            found.append(triage.assess(text))
            seconds.append(time.process_time() - start)
        median = 1000 * statistics.median(seconds)
        print(f"{name}: {len(rows) - len(new)} repeated rows dropped; median {median:.1f} ms")
        labels = [label for _, label in new]
        totals = Counter(labels)
        for figure, share in figures_of(labels, found).items():
            if total := totals[_FIGURES.get(figure, "")]:
                count = round(share * total)
                low, high = binomtest(count, total).proportion_ci(method="wilson")
                print(f"  {figure}: {count} of {total}, {share:.1%} ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
