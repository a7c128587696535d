"""The search terms of a text. Stores index these as they are, so that all rank alike."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.normalise import normalise, squeeze
from rasa_medqa.text.sentence import Sentence

# A change to the terms needs a new version, which makes every store rebuild its index.
VERSION = 3
# The first three hold an entry's question and its topic. Its alternatives are kept apart,
# since they may be whole messages, beside which the question's own words would count for little.
FIELD_WEIGHTS = {"words": 0.6, "grams": 1.0, "terms": 1.2, "alternatives": 1.0, "answer": 1.0}
# An answer names its subject early, and indexing all of a long one would slow a large import.
_ANSWER_CHARACTERS = 300
# Lucene takes 1,024 clauses at most.
_MOST_TERMS_A_FIELD = 200
_REMEMBERED_TOKENS = 20_000


@lru_cache(_REMEMBERED_TOKENS)
def _words_of(token: str) -> tuple[str, ...]:
    return tuple(map(squeeze, token.split()))


def _wording_terms(sentences: Iterable[Sentence]) -> dict[str, list[str]]:
    """Return words, runs of characters, and standard names."""
    fields: dict[str, list[str]] = {"words": [], "grams": [], "terms": []}
    for sentence in sentences:
        language = sentence.language
        words: list[str] = []
        # By standard names, so that 拉肚子 shares its characters with 腹泻.
        standard: list[str] = []
        for token in sentence.tokens:
            own = _words_of(token.text)
            if any(own):
                words += own
                standard += _words_of(token.term) if token.term else own
        fields["words"] += filter(None, map(language.search_word, words))
        fields["grams"] += language.search_grams(standard)
        fields["terms"] += [squeeze(token.term) for token in sentence.tokens if token.term]
        if language.has_spaces:
            # Its words for one kind of question share no letters: cure, therapy, treatment.
            for aspect, cue in language.questions.aspects.items():
                if cue.search(sentence.text):
                    fields["terms"].append(f"?{aspect}")
    return fields


def _in_one_field(fields: dict[str, list[str]]) -> list[str]:
    return fields["terms"] + fields["grams"]


def entry_terms(tokenizer: Tokenizer, entry: Entry) -> dict[str, list[str]]:
    """Return the terms of each field of an entry."""
    texts = [entry.question]
    if entry.topic not in entry.question:
        texts.append(entry.topic)
    answer = normalise(entry.answer_words[:_ANSWER_CHARACTERS])
    return {
        **_wording_terms(map(tokenizer, texts)),
        "alternatives": _in_one_field(_wording_terms(map(tokenizer, entry.alternatives))),
        "answer": tokenizer.language.passage_terms(answer),
    }


def query_terms(sentence: Sentence) -> list[tuple[str, str]]:
    """Return a question's distinct terms, each after its field."""
    fields = _wording_terms([sentence])
    fields["alternatives"] = _in_one_field(fields)
    fields["answer"] = sentence.language.passage_terms(sentence.text)
    return [
        (field, term)
        for field, terms in fields.items()
        for term in list(dict.fromkeys(terms))[:_MOST_TERMS_A_FIELD]
    ]


def recipe(tokenizer: Tokenizer) -> str:
    """Return all that the terms depend on. An index made with another recipe is made again."""
    return f"{VERSION} {tokenizer.language.code} {tokenizer.lexicon.fingerprint}"
