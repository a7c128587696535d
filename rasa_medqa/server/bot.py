"""Loads a Rasa agent for the project, with an action server of its own."""

from __future__ import annotations

import asyncio
import logging
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen
from typing import TYPE_CHECKING

from rasa_medqa.errors import MedqaError
from rasa_medqa.project.folder import Project

from .children import child
from .models import trained_model

if TYPE_CHECKING:
    from rasa.core.agent import Agent


@dataclass(frozen=True)
class Bot:
    """A loaded agent and the process of its action server."""

    agent: Agent
    action_server: Popen[bytes]


async def load_agent(model: Path, endpoints_file: Path | None = None) -> Agent:
    """Load a model and warm it up. Unlike Rasa's own, this fails on an unsound model."""
    import structlog
    from rasa.core.agent import Agent
    from rasa.core.brokers.broker import EventBroker
    from rasa.core.lock_store import LockStore
    from rasa.core.tracker_store import TrackerStore
    from rasa.core.utils import AvailableEndpoints

    from .rasa_errors import plain_errors

    # Unconfigured, Rasa's second logger prints every user's message.
    structlog.configure(
        wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING),
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    with plain_errors():
        endpoints = (
            AvailableEndpoints.read_endpoints(str(endpoints_file))
            if endpoints_file and endpoints_file.exists()
            else AvailableEndpoints()
        )
        broker = await EventBroker.create(endpoints.event_broker)
        agent = Agent(
            generator=endpoints.nlg,
            tracker_store=TrackerStore.create(endpoints.tracker_store, event_broker=broker),
            lock_store=LockStore.create(endpoints.lock_store),
        )
        agent.load_model(model)
    await agent.parse_message("你好")
    return agent


@asynccontextmanager
async def running_bot(project: Project) -> AsyncIterator[Bot]:
    """Train if need be, and yield the bot when it is ready to answer."""
    project.settings()
    model = trained_model(project)
    with tempfile.TemporaryDirectory() as scratch:
        port_file = Path(scratch) / "port"
        with child("rasa_medqa.server.actions_child", str(port_file)) as process:
            agent = await load_agent(model, project.root / "endpoints.yml")
            while not port_file.exists():
                if process.poll() is not None:
                    raise MedqaError("The action server could not start, for the reason above.")
                await asyncio.sleep(0.05)
            from rasa.utils.endpoints import EndpointConfig

            agent.processor.action_endpoint = EndpointConfig(
                f"http://127.0.0.1:{port_file.read_text()}/webhook"
            )
            yield Bot(agent, process)
