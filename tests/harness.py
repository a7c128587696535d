"""Drives the real command and the real servers."""

import json
import queue
import re
import subprocess
import sys
import threading
import urllib.request
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer

MEDQA = [sys.executable, "-m", "rasa_medqa"]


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

    def say(self, message):
        body = json.dumps({"sender": self.sender, "message": message}).encode()
        request = urllib.request.Request(
            self.url + "webhooks/rest/webhook", body, {"Content-Type": "application/json"}
        )
        with urllib.request.urlopen(request, timeout=60) as response:
            self.replies = json.load(response)
        return "\n".join(reply["text"] for reply in self.replies)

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
    process = subprocess.Popen(
        [*MEDQA, "serve", "--port", "0"], cwd=folder, stdout=subprocess.PIPE, text=True
    )
    try:
        address = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())
        assert address, "the bot did not start"
        yield Server(address.group(), process)
    finally:
        process.terminate()
        process.communicate(timeout=30)


class AlertInbox(HTTPServer):
    """Stands in for the operator's own alert system."""

    def __init__(self):
        received = self.received = queue.Queue()

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                received.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_response(204)
                self.end_headers()

            def log_message(self, *_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/alerts"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_from(self, patient):
        while (alert := self.received.get(timeout=20))["sender"] != patient.sender:
            pass
        return alert
