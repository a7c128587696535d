"""The documents in a store: listing them, and removing one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from rasa_medqa.errors import MedqaError
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.workspace import Workspace


def name_of(origin: str) -> str:
    """Return a document's path, or the name under which it was uploaded."""
    return origin.partition(":")[2]


def file_name_of(origin: str) -> str:
    """Return a document's name without its folders."""
    return name_of(origin).rpartition("/")[2]


def stored_documents(store: Workspace) -> dict[str, list[Entry]]:
    """Return the entries of each document, by its origin."""
    documents = defaultdict(list)
    for entry in store.entries():
        if entry.from_document:
            documents[entry.from_document].append(entry)
    return dict(documents)


def find_documents(origins: Iterable[str], name: str, origin: str) -> list[str]:
    """Return the documents that a person means by a path, a folder, a zip or a bare file name.

    `origin` is that of the name when it is taken as a path.
    """
    origins = list(origins)
    folders = (f"{origin}/", f"upload:{name}/")
    within = [known for known in origins if f"{known}/".startswith(folders)]
    named = [known for known in origins if name in (name_of(known), file_name_of(known))]
    if len(named) > 1 and not within:
        raise MedqaError(f"Several documents are named {name}: {', '.join(map(name_of, named))}.")
    if not within and not named:
        raise MedqaError(f"There is no document {name!r}. `medqa kb documents` lists them.")
    return within or named


def remove_document(store: Workspace, origin: str, entries: Sequence[Entry]) -> int:
    """Remove a document's entries, edited or not. Importing it again brings them back."""
    removed = store.remove([entry.id for entry in entries])
    # The origin forgets its offers, or a new import would count them as removed on purpose.
    store.merge([], origin, complete=True)
    return removed
