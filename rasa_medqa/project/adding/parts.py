"""The parts that can be added, each taken from the starter bot. What a bot has already stays."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

from ruamel.yaml.scalarstring import LiteralScalarString

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.yaml import read_yaml
from rasa_medqa.knowledge.importers.entry_file import COLUMNS
from rasa_medqa.project.folder import Project
from rasa_medqa.project.sent_responses import (
    NEVER_AN_ACTION,
    SENT_RESPONSES,
    named_in,
    sent_responses_file,
)
from rasa_medqa.project.template import FAQ, starter_data, starter_file
from rasa_medqa.text.languages import LANGUAGES

from .config import (
    PIPELINE,
    POLICIES,
    add_step,
    allow_rules,
    name_assistant,
    replace_understanding,
    step_names,
)
from .draft import OUR_DATA, Draft, name_of
from .examples import OverlapFilter, examples_by_intent

PARTS = ("triage", "answers", "photos", "understanding")
_QUESTION_INTENT = "ask_knowledge"
_FALLBACK = "nlu_fallback"
_ANSWER_ACTION = "action_answer_question"
_PHOTO_ACTION = "action_caption_image"
_BUTTON_ENTITY = "entry_id"
_IMPORT = "import rasa_medqa.actions"
_TRIAGE_RESPONSES = re.compile(r"utter_(?:emergency|crisis|possible_\w+)")
# `medqa serve` sends these when it refuses a message.
_SERVER_RESPONSES = re.compile("utter_(?:too_fast|unavailable)")
_PHOTO_RESPONSES = re.compile(r"utter_photo_\w+")
# The complaint form stays behind, with small talk: a bot has its own way of doing both.
_STARTER_ONLY = re.compile(r"\w*complaint\w*|utter_ask_(?:patient|duration)|utter_default")
# A note names an intent once this many of our examples have given way to it.
_MANY_OVERLAPS = 5


class _Adder:
    """Copies each part from the starter bot into a draft."""

    def __init__(self, draft: Draft, language: str) -> None:
        self._draft = draft
        self._language = language
        self._domain = read_yaml(starter_file("domain.yml", language))
        self._data = starter_data(language)
        self._rules = self._starter_blocks("rules")
        self._name_clashes: list[str] = []

    def _starter_blocks(self, section: str) -> list[dict[str, Any]]:
        blocks: list[dict[str, Any]] = []
        for file in self._data:
            blocks += file.get(section, ())
        return blocks

    def _add_to_domain(self, section: str, items: Any, *, expect_new: bool = False) -> None:
        """Add the items that the domain lacks. With `expect_new`, any other is a name clash."""
        present = self._draft.in_domain(section)
        if expect_new:
            self._name_clashes += [name_of(item) for item in items if name_of(item) in present]
        missing: Any
        if isinstance(items, dict):
            missing = {name: value for name, value in items.items() if name not in present}
        else:
            missing = [item for item in items if name_of(item) not in present]
        self._draft.extend(self._draft.domain_file, section, missing)

    def _responses(self, pattern: re.Pattern[str]) -> dict[str, Any]:
        responses = self._domain["responses"]
        return {name: variants for name, variants in responses.items() if pattern.fullmatch(name)}

    def triage(self, *, has_answers: bool) -> None:
        """Add the detector, its policy and its replies."""
        add_step(self._draft, PIPELINE, "RedFlagDetector")
        is_new = add_step(self._draft, POLICIES, "TriagePolicy")
        responses = self._responses(_TRIAGE_RESPONSES)
        if not has_answers:
            # Drop the buttons, which ask the knowledge base.
            for name, variants in responses.items():
                responses[name] = [{"text": variant["text"]} for variant in variants]
        self._add_to_domain("responses", responses, expect_new=is_new)
        self._add_to_domain("responses", self._responses(_SERVER_RESPONSES))
        if is_new:
            self._draft.notes.append(
                f"Check the telephone numbers and the wording of utter_emergency, utter_crisis "
                f"and utter_possible_… in {self._draft.domain_file}."
            )

    def answers(self, *, empty: bool) -> None:
        """Add the knowledge base, its actions, and the intents and rules that lead to them."""
        draft = self._draft
        allow_rules(draft)
        add_step(draft, POLICIES, "CourtesyPolicy")
        is_new = add_step(draft, POLICIES, "KnowledgePolicy", intents=[_FALLBACK])
        actions = [
            name
            for name in self._domain["actions"]
            if name != _PHOTO_ACTION and not _STARTER_ONLY.fullmatch(name)
        ]
        in_forms: set[str] = set()
        for form in self._domain["forms"].values():
            in_forms.update(form["required_slots"])
        slots = {name: slot for name, slot in self._domain["slots"].items() if name not in in_forms}
        small_talk = set(named_in(self._rules, "action"))
        other_kinds = _STARTER_ONLY, _PHOTO_RESPONSES, _TRIAGE_RESPONSES
        responses = {}
        for name, variants in self._domain["responses"].items():
            is_of_other_kind = any(kind.fullmatch(name) for kind in other_kinds)
            if name not in small_talk and not is_of_other_kind:
                responses[name] = variants
        self._add_to_domain("actions", actions, expect_new=is_new)
        self._add_to_domain("slots", slots, expect_new=is_new)
        self._add_to_domain("responses", responses)
        entities = [item for item in self._domain["entities"] if name_of(item) == _BUTTON_ENTITY]
        self._add_to_domain("entities", entities)
        if is_new:
            self._add_intents(actions)
            self._add_first_answers(empty=empty)
        self._connect_actions()

    def _add_intents(self, actions: Sequence[str]) -> None:
        """Add intents, each with its examples and its rule. One that the bot has stays its own."""
        draft = self._draft
        starter = examples_by_intent(self._starter_blocks("nlu"))
        own = examples_by_intent(draft.in_data("nlu"))
        taken = draft.in_domain("intents") | own.keys()
        action_of = {_QUESTION_INTENT: _ANSWER_ACTION}
        # One intent gets the starter's questions of every kind, and those that buttons send.
        buttons = self._domain["responses"]["utter_emergency"][0].get("buttons", [])
        questions = [b["payload"] for b in buttons if not b["payload"].startswith("/")]
        for rule in self._rules:
            action, *more = named_in([rule], "action")
            if more or rule.get("condition") or action not in actions:
                continue
            for intent in named_in([rule], "intent"):
                if action != _ANSWER_ACTION:
                    action_of[intent] = action
                elif intent.startswith("ask_"):
                    questions += starter[intent]
        starter[_QUESTION_INTENT] = questions
        self._name_clashes += [intent for intent in action_of if intent in taken]
        action_of = {intent: action for intent, action in action_of.items() if intent not in taken}
        self._add_to_domain("intents", list(action_of))

        overlap = OverlapFilter(own)
        for intent in action_of:
            if texts := dict.fromkeys(overlap.without_overlap(starter[intent])):
                listed = LiteralScalarString("".join(f"- {text}\n" for text in texts))
                draft.extend(OUR_DATA, "nlu", [{"intent": intent, "examples": listed}])
        if crowded := [name for name, count in overlap.counts.items() if count >= _MANY_OVERLAPS]:
            draft.notes.append(
                f"Messages like those of {', '.join(crowded)} keep going to your own flows. To try "
                "the knowledge base first, list such an intent under `intents` of KnowledgePolicy."
            )
        if _FALLBACK not in named_in(draft.in_data("rules", "stories"), "intent"):
            action_of[_FALLBACK] = _ANSWER_ACTION
        rules = [
            {"rule": f"rasa-medqa: {intent}", "steps": [{"intent": intent}, {"action": action}]}
            for intent, action in action_of.items()
        ]
        draft.extend(OUR_DATA, "rules", rules)

    def _add_first_answers(self, *, empty: bool) -> None:
        if self._draft.text(FAQ) is None:
            starter = starter_file(FAQ, self._language).read_text("utf-8-sig")
            # Excel needs the byte order mark.
            self._draft.write(FAQ, "\ufeff" + (",".join(COLUMNS) + "\n" if empty else starter))
        ignored = self._draft.text(".gitignore")
        if ignored is not None and ".medqa" not in ignored:
            self._draft.append(".gitignore", ".medqa/")

    def _connect_actions(self) -> None:
        draft = self._draft
        module = "actions.py" if draft.text("actions.py") is not None else "actions/__init__.py"
        if "rasa_medqa.actions" not in (draft.text(module) or ""):
            draft.append(module, f"{_IMPORT}  # noqa: E402, F401")
        if not draft.content("endpoints.yml").get("action_endpoint"):
            endpoint = read_yaml(starter_file("endpoints.yml", self._language))["action_endpoint"]
            draft.extend("endpoints.yml", "action_endpoint", endpoint)

    def photos(self) -> None:
        """Add the photo policy, its action and its replies, and a channel that takes photos."""
        is_new = add_step(self._draft, POLICIES, "PhotoPolicy")
        self._add_to_domain("actions", [_PHOTO_ACTION], expect_new=is_new)
        self._add_to_domain("responses", self._responses(_PHOTO_RESPONSES))
        # Without the file, Rasa opens its REST webhook, which it would then no longer do.
        channel = "rasa_medqa.channels.UploadChannel"
        if self._draft.text("credentials.yml") is None:
            self._draft.append("credentials.yml", "rest:")
        if is_new and channel not in self._draft.content("credentials.yml"):
            self._draft.append("credentials.yml", f"{channel}:")

    def understanding(self) -> None:
        """Replace the pipeline, and declare the entities that it finds."""
        if replace_understanding(self._draft):
            found = [item for item in self._domain["entities"] if name_of(item) != _BUTTON_ENTITY]
            self._add_to_domain("entities", found)

    def finish(self) -> None:
        """Keep `rasa data validate` quiet, and say which of our names the bot had already."""
        draft = self._draft
        present = draft.in_domain("responses")
        has_rules = "RulePolicy" in step_names(draft, POLICIES)
        if draft.changes() and has_rules and NEVER_AN_ACTION in present:
            ours = [name for name in self._domain["responses"] if name in present]
            flows = draft.in_data("rules", "stories")
            draft.write(SENT_RESPONSES, sent_responses_file(ours, flows))
        if self._name_clashes:
            draft.notes.append(
                f"Your bot has {', '.join(self._name_clashes)} already, and they stay. "
                "The plugin uses these names too, so rename yours if they mean something else."
            )


def _checked(parts: Iterable[str], language: str) -> set[str]:
    chosen = set(parts)
    if unknown := sorted(chosen - set(PARTS)):
        raise MedqaError(f"There is no part {unknown[0]}. There are: {', '.join(PARTS)}.")
    if language not in LANGUAGES:
        if chosen - {"triage"}:
            raise MedqaError(
                f"A bot whose language is {language} can have only `--parts triage`. "
                f"The other parts need one of {', '.join(LANGUAGES)}."
            )
        return {"triage"}
    # A photo's print is answered from the knowledge base.
    if "photos" in chosen:
        chosen.add("answers")
    return chosen or set(PARTS)


def plan_additions(project: Project, parts: Iterable[str] = (), *, empty: bool = False) -> Draft:
    """Return the bot with these parts, or with all that its language allows. Nothing is saved."""
    draft = Draft(project)
    language = project.language_code()
    chosen = _checked(parts, language)
    adder = _Adder(draft, language if language in LANGUAGES else "en")
    if "understanding" in chosen:
        adder.understanding()
    if "triage" in chosen:
        has_answers = "answers" in chosen or _ANSWER_ACTION in draft.in_domain("actions")
        adder.triage(has_answers=has_answers)
    if "answers" in chosen:
        adder.answers(empty=empty)
    if "photos" in chosen:
        adder.photos()
    name_assistant(draft)
    adder.finish()
    return draft
