"""Drives the real command and the real servers."""

import json
import re
import shutil
import subprocess
import sys
import threading
import time
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import requests

from rasa_medqa.files.yaml import read_yaml
from rasa_medqa.project.folder import Project
from rasa_medqa.project.template import FAQ
from rasa_medqa.records.conversations import Conversations

MEDQA = [sys.executable, "-m", "rasa_medqa"]
NEW_STATE = ".new-state"


def medqa(folder, *arguments, stdin="", status=0):
    done = subprocess.run(
        [*MEDQA, *map(str, arguments)],
        cwd=folder,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def records(folder, *arguments, **options):
    return [
        json.loads(line)
        for line in medqa(folder, *arguments, "--json", **options).stdout.splitlines()
    ]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return path


class Patient:
    """One conversation over Rasa's REST webhook."""

    def __init__(self, url):
        self.url, self.sender, self.replies = url, uuid.uuid4().hex, []

    def _post(self, channel, **content):
        response = requests.post(f"{self.url}webhooks/{channel}/webhook", timeout=90, **content)
        self.status, self.replies = response.status_code, response.json()
        return "\n".join(reply["text"] for reply in self.replies)

    def say(self, message, metadata=None):
        return self._post(
            "rest", json={"sender": self.sender, "message": message, "metadata": metadata}
        )

    def upload(self, content, message=""):
        return self._post(
            "upload", data={"sender": self.sender, "message": message}, files={"file": content}
        )

    def events(self, project):
        return Conversations(Project(project).records()).events(self.sender)

    @property
    def buttons(self):
        return {
            b["title"]: b["payload"] for reply in self.replies for b in reply.get("buttons", [])
        }

    def press(self, title):
        return self.say(self.buttons[title])


@dataclass
class Server:
    url: str
    process: subprocess.Popen

    def patient(self):
        return Patient(self.url)


@contextmanager
def serving(folder):
    with (folder / "serve.log").open("a") as log:
        command = [*MEDQA, "serve", "--port", "0"]
        process = subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=log, text=True
        )
    try:
        address = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())
        assert address, (folder / "serve.log").read_text("utf-8")
        yield Server(address.group(), process)
    finally:
        process.terminate()
        process.communicate(timeout=30)


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def json(self):
        return json.loads(self.body)


class StandIn(ThreadingHTTPServer):
    """Stands in for an outside service. `answer` returns a status, a body, and perhaps headers."""

    def __init__(self, answer, tls=None):
        seen = self.requests = []

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                seen.append(request := Request(self.command, self.path, self.headers, body))
                status, content, headers = (*answer(request), {})[:3]
                if not isinstance(content, bytes):
                    content, headers = (
                        json.dumps(content).encode(),
                        {"Content-Type": "application/json"},
                    )
                self.send_response(status)
                for name, value in {**headers, "Content-Length": len(content)}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = respond  # noqa: N815

            def log_message(self, *_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def copy_of(project, folder, *, with_entries=True):
    """Return the trained bot as it was new. Its entries come encoded, which saves time."""
    stored = ("cache", "*.sqlite*", "index", "vectors", "matchers", "*.log", NEW_STATE)
    copy = shutil.copytree(project, folder / "bot", ignore=shutil.ignore_patterns(*stored))
    if with_entries:
        shutil.copytree(project / NEW_STATE, copy / ".medqa", dirs_exist_ok=True)
    return copy


def keep_answers_on(folder, *subjects):
    """Cut faq.csv down, since encoding the whole starter takes up to a minute."""
    header, *rows = (folder / FAQ).read_text("utf-8").splitlines(keepends=True)
    kept = [row for row in rows if any(subject in row.split(",")[1] for subject in subjects)]
    (folder / FAQ).write_text(header + "".join(kept), "utf-8")


def configure(folder, **settings):
    path = folder / "endpoints.yml"
    content = read_yaml(path)
    path.write_text(json.dumps(content | {"medqa": content["medqa"] | settings}))
