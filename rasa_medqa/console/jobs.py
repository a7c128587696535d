"""Work that outlasts a request. Its progress is in the database, so any worker can report it."""

from __future__ import annotations

import json
import logging
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress

from rasa_medqa.errors import MedqaError, UnavailableError
from rasa_medqa.progress import Watcher, watched
from rasa_medqa.records.database import JOBS

from .calls import EVERYONE, Context, Json, call
from .chinese import message_of

_REPORT_SECONDS = 0.4
# A job that has not reported for so long has gone with its process.
_SILENT_SECONDS = 60
_KEPT_SECONDS = 3600
_KEY_BYTES = 8
logger = logging.getLogger(__name__)
# One at a time, since patients share this process.
_WORKER = ThreadPoolExecutor(1)


def _outcome(context: Context, future: Future[Json]) -> Json:
    try:
        return {"result": future.result()}
    except MedqaError as error:
        return {"error": message_of(error, context.language)}
    except Exception:
        logger.exception("A job of the console failed.")
        fault = MedqaError(
            "The server failed. Its log has the cause.", zh="服务器出错了，原因已写入日志。"
        )
        return {"error": message_of(fault, context.language)}


def start(context: Context, work: Callable[[], Json]) -> Json:
    """Queue some work, and return the key by which its page follows it."""
    key = secrets.token_hex(_KEY_BYTES)
    watcher = Watcher()
    with context.records.begin() as connection:
        connection.execute(JOBS.delete().where(JOBS.c.last_seen < time.time() - _KEPT_SECONDS))
    context.records.add(JOBS, key=key, actor=context.user.name, state="{}", last_seen=time.time())

    def write(state: Json) -> None:
        with suppress(UnavailableError), context.records.begin() as connection:
            update = JOBS.update().filter_by(key=key)
            connection.execute(update.values(state=json.dumps(state), last_seen=time.time()))

    def run() -> Json:
        with watched(watcher):
            return work()

    def report(future: Future[Json]) -> None:
        while wait([future], _REPORT_SECONDS).not_done:
            write(vars(watcher))
        write(_outcome(context, future))

    job = _WORKER.submit(run)
    threading.Thread(target=report, args=[job], daemon=True).start()
    return {"key": key}


@call(*EVERYONE)
def progress(context: Context, key: str) -> Json:
    """Return how far one's own job has come, or its `result`."""
    rows = context.records.rows(JOBS.select().filter_by(key=key, actor=context.user.name))
    state: Json = json.loads(rows[0].state) if rows else {}
    if "result" in state or "error" in state:
        return state
    if not rows or time.time() - rows[0].last_seen > _SILENT_SECONDS:
        error = MedqaError(
            "The work was cut off, as when the server restarts. Try again.",
            zh="任务中断了，可能是服务器重启过。请重试。",
        )
        return {"error": message_of(error, context.language)}
    return state
