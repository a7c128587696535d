"""Mines for the console in a child process, one job at a time among all the workers."""

from __future__ import annotations

import json
import logging
import os
import subprocess
import threading
import time
from typing import Any

from rasa_medqa.errors import MedqaError
from rasa_medqa.project.folder import Project

from .children import child, run_as_child

_MOST_PROPOSALS = {"term": 500, "synonyms": 200}
# The names of two short-lived values, which belong to no sender.
_RUNNING = "mining:running"
_RESULT = "mining:result"
# A job says this often that it lives. One whose worker has died is forgotten after a few of these.
_HEARTBEAT_SECONDS = 5
_RUNNING_SECONDS = 4 * _HEARTBEAT_SECONDS
_RESULT_SECONDS = 24 * 3600
# Patients' turns come first.
_NICENESS = 10
logger = logging.getLogger(__name__)


class Mining:
    """Starts a job, and tells any worker how it stands."""

    def __init__(self, project: Project) -> None:
        self._values = project.short_lived_values()

    def status(self) -> dict[str, Any]:
        """Return the kind that is `running`, if any is, and the `result` of the last job."""
        running = (self._values.get("", _RUNNING) or b"").decode()
        return {"running": running, "result": json.loads(self._values.get("", _RESULT) or "null")}

    def start(self, kind: str) -> None:
        """Mine `term` or `synonyms` in the background."""
        if not self._values.put("", _RUNNING, kind.encode(), _RUNNING_SECONDS, new=True):
            raise MedqaError("Mining is under way. Wait for it.", zh="正在查找中，请等它结束。")
        # It stands unless the child lives to say otherwise.
        self.report(
            kind, error=MedqaError("Mining stopped. See the log.", zh="查找中断了，请查看日志。")
        )
        threading.Thread(target=self._supervise, args=(kind,), daemon=True).start()

    def report(self, kind: str, *, found: int = 0, error: MedqaError | None = None) -> None:
        """Store a job's result."""
        cause = {"en": str(error), "zh": error.zh or str(error)} if error else None
        result = {"kind": kind, "found": found, "error": cause, "time": time.time()}
        self._values.put("", _RESULT, json.dumps(result).encode(), _RESULT_SECONDS)

    def _supervise(self, kind: str) -> None:
        try:
            with child(__name__, kind) as process:
                while process.returncode is None:
                    try:
                        process.wait(_HEARTBEAT_SECONDS)
                    except subprocess.TimeoutExpired:
                        self._values.put("", _RUNNING, kind.encode(), _RUNNING_SECONDS)
            # A value cannot be deleted, so it is emptied and left to expire.
            self._values.put("", _RUNNING, b"", seconds=1)
        except MedqaError as error:
            logger.error("Mining was given up. %s", error)


def _mine(project: Project, kind: str) -> int:
    """Mine, and return the number of proposals."""
    try:
        from rasa_medqa.project import discovery
    except ModuleNotFoundError as error:
        raise MedqaError(
            f"Mining needs {error.name}. Install rasa-medqa with its extra `mining`.",
            zh=f"服务器缺少 {error.name}。请管理员安装 rasa-medqa 的 mining 扩展。",
        ) from None
    mine = discovery.mine_terms if kind == "term" else discovery.mine_synonyms
    return len(mine(project, [], _MOST_PROPOSALS[kind]))


def _main(kind: str) -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    project = Project()
    try:
        Mining(project).report(kind, found=_mine(project, kind))
    except MedqaError as error:
        Mining(project).report(kind, error=error)


if __name__ == "__main__":
    run_as_child(_main)
