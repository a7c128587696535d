"""What the checks need to know about an entry, read from its text once."""

from __future__ import annotations

from dataclasses import dataclass

from rasa_medqa.knowledge.audience import Audience, implied_audiences, read_audiences
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.normalise import normalise, verbatim_form

from .question import Question, analyse

# The checks read this much of an answer.
_ANSWER_CHARACTERS = 1000


@dataclass(frozen=True)
class StoredQuestion:
    """An entry as `read_entry` has analysed it."""

    question: Question
    # Its question, topic, the start of its answer and its alternatives, normalised.
    text: str
    # The same without the alternatives.
    own_text: str
    verbatim_wordings: frozenset[str]
    # A general entry has none.
    audiences: tuple[Audience, ...]


def read_entry(tokenizer: Tokenizer, entry: Entry) -> StoredQuestion:
    """Analyse an entry."""
    question = analyse(tokenizer, entry.question)
    own_parts = [entry.question, entry.topic, entry.answer_words[:_ANSWER_CHARACTERS]]
    own_text = normalise("\n".join(own_parts))
    implied = implied_audiences([question.patient, *question.others])
    return StoredQuestion(
        question=question,
        text="\n".join([own_text, *map(normalise, entry.alternatives)]),
        own_text=own_text,
        verbatim_wordings=frozenset(map(verbatim_form, entry.wordings)),
        audiences=read_audiences(entry.audience) or implied,
    )
