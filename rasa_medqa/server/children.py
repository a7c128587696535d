"""Runs a module of this package as a child process that cannot outlive its parent."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rasa_medqa.errors import MedqaError
from rasa_medqa.quiet import quieten


@contextmanager
def child(module: str, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    """Yield the running child. Its output goes to standard error, leaving ours for results."""
    command = [sys.executable, "-m", module, *arguments]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=sys.__stderr__)
    try:
        yield process
    finally:
        process.kill()
        process.communicate()


def run_as_child(main: Callable[..., None]) -> None:
    """Run `main` with the command's arguments, until the parent's end of standard input closes."""

    def watch() -> None:
        while os.read(0, 1):
            pass
        os._exit(1)

    # Ctrl-C reaches the whole group; the parent decides when its children stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    quieten()
    try:
        main(*sys.argv[1:])
    except MedqaError as error:
        sys.exit(str(error))
