"""`medqa terms`: the lexicon."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from rasa_medqa.project.folder import Project
from rasa_medqa.project.template import LEXICON
from rasa_medqa.terms.files import UNTYPED, add_terms, read_terms

from .output import Json, emit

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
    emit(
        as_json,
        {"terms": added.terms, "aliases": added.aliases, "clashes": added.clashes},
        f"Added {added.terms} terms and {added.aliases} aliases. {added.clashes} spellings stand "
        "for another term already, and were left so.",
    )
