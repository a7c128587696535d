"""Translates Rasa's messages and training data for the core."""

from __future__ import annotations

from pathlib import Path

from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_medqa.files.encoding import read_lines
from rasa_medqa.terms.files import read_lexicon
from rasa_medqa.terms.lexicon import Lexicon, Term
from rasa_medqa.text.language import Language
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.sentence import Sentence, Token

# NLU takes one message at a time, so a huge one must not hold it up.
LONGEST_READ = 2000


def text_of(message: Message) -> str:
    """Return as much of a message as the components read."""
    return str(message.get("text") or "")[:LONGEST_READ]


def sentence_of(message: Message, language: Language) -> Sentence:
    """Return a message with the tokens of whichever tokenizer ran."""
    text = normalise(text_of(message))
    tokens = []
    for token in message.get("text_tokens") or []:
        word = text[token.start : token.end]
        if word:
            pos = token.get("pos") or language.part_of_speech(word)
            term = token.get("term", "")
            term_type = token.get("term_type", "")
            tokens.append(Token(word, token.start, token.end, pos, term, term_type))
    return Sentence(text, tuple(tokens), language)


def _lookup_terms(training_data: TrainingData) -> list[Term]:
    terms = []
    for table in training_data.lookup_tables:
        elements = table["elements"]
        words = read_lines(Path(elements)) if isinstance(elements, str) else map(str, elements)
        terms += [Term(word.strip(), table["name"]) for word in words if word.strip()]
    return terms


def _synonym_terms(training_data: TrainingData, known: Lexicon) -> list[Term]:
    """A synonym's type is the one that examples mark its value with, or else the lexicon's."""
    marked_types = {}
    for example in training_data.entity_examples:
        for entity in example.get("entities"):
            marked_types[str(entity["value"])] = entity["entity"]
    terms = []
    for mention, value in training_data.entity_synonyms.items():
        term = known.get(str(value)) or known.get(mention)
        known_type = term.type if term else ""
        if kind := marked_types.get(str(value)) or known_type:
            terms.append(Term(str(value), kind, (mention,)))
    return terms


def lexicon_with_nlu_data(path: Path, training_data: TrainingData) -> Lexicon:
    """Join the lexicon with Rasa's `lookup:` blocks, and `synonym:` blocks of a known type."""
    known = Lexicon([*_lookup_terms(training_data), *read_lexicon(path).terms])
    return Lexicon([*_synonym_terms(training_data, known), *known.terms])
