"""Adds components and policies to a bot's config.yml."""

from __future__ import annotations

import importlib.util
import re
from pathlib import Path
from typing import Any

from rasa_medqa.errors import MedqaError
from rasa_medqa.files.yaml import read_yaml

from .draft import CONFIG, Draft

PIPELINE = "pipeline"
POLICIES = "policies"
_OURS = "rasa_medqa.components."
_UNDERSTANDING = (
    "MedicalTokenizer",
    "BiLstmCrfEntityExtractor",
    "SynonymLinker",
    "CnnIntentClassifier",
)
# What the four above stand in for, with whatever only feeds it.
_REPLACED = re.compile(
    r"\w*(?:Tokenizer|Featurizer|IntentClassifier)|(?:DIET|LogisticRegression)Classifier"
    r"|(?:CRF|Mitie|Spacy)EntityExtractor|EntitySynonymMapper|(?:Spacy|Mitie)NLP"
)
_ROLE_OR_GROUP = re.compile(r'"(?:role|group)"\s*:')


def _rasa_defaults() -> dict[str, Any]:
    package = importlib.util.find_spec("rasa")
    assert package and package.origin
    return read_yaml(Path(package.origin).parent / "engine/recipes/config_files/default_config.yml")


def step_names(draft: Draft, section: str) -> list[str]:
    """Return the class names in `pipeline` or `policies`."""
    steps = draft.content(CONFIG).get(section) or []
    if not isinstance(steps, list) or not all(isinstance(step, dict) for step in steps):
        raise MedqaError(f"{CONFIG}: `{section}` should be a list of items with a `name`.")
    return [str(step.get("name")).rpartition(".")[2] for step in steps]


def _spell_out_defaults(draft: Draft, section: str) -> None:
    """Write Rasa's defaults into an empty section. Once it holds a step, Rasa adds none."""
    if draft.content(CONFIG).get(section) is None:
        draft.extend(CONFIG, section, _rasa_defaults()[section])


def add_step(draft: Draft, section: str, name: str, **options: Any) -> bool:
    """Append one of this package's components or policies, and tell whether it was missing."""
    if name in step_names(draft, section):
        return False
    _spell_out_defaults(draft, section)
    draft.extend(CONFIG, section, [{"name": _OURS + name, **options}])
    return True


def name_assistant(draft: Draft) -> None:
    """Set `assistant_id`. Without it, Rasa would write the whole file anew when it trains."""
    if "assistant_id" not in draft.content(CONFIG):
        draft.put(CONFIG, "assistant_id", draft.project.root.resolve().name)


def allow_rules(draft: Draft) -> None:
    """Add `RulePolicy` if it is missing, without the fallback that it would bring."""
    _spell_out_defaults(draft, POLICIES)
    if "RulePolicy" not in step_names(draft, POLICIES):
        policy = {"name": "RulePolicy", "enable_fallback_prediction": False}
        draft.extend(CONFIG, POLICIES, [policy])


def _why_pipeline_stays(draft: Draft) -> str:
    if any(_ROLE_OR_GROUP.search(str(block.get("examples"))) for block in draft.in_data("nlu")):
        return "your examples give entities roles or groups, which our extractor does not learn"
    uses_spacy = "SpacyEntityExtractor" in step_names(draft, PIPELINE)
    # spaCy's own labels are in capitals, such as PERSON.
    if uses_spacy and any(name.isupper() for name in draft.in_domain("entities")):
        return "your domain uses spaCy's own entities"
    return ""


def replace_understanding(draft: Draft) -> bool:
    """Put our tokenizer, extractor, linker and classifier in, and tell whether that was done."""
    names = step_names(draft, PIPELINE)
    if set(names) & set(_UNDERSTANDING):
        return False
    if reason := _why_pipeline_stays(draft):
        draft.notes.append(f"Your pipeline stays as it is, since {reason}.")
        return False
    if not names:
        # Of Rasa's default pipeline, these two have no counterpart of ours.
        has_selector = any("/" in str(block.get("intent", "")) for block in draft.in_data("nlu"))
        kept = ["FallbackClassifier"]
        if has_selector:
            kept.append("ResponseSelector")
        defaults = [step for step in _rasa_defaults()[PIPELINE] if step["name"] in kept]
        draft.extend(CONFIG, PIPELINE, defaults)
    replaced = [name for name in names if _REPLACED.fullmatch(name)]
    for position in reversed(range(len(names))):
        if names[position] in replaced:
            draft.comment_out(CONFIG, PIPELINE, position)
    steps = [{"name": _OURS + name} for name in _UNDERSTANDING]
    if "ResponseSelector" in step_names(draft, PIPELINE):
        steps.append({"name": "CountVectorsFeaturizer"})
    draft.extend(CONFIG, PIPELINE, steps, first=True)
    if replaced:
        draft.notes.append(
            f"Our components replace {', '.join(dict.fromkeys(replaced))}. "
            "To keep those, leave `understanding` out of --parts."
        )
    return True
