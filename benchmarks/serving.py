"""`medqa serve` beside a stock bot over HTTP, and its memory over many turns.

python -m benchmarks.serving WORK_DIR speed|memory

For speed, both bots run at once and take turns, so that other load slows both alike. No message
is sent to a bot twice, and none is in its training data or its knowledge base.
"""

from __future__ import annotations

import json
import os
import random
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path

import psutil

from rasa_medqa.files.tables import read_table
from rasa_medqa.knowledge.importers.entry_file import EntryFile
from rasa_medqa.project.template import FAQ, STARTER, create_project
from rasa_medqa.text.normalise import verbatim_form

from . import servers
from .stock_bot import RASA, train_stock_bot

MEDQA = [sys.executable, "-m", "rasa_medqa"]
CLIENTS = 16
CONVERSATION_TURNS = 5
WARM_UP_TURNS = 32
SINGLE_TURNS = 200
# Under load the bots cannot alternate by the turn, so they do by the round.
ROUNDS = 4
ROUND_TURNS = 64
LONG_TURNS = 205
# Messages differ in cost, so an early and a late turn are each the median of this many.
NEARBY_TURNS = 15
MEMORY_TURNS = 20_000
MEMORY_STEP = 2000
# Rasa goes on running, and answers nothing, if its model cannot be loaded.
START_SECONDS = 300
# Every answer from our knowledge base names its source.
SOURCE = "来源"
_ENTRIES = list(EntryFile(STARTER / FAQ))
STORED_QUESTION = _ENTRIES[0].question


def unseen_messages() -> list[str]:
    """Return distinct messages: first those that the starter answers, and then the others."""
    seen = {verbatim_form(wording) for entry in _ENTRIES for wording in entry.wordings}
    examples = (STARTER / "data/nlu.yml").read_text("utf-8")
    path = Path(__file__).parent / "cases/starter-dev.csv"
    rows = list(read_table(path, {"query": (), "same": ()}, ["query"]))
    random.Random(0).shuffle(rows)
    rows.sort(key=lambda row: not row.flag("same"))
    messages = []
    for row in rows:
        text = row.text("query")
        if verbatim_form(text) not in seen and f"- {text}\n" not in examples:
            seen.add(verbatim_form(text))
            messages.append(text)
    return messages


@dataclass
class Bot:
    """A running bot, and the figures that have been measured of it."""

    port: int
    process: psutil.Process
    figures: dict[str, float] = field(default_factory=dict)

    def say(self, text: str, sender: str = "") -> tuple[float, str]:
        """Return a turn's seconds and its reply. Without a sender, it starts a conversation."""
        start = time.perf_counter()
        connection = HTTPConnection("127.0.0.1", self.port, timeout=90)
        body = json.dumps({"sender": sender or uuid.uuid4().hex, "message": text})
        connection.request("POST", "/webhooks/rest/webhook", body)
        replies = json.load(connection.getresponse())
        connection.close()
        return time.perf_counter() - start, "".join(reply["text"] for reply in replies)

    def megabytes(self) -> int:
        """Return the proportional memory of all its processes."""
        every = [self.process, *self.process.children(recursive=True)]
        return int(sum(process.memory_full_info().pss for process in every)) >> 20

    def ask_at_once(self, messages: Sequence[str]) -> float:
        """Send messages from several clients, in short conversations, and return the seconds."""
        run = uuid.uuid4().hex
        senders = [
            f"{run}-{turn % CLIENTS}-{turn // (CLIENTS * CONVERSATION_TURNS)}"
            for turn in range(len(messages))
        ]
        start = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            turns = list(pool.map(self.say, messages, senders))
        if not all(reply for _, reply in turns):
            raise RuntimeError("A message got no reply.")
        return time.perf_counter() - start


@contextmanager
def started(folder: Path, *, stock: bool = False) -> Iterator[Bot]:
    """Yield a bot once it has answered."""
    port = servers.free_port()
    command = [*MEDQA, "serve", "--port", str(port)]
    if stock:
        command = [*RASA, "run", "--interface", "127.0.0.1", "--port", str(port)]
    start = time.perf_counter()
    with (folder / "output.log").open("a") as log:
        process = psutil.Popen(command, cwd=folder, stdout=log, stderr=log)
    bot = Bot(port, process)
    try:
        reply = ""
        while not (reply if stock else SOURCE in reply):
            if process.poll() is not None or time.perf_counter() - start > START_SECONDS:
                raise RuntimeError(f"The bot did not start; see {log.name}.")
            time.sleep(0.05)
            with suppress(OSError):
                _, reply = bot.say(STORED_QUESTION)
        bot.figures["start to first answer, s"] = time.perf_counter() - start
        yield bot
    finally:
        process.terminate()
        process.wait()


