"""How long the console's Inbox and Charts take with 100,000 turns stored.

python -m benchmarks.console [sqlite|postgresql]

The turns are spread over 30 days. Their messages are the repository's model-written ones, a few
of them asked often and most of them rarely. Each call is timed without HTTP, once the matcher has
loaded. The first call finds nothing remembered.
"""

from __future__ import annotations

import json
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from benchmarks import servers
from rasa_medqa.console import charts, inbox
from rasa_medqa.console.calls import Context
from rasa_medqa.files.tables import read_table
from rasa_medqa.knowledge.stores.encoding import encode_all
from rasa_medqa.project.folder import Project
from rasa_medqa.project.template import create_project
from rasa_medqa.records.database import FEEDBACK, OUTCOMES, SECONDS_A_DAY, TURNS, Records
from rasa_medqa.records.staff import TOKEN_USER

TURN_COUNT = 100_000
DAYS = 30
RUNS = 5
_TURNS_A_SENDER = 4
_DECISIONS = {"answer": 0.6, "suggest": 0.25, "abstain": 0.15}
_SHARE_VOTED = 0.2
# The exponent of Zipf's law, by which the messages repeat.
_SKEW = 0.7
_MESSAGES = Path(__file__).parents[1] / "recipes/data/triage"


def _messages(draw: random.Random) -> list[str]:
    texts: set[str] = set()
    for path in _MESSAGES.glob("*.tsv"):
        texts.update(row.text("text") for row in read_table(path, {"text": ()}, []))
    distinct = draw.sample(sorted(texts), len(texts))
    weights = [rank**-_SKEW for rank in range(1, len(distinct) + 1)]
    return draw.choices(distinct, weights, k=TURN_COUNT)


def fill(records: Records) -> None:
    """Store the turns, each with its outcome, and with feedback as the bot would leave it."""
    draw = random.Random(0)
    start = time.time() - DAYS * SECONDS_A_DAY
    turns = []
    outcomes = []
    feedback = []
    for number, text in enumerate(_messages(draw)):
        moment = start + number / TURN_COUNT * DAYS * SECONDS_A_DAY
        who = {"sender": f"web:{number // _TURNS_A_SENDER}", "time": moment}
        events = [{"event": "user", "text": text, "timestamp": moment}]
        turns.append(who | {"events": json.dumps(events), "state": "[]"})
        [decision] = draw.choices(list(_DECISIONS), list(_DECISIONS.values()))
        outcomes.append(who | {"decision": decision, "triage": "none", "seconds": draw.random()})
        asked = who | {"question": text, "handled": False}
        if decision != "answer":
            feedback.append(asked | {"entry_id": "", "verdict": "declined"})
        elif draw.random() < _SHARE_VOTED:
            verdict = draw.choice(["helpful", "unhelpful"])
            feedback.append(asked | {"entry_id": "cold-care", "verdict": verdict})
    with records.begin() as connection:
        connection.execute(TURNS.insert(), turns)
        connection.execute(OUTCOMES.insert(), outcomes)
        connection.execute(FEEDBACK.insert(), feedback)


def report(name: str, call: Callable[[], object]) -> None:
    """Print the first call's time and the later ones' median, with this process's CPU time."""
    elapsed = []
    working = []
    for _ in range(RUNS):
        start = time.perf_counter()
        start_of_work = time.process_time()
        call()
        elapsed.append(time.perf_counter() - start)
        working.append(time.process_time() - start_of_work)
    print(
        f"{name}: first {elapsed[0]:.2f} s (CPU {working[0]:.2f}), "
        f"later {statistics.median(elapsed[1:]):.2f} s (CPU {statistics.median(working[1:]):.2f})"
    )


def main(database: str = "sqlite") -> None:
    """Fill a new project, and time both pages' calls."""
    with ExitStack() as stack:
        project = Project(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        create_project(project.root)
        if database == "postgresql":
            url = stack.enter_context(servers.postgresql()).url
            (project.root / "endpoints.yml").write_text(f"medqa:\n  database_url: {url}\n")
        context = Context(project, project.records(), TOKEN_USER)
        fill(context.records)
        encode_all(project.open_store(project.tokenizer()))
        midnights = [int(time.time()) - back * SECONDS_A_DAY for back in range(DAYS, -1, -1)]
        report("inbox", lambda: inbox.topics(context))
        report("inbox, page 500", lambda: inbox.topics(context, page=499))
        report("charts", lambda: charts.figures(context, midnights))


if __name__ == "__main__":
    main(*sys.argv[1:])
