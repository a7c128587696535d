"""Keeps each alert to the staff until their webhook has taken it. No reply waits for that.

An alert is a file of its own on this host, so that it depends on no database and no lock. The
file's name says when it is next due. A process claims it by renaming it, which only one can do.
"""

from __future__ import annotations

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime, timedelta, timezone
from functools import cache
from pathlib import Path

from rasa_medqa.errors import MedqaError, UnavailableError
from rasa_medqa.files.atomic import read_versioned, write_versioned
from rasa_medqa.files.private import make_private_folder

from .alert_webhook import TIMEOUT_SECONDS, Alert, Webhook

FORMAT = 1
# The channel of `medqa eval conversations`, whose emergencies are made up.
TEST_CHANNEL = "evaluation"
_LONGEST_TEXT = 2000
_ID_DIGITS = 16
# An alert is left to its claimant for this long, in case that process has died.
_CLAIM_SECONDS = 3 * TIMEOUT_SECONDS
# The pause between rounds doubles while the webhook fails.
_SHORTEST_PAUSE_SECONDS = 1
_LONGEST_PAUSE_SECONDS = 30
logger = logging.getLogger(__name__)


def _due_time(path: Path) -> float:
    milliseconds = int(path.name.partition("-")[0])
    return milliseconds / 1000


class Outbox:
    """The alerts that wait on this host. Threads and processes may share its folder."""

    def __init__(self, folder: Path, webhook: Webhook, retention_days: int) -> None:
        self._folder = folder
        self._webhook = webhook
        self._retention = timedelta(days=retention_days)
        # Alerts that neither the webhook nor the disk would take.
        self._unstored: list[Alert] = []
        self._delivery_thread = threading.Thread(target=self._keep_delivering, daemon=True)
        self._starting = threading.Lock()

    def start(self) -> None:
        """Deliver whatever waits, for as long as this process lives."""
        with self._starting:
            has_started = self._delivery_thread.ident is not None
            if self._webhook.url and not has_started:
                self._delivery_thread.start()

    def send(self, event: str, sender: str, channel: str, text: str) -> None:
        """Alert the staff in the background, if the operator has named a webhook."""
        if not self._webhook.url or channel == TEST_CHANNEL:
            return
        now = datetime.now(timezone.utc).isoformat(timespec="seconds")
        alert_id = uuid.uuid4().hex[-_ID_DIGITS:]
        alert = Alert(alert_id, event, sender, channel, text[:_LONGEST_TEXT], now)
        threading.Thread(target=self._store_and_post, args=[alert]).start()
        self.start()

    def waiting(self) -> int:
        """Count the alerts that have not been delivered."""
        return len(self._files()) + len(self._unstored)

    def forget(self, sender: str) -> int:
        """Remove a sender's stored alerts, and return how many there were."""
        theirs = [alert for _, alert in self._stored() if alert.sender == sender]
        for alert in theirs:
            self._remove(alert)
        return len(theirs)

    def deliver_due(self) -> bool:
        """Post the alerts that are due, the longest waiting first. Stop at the first failure."""
        for _ in range(len(self._unstored)):
            if not self._store_and_post(self._unstored.pop(0)):
                return False
        for path, alert in self._stored():
            if _due_time(path) > time.time():
                break
            try:
                claimed = path.replace(self._path(alert, _CLAIM_SECONDS))
            except OSError:
                continue  # Another process has claimed it.
            if datetime.fromisoformat(alert.time) + self._retention < datetime.now(timezone.utc):
                logger.error("Alert %s was never delivered, and is past retention_days.", alert.id)
                self._remove(alert)
            elif not self._settle(alert, claimed, is_delivered=self._post(alert)):
                return False
        return True

    def _keep_delivering(self) -> None:
        pause = _SHORTEST_PAUSE_SECONDS
        while True:
            time.sleep(pause)
            if self.deliver_due():
                pause = _SHORTEST_PAUSE_SECONDS
            else:
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def _path(self, alert: Alert, due_in_seconds: float) -> Path:
        milliseconds = int(1000 * (time.time() + due_in_seconds))
        return self._folder / f"{milliseconds}-{alert.id}.json"

    def _files(self) -> list[Path]:
        paths = self._folder.glob("*-*.json")
        return sorted(path for path in paths if path.name.partition("-")[0].isdecimal())

    def _stored(self) -> Iterator[tuple[Path, Alert]]:
        for path in self._files():
            try:
                yield path, Alert(**read_versioned(path, FORMAT))
            except (MedqaError, TypeError):
                # If it has gone, another process has claimed it.
                with suppress(OSError):
                    path.replace(path.with_suffix(".unreadable"))
                    logger.error("The alert in %s cannot be read, and is set aside.", path.stem)

    def _store_and_post(self, alert: Alert) -> bool:
        """Do both at once, so that a slow disk cannot hold the alert back."""
        path = self._path(alert, _CLAIM_SECONDS)
        has_storing_failed = False

        def store() -> None:
            nonlocal has_storing_failed
            try:
                make_private_folder(self._folder)
                write_versioned(path, FORMAT, asdict(alert))
            except OSError as error:
                logger.error("Alert %s could not be stored: %s.", alert.id, error.strerror)
                has_storing_failed = True

        # No executor, which would refuse the work while the process is ending.
        storing = threading.Thread(target=store)
        storing.start()
        is_delivered = self._post(alert)
        storing.join()
        if has_storing_failed and not is_delivered:
            self._unstored.append(alert)
        return self._settle(alert, path, is_delivered=is_delivered)

    def _post(self, alert: Alert) -> bool:
        try:
            self._webhook.post(alert)
        except UnavailableError as error:
            logger.warning("The alert webhook failed (%s). Alert %s waits.", error, alert.id)
            return False
        return True

    def _settle(self, alert: Alert, claimed: Path, *, is_delivered: bool) -> bool:
        """Remove a delivered alert. Send any other to the back, so that it blocks none."""
        with suppress(OSError):
            if is_delivered:
                claimed.unlink()
            else:
                claimed.replace(self._path(alert, 0))
        return is_delivered

    def _remove(self, alert: Alert) -> None:
        for path in self._folder.glob(f"*-{alert.id}.json"):
            path.unlink(missing_ok=True)


@cache
def shared_outbox(folder: Path, webhook: Webhook, retention_days: int) -> Outbox:
    """Return the process's one outbox for a project."""
    return Outbox(folder, webhook, retention_days)
