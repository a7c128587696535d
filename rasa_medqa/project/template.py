"""The starter bot's files, and new projects made from them."""

from __future__ import annotations

import shutil
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.yaml import read_yaml
from rasa_medqa.knowledge.importers.entry_file import COLUMNS, write_entries

from .sent_responses import SENT_RESPONSES, sent_responses_file

_PACKAGE = Path(__file__).parents[1]
# An editable install has no `template` folder: there the files are in the checkout.
STARTER = _PACKAGE / "template" if (_PACKAGE / "template").is_dir() else _PACKAGE.parent
_OTHER_LANGUAGES = Path(__file__).with_name("starters")
FAQ = "data/knowledge/faq.csv"
LEXICON = "data/knowledge/lexicon.csv"
RED_FLAGS = "data/knowledge/red_flags.csv"
LIMITS = "data/knowledge/limits.csv"
TRY_KNOWLEDGE = "action_try_knowledge"
REVIEW_RESPONSE = "utter_review_date"
# These read no earlier turns, and always leave an event unless they fail.
OWN_ACTIONS = (
    TRY_KNOWLEDGE,
    "action_answer_question",
    "action_answer_complaint",
    "action_caption_image",
    "action_choose_entry",
    "action_read_more",
    "action_record_feedback",
    "action_request_human",
    "action_start_complaint",
)
_COPIED = (
    "config.yml",
    "domain.yml",
    "endpoints.yml",
    "credentials.yml",
    "data/nlu.yml",
    "data/rules.yml",
    "data/stories.yml",
    "tests/test_stories.yml",
    FAQ,
    LEXICON,
    RED_FLAGS,
    LIMITS,
)
_WRITTEN = {
    "actions/__init__.py": (
        '"""Your own actions go in this folder. The import brings in those of rasa-medqa."""\n\n'
        "import rasa_medqa.actions  # noqa: F401\n"
    ),
    ".gitignore": ".medqa/\n.rasa/\nmodels/\nresults/\n__pycache__/\n*.zip\n",
}


def starter_file(name: str, language: str) -> Path:
    """Return a language's own version of a starter file, or else the Chinese bot's."""
    # Under its real name, `rasa test` in the checkout would find it.
    own = _OTHER_LANGUAGES / language / name.replace("test_stories", "stories")
    return own if own.exists() else STARTER / name


@cache
def starter_responses(language: str) -> dict[str, list[dict[str, Any]]]:
    """Return the starter's responses, which are the defaults for those that a domain lacks."""
    return dict(read_yaml(starter_file("domain.yml", language))["responses"])


def _files_of(language: str) -> list[str]:
    own = _OTHER_LANGUAGES / language
    own_data = [path.relative_to(own).as_posix() for path in own.glob("data/*.yml")]
    return sorted({*_COPIED, *own_data})


def starter_data(language: str) -> list[dict[str, Any]]:
    """Return the content of each file of the starter's training data."""
    names = (name for name in _files_of(language) if PurePosixPath(name).match("data/*.yml"))
    return [read_yaml(starter_file(name, language)) for name in names]


def create_project(folder: Path, language: str = "zh", *, empty: bool = False) -> None:
    """Make a bot project, overwriting nothing."""
    made = (*_COPIED, SENT_RESPONSES, "actions/__init__.py")
    if taken := [name for name in made if (folder / name).exists()]:
        raise MedqaError(f"{folder / taken[0]} exists already. Choose an empty folder.")
    copied = _files_of(language)
    for name in (*copied, *_WRITTEN):
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if name in copied:
            shutil.copyfile(starter_file(name, language), target)
        elif not target.exists():
            target.write_text(_WRITTEN[name], "utf-8")
    config = folder / "config.yml"
    config.write_text(
        config.read_text("utf-8").replace("language: zh", f"language: {language}"), "utf-8"
    )
    flows: list[dict[str, Any]] = []
    for file in starter_data(language):
        flows += file.get("rules", ())
        flows += file.get("stories", ())
    sent = sent_responses_file(starter_responses(language), flows)
    (folder / SENT_RESPONSES).write_text(sent, "utf-8")
    if empty:
        write_entries(folder / FAQ, [], COLUMNS)
