"""Real OpenSearch, PostgreSQL, Redis and nginx on loopback, for the tests and the benchmarks."""

from __future__ import annotations

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

# OpenSearch and PostgreSQL refuse to run as root.
_USER: dict[str, Any] = {"user": "nobody"} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}


class NotInstalledError(Exception):
    """The server's program is missing."""


def free_port() -> int:
    """Return a loopback port that nothing listens on."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def family(process_id: int) -> list[psutil.Process]:
    """Return a process and its descendants."""
    process = psutil.Process(process_id)
    return [process, *process.children(recursive=True)]


@contextmanager
def frozen(process_id: int) -> Iterator[None]:
    """Stop a process and its descendants, whose connections stay open and get no answer."""
    # First the parent, so that it starts no more.
    psutil.Process(process_id).suspend()
    processes = family(process_id)
    try:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.suspend()
        yield
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.resume()


@dataclass
class Daemon:
    """A server that can be stopped and started again with its data."""

    url: str
    command: Sequence[object]
    folder: Path
    probe: Callable[[], object]
    environment: Mapping[str, str] = field(default_factory=dict)
    stop_signal: int = signal.SIGTERM

    def start(self) -> None:
        """Start it without waiting."""
        with (self.folder / "output.log").open("a") as log:
            self.process = subprocess.Popen(
                list(map(str, self.command)),
                cwd=self.folder,
                env={**os.environ, **self.environment},
                stdout=log,
                stderr=log,
                **_USER,
            )

    def wait(self) -> None:
        """Return when it answers."""
        deadline = time.monotonic() + 240
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                self.probe()
                return
            except (OSError, subprocess.CalledProcessError):
                time.sleep(0.2)
        raise RuntimeError((self.folder / "output.log").read_text()[-3000:])

    def stop(self) -> None:
        """Stop it, and wait until it has gone."""
        self.process.send_signal(self.stop_signal)
        self.process.wait(60)


@contextmanager
def _folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="medqa-") as folder:
        if _USER:
            shutil.chown(folder, _USER["user"])
        yield Path(folder)


@contextmanager
def _running(daemons: Sequence[Daemon]) -> Iterator[None]:
    with ExitStack() as stack:
        for daemon in daemons:
            daemon.start()
            stack.callback(daemon.stop)
        for daemon in daemons:
            daemon.wait()
        yield


@contextmanager
def opensearch(nodes: int = 1, heap: str = "512m") -> Iterator[list[Daemon]]:
    """Run a cluster from the conda-forge environment that MEDQA_OPENSEARCH names."""
    if not (prefix := os.environ.get("MEDQA_OPENSEARCH")):
        raise NotInstalledError("MEDQA_OPENSEARCH names no conda environment with opensearch")
    home = Path(prefix, "libexec/opensearch")
    for name in ("logs", "plugins"):
        (home / name).mkdir(exist_ok=True)
    (home / "logs").chmod(0o1777)
    ports = [(free_port(), free_port()) for _ in range(nodes)]
    with ExitStack() as stack:
        daemons = []
        for number, (http, transport) in enumerate(ports):
            folder = stack.enter_context(_folder())
            url = f"http://127.0.0.1:{http}"
            config = Path(shutil.copytree(home / "config", folder / "config"))
            config.chmod(0o777)
            (config / "jvm.options").write_text(
                "".join(line for line in (config / "jvm.options").open() if "-Xlog" not in line)
            )
            settings = {
                "node.name": number,
                "network.host": "127.0.0.1",
                "http.port": http,
                "transport.port": transport,
                "path.data": folder / "data",
                "path.logs": folder / "logs",
                "discovery.seed_hosts": ",".join(f"127.0.0.1:{port}" for _, port in ports),
                "cluster.initial_cluster_manager_nodes": ",".join(map(str, range(nodes))),
                "cluster.routing.allocation.disk.threshold_enabled": "false",
            }
            health = (
                f"{url}/_cluster/health?wait_for_nodes={nodes}&wait_for_status=yellow&timeout=2s"
            )
            daemons.append(
                Daemon(
                    url,
                    [home / "bin/opensearch", *(f"-E{k}={v}" for k, v in settings.items())],
                    folder,
                    lambda health=health: urllib.request.urlopen(health, timeout=5),  # type: ignore[misc]
                    {
                        "OPENSEARCH_JAVA_HOME": f"{prefix}/lib/jvm",
                        "OPENSEARCH_PATH_CONF": str(config),
                        "OPENSEARCH_JAVA_OPTS": f"-Xms{heap} -Xmx{heap}",
                        "OPENSEARCH_TMPDIR": str(folder),
                    },
                    signal.SIGKILL,
                )
            )
        stack.enter_context(_running(daemons))
        yield daemons


@contextmanager
def postgresql() -> Iterator[Daemon]:
    """Run a new, empty PostgreSQL."""
    initdb = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    if not initdb:
        raise NotInstalledError("PostgreSQL is not installed")
    programs = Path(initdb).resolve().parent
    port = str(free_port())
    with _folder() as folder:
        create = [initdb, "-A", "trust", "-U", "medqa", "-E", "UTF8", "--no-locale", "-N", "data"]
        subprocess.run(create, cwd=folder, check=True, capture_output=True, **_USER)
        daemon = Daemon(
            f"postgresql://medqa@127.0.0.1:{port}/postgres",
            [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", folder],
            folder,
            lambda: subprocess.check_output(
                [programs / "pg_isready", "-h", "127.0.0.1", "-p", port]
            ),
            stop_signal=signal.SIGINT,
        )
        with _running([daemon]):
            yield daemon


@contextmanager
def redis() -> Iterator[Daemon]:
    """Run a Redis that keeps nothing on disk."""
    if not shutil.which("redis-server"):
        raise NotInstalledError("Redis is not installed")
    port = free_port()
    with _folder() as folder:
        daemon = Daemon(
            f"redis://127.0.0.1:{port}",
            ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""],
            folder,
            lambda: socket.create_connection(("127.0.0.1", port)).close(),
        )
        with _running([daemon]):
            yield daemon


@contextmanager
def nginx(site: str, port: int, files: Mapping[str, bytes]) -> Iterator[Daemon]:
    """Run nginx with what conf.d would hold. `{folder}` in it is where `files` are put."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not program:
        raise NotInstalledError("nginx is not installed")
    with _folder() as folder:
        for name, content in files.items():
            (folder / name).write_bytes(content)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        scratch = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
        http = f"{scratch} access_log off;\n{site.replace('{folder}', str(folder))}"
        (folder / "nginx.conf").write_text(
            f"daemon off; pid {folder}/pid; error_log stderr; events {{}} http {{{http}\n}}"
        )
        daemon = Daemon(
            f"127.0.0.1:{port}",
            [program, "-c", folder / "nginx.conf"],
            folder,
            lambda: socket.create_connection(("127.0.0.1", port)).close(),
        )
        with _running([daemon]):
            yield daemon
