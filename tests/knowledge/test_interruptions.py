"""An import that dies leaves the old knowledge base whole."""

import os
import subprocess

import pytest

from ..harness import MEDQA, medqa, records, write_jsonl

resource = pytest.importorskip("resource")
ROWS = "".join(f"问题{n},{'答' * 300}\n" for n in range(6000))


@pytest.fixture
def folder(empty_project):
    old = write_jsonl(empty_project / "old.jsonl", [{"question": "头疼怎么办", "answer": "休息"}])
    medqa(empty_project, "kb", "import", old)
    yield empty_project
    [result] = records(empty_project, "ask", "头疼怎么办")
    assert [candidate["answer"] for candidate in result["candidates"]] == ["休息"]


def test_a_full_disk(folder):
    (folder / "new.csv").write_text("question,answer\n" + ROWS, "utf-8")
    done = subprocess.run(
        [*MEDQA, "kb", "import", "new.csv"],
        cwd=folder,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)),
    )
    assert done.returncode == 1
    assert done.stderr.endswith("Nothing was changed.\n")


def test_a_kill(folder):
    # Once a pipe has taken this much, the import has read most of it, and waits for more.
    os.mkfifo(folder / "new.csv")
    command = [*MEDQA, "kb", "import", "new.csv", "--encoding", "utf-8"]
    with (
        subprocess.Popen(command, cwd=folder) as importing,
        (folder / "new.csv").open("wb") as pipe,
    ):
        pipe.write(f"question,answer\n{ROWS}".encode())
        pipe.flush()
        importing.kill()
    assert importing.returncode < 0