def alternate(
    bots: Sequence[Bot], messages: Sequence[str], sender: str = ""
) -> list[list[tuple[float, str]]]:
    """Send each message to every bot, changing who goes first, and return each bot's turns."""
    turns: list[list[tuple[float, str]]] = [[] for _ in bots]
    order = list(zip(bots, turns, strict=True))
    for message in messages:
        for bot, own in order:
            own.append(bot.say(message, sender))
        order.reverse()
    return turns


def measure(bots: Sequence[Bot]) -> int:
    """Fill in the bots' figures. Return how many of the single turns the first bot answered."""
    unseen = iter(unseen_messages())

    def take(count: int) -> list[str]:
        messages = list(islice(unseen, count))
        if len(messages) < count:
            raise RuntimeError("There are too few messages to send each only once.")
        return messages

    warm_up = take(WARM_UP_TURNS)
    for bot in bots:
        bot.ask_at_once(warm_up)
    single = alternate(bots, take(SINGLE_TURNS))
    batches = [take(ROUND_TURNS) for _ in range(ROUNDS)]
    rounds = []
    for messages in batches:
        rounds.append([bot.ask_at_once(messages) for bot in bots])
    mixed = random.Random(0).sample(take(LONG_TURNS), LONG_TURNS)
    long = alternate(bots, mixed, sender=uuid.uuid4().hex)
    for number, bot in enumerate(bots):
        turns = [1000 * seconds for seconds, _ in single[number]]
        busy = sum(seconds[number] for seconds in rounds)
        conversation = [seconds for seconds, _ in long[number]]
        early = statistics.median(conversation[:NEARBY_TURNS])
        late = statistics.median(conversation[-NEARBY_TURNS:])
        bot.figures |= {
            "median turn, ms": statistics.median(turns),
            "95th percentile, ms": statistics.quantiles(turns, n=20)[-1],
            f"replies a second, {CLIENTS} clients": ROUNDS * ROUND_TURNS / busy,
            f"the last of {LONG_TURNS} turns against the first": late / early,
        }
    return len([reply for _, reply in single[0] if SOURCE in reply])


def speed(work: Path) -> None:
    """Print both bots' figures. Every turn counts, whatever its reply."""
    train_stock_bot(work / "stock")
    with started(work / "ours") as ours:
        with started(work / "stock", stock=True) as stock:
            answered = measure([ours, stock])
            stock.figures["memory, MB"] = stock.megabytes()
        # Alone, or the stock bot would bear half of the libraries that both have loaded.
        ours.figures["memory, MB"] = ours.megabytes()
    for name, value in ours.figures.items():
        theirs = stock.figures[name]
        print(f"{name}: ours {value:.2f}, stock {theirs:.2f}, ratio {value / theirs:.2f}")
    print(f"Ours gave an entry's answer in {answered} of the {SINGLE_TURNS} single turns.")


def memory(work: Path) -> None:
    """Print the memory as the turns add up. A number makes each message new."""
    messages = (f"{text}{number}" for number, text in enumerate(cycle(unseen_messages())))
    with started(work / "ours") as bot:
        for turns in range(MEMORY_STEP, MEMORY_TURNS + 1, MEMORY_STEP):
            bot.ask_at_once(list(islice(messages, MEMORY_STEP)))
            print(f"{turns} turns: {bot.megabytes()} MB")


def main(work: Path, benchmark: str) -> None:
    """Make and train our bot unless that is done, and run one benchmark."""
    os.environ["RASA_TELEMETRY_ENABLED"] = "false"
    if not (work / "ours").exists():
        create_project(work / "ours")
    for command in (["parse", "你好"], ["kb", "encode"]):
        subprocess.run([*MEDQA, *command], cwd=work / "ours", check=True, stdout=subprocess.DEVNULL)
    {"speed": speed, "memory": memory}[benchmark](work)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2])
