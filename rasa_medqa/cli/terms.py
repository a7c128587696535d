"""`medqa terms`: the lexicon."""

from __future__ import annotations

import logging
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Annotated

import typer

from rasa_medqa.errors import MedqaError
from rasa_medqa.plurals import counted
from rasa_medqa.project.folder import Project
from rasa_medqa.project.template import LEXICON
from rasa_medqa.terms.files import UNTYPED, add_terms, read_terms

from .output import Json, emit, say

if TYPE_CHECKING:
    from rasa_medqa.project.proposals import Proposal

logger = logging.getLogger(__name__)
app = typer.Typer(help="Grow the lexicon.")


@app.command("import")
def import_files(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Word lists (.txt), or tables of name and aliases."),
    ],
    kind: Annotated[
        str, typer.Option("--type", help="The entity type, for rows that give none.")
    ] = UNTYPED,
    as_json: Json = False,
) -> None:
    """Add terms and aliases to lexicon.csv. A spelling that it holds keeps its meaning."""
    project = Project().require()
    offered = [term for path in files for term in read_terms(path, kind)]
    added = add_terms(project.file(LEXICON), offered, project.root / LEXICON)
    text = f"Added {counted(added.terms, 'term')} and {counted(added.aliases, 'alias')}."
    if added.clashes:
        text += f" Left out {counted(added.clashes, 'spelling')} that another term has already."
    emit(as_json, {"terms": added.terms, "aliases": added.aliases, "clashes": added.clashes}, text)


Corpus = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[FILE...]", help="Text to mine; else the knowledge base and past questions."
    ),
]
Top = Annotated[int, typer.Option(min=1, help="How many proposals to queue.")]


def _discovery() -> ModuleType:
    try:
        from rasa_medqa.project import discovery
    except ModuleNotFoundError as error:
        raise MedqaError(
            f"Mining needs {error.name}. Install rasa-medqa with its extra `mining`."
        ) from None
    return discovery


def _show(proposal: Proposal, as_json: bool) -> None:
    line = f"{proposal.key}  {proposal.score:.2f}  {' = '.join(proposal.names)}"
    emit(as_json, {"key": proposal.key, **vars(proposal)}, line)


def _queued(proposals: list[Proposal], as_json: bool) -> None:
    for proposal in proposals:
        _show(proposal, as_json)
    logger.info("%s for `medqa terms review`, or the console.", counted(len(proposals), "proposal"))


@app.command()
def mine(files: Corpus = None, top: Top = 500, as_json: Json = False) -> None:
    """Propose terms that the lexicon lacks."""
    _queued(_discovery().mine_terms(Project().require(), files or [], top), as_json)


@app.command()
def synonyms(files: Corpus = None, top: Top = 200, as_json: Json = False) -> None:
    """Propose groups of the lexicon's terms that may mean the same."""
    _queued(_discovery().mine_synonyms(Project().require(), files or [], top), as_json)


@app.command()
def review(as_json: Json = False) -> None:
    """Accept or reject each proposal. --json only lists them."""
    from rasa_medqa.project.proposals import Proposals
    from rasa_medqa.records.audit import shell_user

    queue = Proposals(Project().require())
    actor = shell_user().name
    if not as_json:
        say(
            "y accepts, n rejects, Enter skips, q quits. "
            "After y, a new term takes its type (y drug),"
        )
        say("and a group the names to keep, the standard one first (y 腹泻|拉肚子).")
    for proposal in queue.having("open"):
        _show(proposal, as_json)
        if as_json:
            continue
        say("\n".join(f"    …{example}…" for example in proposal.examples))
        try:
            verb, _, rest = input("> ").strip().partition(" ")
        except EOFError:
            return
        verb = verb.lower()
        if verb == "q":
            return
        if verb in ("y", "n"):
            names = rest.split("|") if rest and proposal.kind == "synonyms" else []
            accept = verb == "y"
            try:
                queue.decide(proposal.key, accept=accept, names=names, kind=rest, actor=actor)
            except MedqaError as error:
                say(f"{error} It stays in the queue.")
