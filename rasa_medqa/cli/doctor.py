"""`medqa doctor`: checks what the bot needs, and says how to mend it."""

from __future__ import annotations

import platform
import sys
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated

import typer

from rasa_medqa import pretrained
from rasa_medqa.answering.rerankers import open_matcher
from rasa_medqa.errors import MedqaError
from rasa_medqa.files.yaml import read_yaml
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.record import Selection, State
from rasa_medqa.models.devices import serving_device
from rasa_medqa.models.stored import Runner, StoredNetwork
from rasa_medqa.plurals import counted
from rasa_medqa.project.folder import Project
from rasa_medqa.project.own_models import selector_of
from rasa_medqa.project.releases import Releases
from rasa_medqa.project.template import LIMITS, RED_FLAGS
from rasa_medqa.project.triage import open_triage
from rasa_medqa.server.models import check_archive, model_path
from rasa_medqa.server.serving import claim_port
from rasa_medqa.triage.limits import read_limits
from rasa_medqa.triage.rules import read_red_flags

from .output import Json, emit


def _python() -> str:
    if sys.version_info[:2] != (3, 10) or not version("rasa").startswith("3.6."):
        raise MedqaError("rasa-medqa needs Python 3.10 and Rasa 3.6. Reinstall with `uv sync`.")
    packages = (f"{name} {version(name)}" for name in ("rasa", "rasa-medqa"))
    return f"Python {platform.python_version()}, {', '.join(packages)}"


def _files(project: Project) -> str:
    project.require().settings()
    for pattern in ("*.yml", "data/**/*.yml"):
        for path in project.root.glob(pattern):
            read_yaml(path)
    flags = read_red_flags(project.file(RED_FLAGS))
    limits = read_limits(project.file(LIMITS))
    terms = project.tokenizer().lexicon.terms
    counts = [
        counted(len(terms), "term"),
        counted(len(flags), "red flag"),
        counted(len(limits), "limit"),
    ]
    return ", ".join(counts)


def _networks(project: Project) -> str:
    """Load each network, which fails if its files are damaged."""
    Runner(StoredNetwork(pretrained.INTENT, "intent"))
    Runner(StoredNetwork(pretrained.ENTITIES, "entities"))
    open_triage(project)
    releases = Releases(project)
    open_matcher(releases.folder_of(releases.live()), project.encoder())
    project.encoder_of_entries().message("check")
    return f"sound; matcher {releases.live().name or 'as shipped'}"


def _selector(project: Project) -> str:
    selector = selector_of(project.settings())
    if not selector:
        return "none"
    entry = Entry(id="hours", question="When are you open?", answer="From 8 to 5.")
    if selector.ask(entry.question, [entry]) is None:
        raise MedqaError("The selector replies, but with no choice. Try another selector_model.")
    return "replies with a choice"


def _bot(project: Project) -> str:
    model = model_path(project.require())
    if not model.exists():
        return "not trained for the present files; `medqa serve` will train it"
    check_archive(model)
    return "trained"


def _left_behind(project: Project, count: int) -> str:
    """Point out entries that were imported before `search_url` was set."""
    if not project.settings().search_url or not (project.state / "knowledge.sqlite").exists():
        return ""
    embedded = project.embedded_store(project.tokenizer()).count()
    if embedded <= count:
        return ""
    return f"; the embedded store has {embedded}, which `medqa kb move server` would copy"


def _store(project: Project) -> str:
    store = project.require().store(project.tokenizer())
    if warning := project.sync_faq(store):
        raise MedqaError(warning)
    store.search(project.tokenizer()("check"), 1)
    count = store.count()
    if waiting := store.count_selected(Selection((State.WAITING,))):
        return f"{counted(count, 'entry')} served, and {waiting} awaiting review"
    if hint := _left_behind(project, count):
        return counted(count, "entry") + hint
    if not count:
        return "empty; add answers to faq.csv, or with `medqa kb import`"
    return counted(count, "entry")


def _servers(project: Project) -> str:
    from rasa_medqa.server.health import Health

    checks = Health(project.require()).checks
    for check in checks.values():
        check()
    return f"reached: {', '.join(checks)}"


def _captions(project: Project) -> str:
    from rasa_medqa.models.captioner.resnet import graph_path
    from rasa_medqa.project.photos import open_viewer

    open_viewer(project)
    if project.settings().vision_url:
        return "from the vision server, so photos leave this process"
    if not graph_path().exists():
        return "the first photo, or `medqa caption`, fetches ResNet-50"
    return "ready"


def _port(port: int) -> str:
    claim_port("127.0.0.1", port).close()
    return f"{port} is free"


def doctor(
    port: Annotated[int, typer.Option(min=0, max=65535)] = 5005, as_json: Json = False
) -> None:
    """Check Python, the project's files, the models, the store, the device and the port."""
    project = Project()
    checks: dict[str, Callable[[], str]] = {
        "python": _python,
        "files": lambda: _files(project),
        "networks": lambda: _networks(project),
        "bot": lambda: _bot(project),
        "store": lambda: _store(project),
        "servers": lambda: _servers(project),
        "selector": lambda: _selector(project),
        "captions": lambda: _captions(project),
        "device": lambda: serving_device(project.settings().device),
        "port": lambda: _port(port),
    }
    healthy = True
    for name, check in checks.items():
        try:
            detail = check()
            ok = True
        except (MedqaError, OSError) as error:
            detail = str(error)
            ok = False
            healthy = False
        emit(
            as_json,
            {"check": name, "ok": ok, "detail": detail},
            f"{'ok' if ok else 'FAIL':<6}{name:<10}{detail}",
        )
    if not healthy:
        raise typer.Exit(1)
