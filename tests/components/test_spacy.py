"""Our components after spaCy's, with the real models of the conda environment in MEDQA_SPACY."""

import json
import os
from pathlib import Path

import pytest

from ..conftest import optional
from ..harness import records

TAGGER = {"name": "rasa_medqa.components.BiLstmCrfEntityExtractor", "epochs": 1}
LINKER = {"name": "rasa_medqa.components.SynonymLinker"}
CLASSIFIER = {"name": "rasa_medqa.components.CnnIntentClassifier", "epochs": 25}
CASES = {
    "en": (
        ["hello there", "good morning"],
        ["I have a [fever](symptom)", "a bad [cough](symptom)"],
        "I have no fever",
    ),
    "zh": (["你好", "早上好"], ["我[发烧](symptom)了", "一直[咳嗽](symptom)"], "我没有发烧"),
}


@pytest.fixture
def models(monkeypatch):
    with optional(KeyError):
        folder = Path(os.environ["MEDQA_SPACY"])
    monkeypatch.setenv("PYTHONPATH", str(folder), os.pathsep)


@pytest.mark.parametrize(
    ("language", "own_tokenizer"), [("en", False), ("zh", False), ("en", True)]
)
def test_trains_and_parses(models, tmp_path, language, own_tokenizer):
    greetings, complaints, text = CASES[language]
    model = f"{language}_core_web_sm"
    first = [{"name": "SpacyNLP", "model": model}, {"name": "SpacyTokenizer"}]
    if own_tokenizer:
        first = [{"name": "rasa_medqa.components.MedicalTokenizer", "spacy_model": model}]
    # The tagger is slow to train, and reads every tokenizer's tokens as the classifier does.
    has_tagger = language == "en" and not own_tokenizer
    steps = [TAGGER, LINKER, CLASSIFIER] if has_tagger else [LINKER, CLASSIFIER]
    nlu = [
        {"intent": name, "examples": "".join(f"- {e}\n" for e in examples)}
        for name, examples in (("greet", greetings), ("complain", complaints))
    ]
    (tmp_path / "data").mkdir()
    (tmp_path / "data/nlu.yml").write_text("nlu: " + json.dumps(nlu, ensure_ascii=False), "utf-8")
    (tmp_path / "config.yml").write_text(
        json.dumps(
            {
                "language": language,
                "assistant_id": "a",
                "pipeline": first + steps,
                "policies": [{"name": "RulePolicy"}],
            }
        )
    )
    (tmp_path / "domain.yml").write_text("intents: [greet, complain]\nentities: [symptom]")
    [parsed] = records(tmp_path, "parse", text)
    assert parsed["intent"]["name"] == "complain"
    assert [e["value"] for e in parsed["entities"] if e["negated"]] in (["fever"], ["发热"])
