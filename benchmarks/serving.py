"""`medqa serve` beside a stock bot over HTTP, its memory over many turns, and a run with faults.

python -m benchmarks.serving WORK_DIR speed|memory|faults
"""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
import threading
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from itertools import cycle, islice
from pathlib import Path

import psutil

from rasa_medqa.files.tables import read_table
from rasa_medqa.project.template import create_project

from . import servers
from .stock_bot import RASA, train_stock_bot

MEDQA, CLIENTS = [sys.executable, "-m", "rasa_medqa"], 16
_ROWS = read_table(
    Path(__file__).parent / "cases/starter-dev.csv", {"query": (), "same": ()}, ["query"]
)
QUESTIONS = [row.text("query") for row in _ROWS if row.flag("same")]


@dataclass
class Bot:
    """A running bot's port and processes."""

    port: int
    processes: list[psutil.Process]

    def say(self, text: str, sender: str = "") -> tuple[float, str]:
        """Return a turn's seconds and its reply."""
        start, connection = time.perf_counter(), HTTPConnection("127.0.0.1", self.port, timeout=90)
        body = json.dumps({"sender": sender or uuid.uuid4().hex, "message": text})
        connection.request("POST", "/webhooks/rest/webhook", body)
        replies = json.load(connection.getresponse())
        connection.close()
        return time.perf_counter() - start, "".join(reply["text"] for reply in replies)

    def megabytes(self) -> int:
        """Return the proportional memory of all its processes."""
        every = [p for root in self.processes for p in (root, *root.children(recursive=True))]
        return int(sum(process.memory_full_info().pss for process in every)) >> 20

    def ask_at_once(self, questions: list[str], turns: int) -> list[str]:
        """Return the replies to several clients, in conversations of five turns."""
        run = uuid.uuid4().hex
        senders = (f"{run}-{n % CLIENTS}-{n // CLIENTS // 5}" for n in range(turns))
        with ThreadPoolExecutor(CLIENTS) as pool:
            return [
                reply for _, reply in pool.map(self.say, islice(cycle(questions), turns), senders)
            ]


@contextmanager
def started(folder: Path, *, stock: bool = False) -> Iterator[tuple[Bot, float]]:
    """Yield a bot, and the seconds to its first answer."""
    port, action_port = servers.free_port(), servers.free_port()
    commands = [[*MEDQA, "serve", "--port", str(port)]]
    if stock:
        (folder / "endpoints.yml").write_text(
            f"action_endpoint:\n  url: http://127.0.0.1:{action_port}/webhook"
        )
        (folder / "credentials.yml").write_text("rest:")
        commands = [
            [*RASA, "run", "-i", "127.0.0.1", "-p", str(port)],
            [sys.executable, "-m", "rasa_sdk", "--actions", "actions", "-p", str(action_port)],
        ]
    environment, start = os.environ | {"SANIC_HOST": "127.0.0.1"}, time.perf_counter()
    with ExitStack() as stack:
        log = stack.enter_context((folder / "output.log").open("a"))
        bot = Bot(
            port,
            [
                psutil.Popen(c, cwd=folder, env=environment, stdout=log, stderr=log)
                for c in commands
            ],
        )
        for process in bot.processes:
            stack.callback(process.kill)
        while all(process.poll() is None for process in bot.processes):
            with suppress(OSError):
                if "来源" in bot.say("宝宝发烧怎么办")[1]:
                    yield bot, time.perf_counter() - start
                    return
            time.sleep(0.05)
        raise RuntimeError(f"The bot did not start; see {log.name}.")


def measure(bot: Bot, questions: list[str]) -> dict[str, float]:
    """Return one bot's figures. Each of the two turns is the median of eleven around it."""
    bot.ask_at_once(questions, 32)
    turns = [bot.say(question)[0] for question in questions[-100:]]
    start = time.perf_counter()
    answers = sum("来源" in reply for reply in bot.ask_at_once(questions, 320))
    rate = answers / (time.perf_counter() - start)
    megabytes, sender = bot.megabytes(), uuid.uuid4().hex
    long = [bot.say(questions[0], sender)[0] for _ in range(205)]
    return {
        "median turn, ms": 1000 * statistics.median(turns),
        "answers a second": rate,
        "turn 200 against turn 5": statistics.median(long[194:]) / statistics.median(long[1:8]),
        "memory, MB": megabytes,
    }


def speed(work: Path) -> None:
    """Print both bots' figures on the colloquial questions that ours answers."""
    train_stock_bot(work / "stock")
    with started(work / "ours") as (bot, seconds):
        replies = bot.ask_at_once(QUESTIONS, len(QUESTIONS))
        questions = [
            q
            for q, reply in zip(QUESTIONS, replies, strict=True)
            if "来源" in reply and "来源" in bot.say(q)[1]
        ]
        ours = measure(bot, questions) | {"start, s": seconds}
    with started(work / "stock", stock=True) as (bot, seconds):
        theirs = measure(bot, questions) | {"start, s": seconds}
    for name, value in ours.items():
        print(
            f"{name}: ours {value:.2f}, stock {theirs[name]:.2f}, ratio {value / theirs[name]:.2f}"
        )


def memory(work: Path) -> None:
    """Print the memory after every 2,000 turns."""
    with started(work / "ours") as (bot, _):
        for turns in range(2000, 20_001, 2000):
            bot.ask_at_once([f"{q}{turns + n}" for n, q in enumerate(QUESTIONS)], 2000)
            print(f"{turns} turns: {bot.megabytes()} MB")


def faults(work: Path) -> None:
    """Count what came of each message while the action server, Redis and PostgreSQL went away."""
    settings, outcomes, done = work / "ours/endpoints.yml", Counter[str](), threading.Event()
    with servers.postgresql() as database, servers.redis() as redis, ExitStack() as stack:
        stack.callback(settings.write_text, settings.read_text())
        settings.write_text(
            json.dumps({"medqa": {"database_url": database.url, "redis_url": redis.url}})
        )
        bot, _ = stack.enter_context(started(work / "ours"))

        def keep_asking(sender: str) -> None:
            while not done.wait(0.3):
                try:
                    reply = bot.say("宝宝发烧怎么办", sender)[1]
                except (OSError, HTTPException, ValueError, TypeError):
                    reply = ""
                outcomes["answer" if "来源" in reply else "apology" if reply else "nothing"] += 1

        with ThreadPoolExecutor(8) as pool:
            pool.map(keep_asking, "abcdefgh")
            time.sleep(3)
            bot.processes[0].children()[0].kill()
            time.sleep(10)
            for server in (redis, database):
                server.stop()
                time.sleep(3)
                server.start()
                time.sleep(6)
            done.set()
        print(dict(outcomes), "| answering at the end:", "来源" in bot.say("宝宝发烧怎么办")[1])


if __name__ == "__main__":
    os.environ["RASA_TELEMETRY_ENABLED"] = "false"
    scratch = Path(sys.argv[1]).resolve()
    if not (scratch / "ours").exists():
        create_project(scratch / "ours")
    subprocess.run([*MEDQA, "parse", "你好"], cwd=scratch / "ours", check=True, capture_output=True)
    {"speed": speed, "memory": memory, "faults": faults}[sys.argv[2]](scratch)
