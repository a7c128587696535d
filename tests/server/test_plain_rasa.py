"""Rasa's own commands, in a project made by `medqa init`."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack

import pytest

from ..harness import Patient

RASA = [sys.executable, "-m", "rasa"]


def rasa(project, *arguments):
    environment = {**os.environ, "RASA_CACHE_DIRECTORY": str(project / ".medqa/cache")}
    done = subprocess.run(
        [*RASA, *arguments], cwd=project, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def trained(project):
    assert "Restored component 'CnnIntentClassifier' from cache" in rasa(project, "train")
    return project


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(url, process):
    while process.poll() is None:
        try:
            return urllib.request.urlopen(url, timeout=120)
        except OSError:
            time.sleep(0.5)
    raise AssertionError(f"{process.args} stopped")


def test_the_data_is_valid(project):
    assert "No story structure conflicts found" in rasa(project, "data", "validate")


def test_the_test_stories_pass(trained):
    rasa(
        trained,
        "test",
        "--stories",
        "tests",
        "--nlu",
        "tests",
        "--no-plot",
        "--fail-on-prediction-errors",
    )
    assert "None of the test stories failed" in (
        trained / "results/failed_test_stories.yml"
    ).read_text("utf-8")


def test_rasa_run_with_rasa_run_actions(trained, tmp_path):
    port, action_port = free_port(), free_port()
    endpoints = tmp_path / "endpoints.yml"
    endpoints.write_text(f"action_endpoint:\n  url: http://127.0.0.1:{action_port}/webhook\n")
    commands = {
        f"http://127.0.0.1:{action_port}/health": f"run actions -p {action_port}",
        f"http://127.0.0.1:{port}/": f"run -i 127.0.0.1 -p {port} --endpoints {endpoints}",
    }
    environment = {**os.environ, "SANIC_HOST": "127.0.0.1"}
    with ExitStack() as stack:
        processes = {}
        for url, command in commands.items():
            processes[url] = stack.enter_context(
                subprocess.Popen([*RASA, *command.split()], cwd=trained, env=environment)
            )
            stack.callback(processes[url].kill)
        for url, process in processes.items():
            wait_for(url, process)
        patient = Patient(f"http://127.0.0.1:{port}/")
        assert "来源" in patient.say("宝宝发烧怎么办")
        assert "没有看到文字" in patient.say(None)
