"""Loads a Rasa agent for the project, with an action server of its own."""

from __future__ import annotations

import asyncio
import logging
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rasa_medqa.private_logs import event_alone, keep_logs_private
from rasa_medqa.project.folder import Project

from .action_server import ActionServer
from .configuration import check_configuration
from .models import trained_model

if TYPE_CHECKING:
    from rasa.core.agent import Agent


@dataclass(frozen=True)
class Bot:
    """A loaded agent and its action server."""

    agent: Agent
    actions: ActionServer


async def load_agent(model: Path, endpoints_file: Path | None = None) -> Agent:
    """Load a model and warm it up. Unlike Rasa's own, this fails on an unsound model."""
    import structlog
    from rasa.core.agent import Agent
    from rasa.core.lock_store import LockStore
    from rasa.core.tracker_store import TrackerStore
    from rasa.core.utils import AvailableEndpoints

    from .brokers import open_broker
    from .internals import Processor
    from .rasa_errors import plain_errors
    from .stores import AtomicLockStore, ConversationStore

    keep_logs_private()
    structlog.configure(
        processors=[event_alone],
        wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING),
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    with plain_errors():
        endpoints = AvailableEndpoints()
        if endpoints_file and endpoints_file.exists():
            endpoints = AvailableEndpoints.read_endpoints(str(endpoints_file))
        broker = await open_broker(endpoints.event_broker)
        trackers = TrackerStore.create(
            endpoints.tracker_store or ConversationStore(None, broker), event_broker=broker
        )
        locks = LockStore.create(endpoints.lock_store or AtomicLockStore())
        agent = Agent(generator=endpoints.nlg, lock_store=locks)
        # Rasa's wrapper would hide a failing store, and carry on in memory.
        agent.tracker_store = trackers
        agent.processor = Processor(model, trackers, locks, agent.nlg)
        agent.domain = agent.processor.domain
        trackers.domain = agent.domain
        agent.nlg.responses = agent.domain.responses
    await agent.parse_message("hello")
    return agent


async def _close_broker(agent: Agent) -> None:
    from .brokers import close_broker

    if broker := agent.tracker_store.event_broker:
        await close_broker(broker)


@asynccontextmanager
async def running_bot(project: Project) -> AsyncIterator[Bot]:
    """Train if need be, and yield the bot when it is ready to answer."""
    # A faulty setting is reported before minutes of training.
    settings = project.settings()
    check_configuration(project)
    model = trained_model(project)
    with tempfile.TemporaryDirectory() as scratch:
        actions = ActionServer(Path(scratch), settings.turn_seconds)
        try:
            agent = await load_agent(model, project.root / "endpoints.yml")
            await actions.wait()
            agent.processor.action_endpoint = actions
            supervising = asyncio.create_task(actions.supervise())
            try:
                yield Bot(agent, actions)
            finally:
                supervising.cancel()
                await _close_broker(agent)
        finally:
            await actions.close()
