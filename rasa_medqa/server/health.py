"""Whether the servers that the bot depends on answer, and the chores that keep them tidy."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable
from itertools import count

from rasa_medqa.errors import MedqaError
from rasa_medqa.knowledge.stores.connection import Connection
from rasa_medqa.project.folder import Project
from rasa_medqa.records.database import VERSION

from .action_server import ActionServer

_CHECK_SECONDS = 2
logger = logging.getLogger(__name__)


class Health:
    """Checks the project's database, Redis, search server and action server."""

    def __init__(self, project: Project) -> None:
        settings = project.settings()
        self._records = project.records()
        self._values = project.short_lived_values()
        self._retention_days = settings.retention_days
        self._round: asyncio.Task[list[str]] | None = None
        self.checks: dict[str, Callable[[], object]] = {
            "database": lambda: self._records.rows(VERSION.select())
        }
        if settings.redis_url:
            self.checks["redis"] = self._values.sweep
        if settings.search_url:
            request = Connection(settings.search_server)
            path = f"{settings.search_index}/_search"
            options = {
                "size": 0,
                "track_total_hits": "false",
                "allow_partial_search_results": "false",
            }
            self.checks["search"] = lambda: request("GET", path, allow=(404,), **options)  # type: ignore[arg-type]

    async def failing(self, actions: ActionServer) -> list[str]:
        """Name what does not answer in time. Callers that come at once share one round."""
        if not self._round or self._round.done():
            self._round = asyncio.create_task(self._check_all(actions))
        return await asyncio.shield(self._round)

    async def _check_all(self, actions: ActionServer) -> list[str]:
        checks: dict[str, Awaitable[object]] = {
            name: asyncio.wait_for(asyncio.to_thread(check), _CHECK_SECONDS)
            for name, check in self.checks.items()
        }
        checks["actions"] = actions.check("health", _CHECK_SECONDS)
        checks["knowledge"] = actions.check("knowledge", _CHECK_SECONDS)
        results = await asyncio.gather(*checks.values(), return_exceptions=True)
        failing = [
            name
            for name, result in zip(checks, results, strict=True)
            if isinstance(result, Exception)
        ]
        if "actions" in failing or "search" in failing:
            # That is the cause, and the knowledge base only suffers from it.
            return [name for name in failing if name != "knowledge"]
        return failing

    async def keep_tidy(self) -> None:
        """Remove expired photos each minute, and records past the retention period each hour."""
        for minute in count():
            try:
                if minute % 60 == 0:
                    await asyncio.to_thread(self._records.expire, self._retention_days)
                await asyncio.to_thread(self._values.sweep)
            except MedqaError as error:
                logger.error("%s", error)
            await asyncio.sleep(60)
