"""What the reranker knows about one question."""

from __future__ import annotations

from dataclasses import dataclass

from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text import chinese
from rasa_medqa.text.negation import denials
from rasa_medqa.text.normalise import normalise, squeeze
from rasa_medqa.text.segmenter import rarity
from rasa_medqa.text.sentence import Sentence, Span

from .matcher import canonical

SUBJECT_TYPES = ("disease", "symptom", "drug", "test", "treatment", "food", "term")
_CONTENT_TAGS = (*"nvaiblsjzx", "eng")


@dataclass(frozen=True)
class Reading:
    """`sentence` is canonical and leaves out what the text denies."""

    letters: str
    sentence: Sentence
    subjects: dict[str, str]
    denied: frozenset[str]
    patients: frozenset[str]
    aspects: frozenset[str]
    not_human: bool
    word_weights: dict[str, float]


def read(tokenizer: Tokenizer, text: str) -> Reading:
    """Analyse a question."""
    whole = tokenizer(text)
    mentions = {
        Span(t.start, t.end, t.term_type): normalise(t.term) for t in whole.tokens if t.term
    }
    denied = denials(whole.text, mentions)
    kept = [
        t
        for t in whole.tokens
        if not any(start < t.end and t.start < end for start, end in denied.values())
    ]
    while kept and not any(map(str.isalnum, kept[0].text)):
        del kept[0]
    said = Sentence.joining(kept)
    sentence = canonical(said)
    return Reading(
        letters=squeeze(text),
        sentence=sentence,
        subjects={t.text: t.term_type for t in sentence.tokens if t.term_type in SUBJECT_TYPES},
        denied=frozenset(mentions[span] for span in denied),
        patients=frozenset(
            group for group, words in chinese.PATIENT_GROUPS.items() if words.search(said.text)
        ),
        aspects=frozenset(
            aspect for aspect, words in chinese.ASPECTS.items() if words.search(said.text)
        ),
        not_human=bool(chinese.NOT_HUMAN.search(whole.text)),
        word_weights={
            t.text: 1.0
            if t.term
            else rarity(t.text) * (1.0 if t.pos.startswith(_CONTENT_TAGS) else 0.3)
            for t in sentence.tokens
            if t.text.isalnum()
        },
    )
