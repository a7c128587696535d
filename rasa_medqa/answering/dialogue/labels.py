"""Tells what the print in a photo is about. Its numbers are never used."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rasa_medqa.terms.lexicon import Lexicon, Term
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.language import Language
from rasa_medqa.text.languages import LANGUAGES
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.products import PrintedLine, ingredient_names, is_package, product_names
from rasa_medqa.text.sentence import Token

# A box or a leaflet, a lab report, and any other print that names terms.
PRODUCT = "product"
REPORT = "report"
MENTIONS = "mentions"
DRUG = "drug"
TEST = "test"
# Running text names its medicine beside the complaints that it treats, and is about the first.
_TYPES_BY_RANK = (DRUG, TEST, "disease", "term", "treatment")
# As many as a reply can list.
_MOST_NAMES = 8
# Two Latin letters are more often a unit than a term.
_SHORTEST_TERM_BYTES = 3
# A lab report has at least this many lines that begin with a test.
_FEWEST_REPORT_ROWS = 2
# A report lists glucose and folate, which are also drugs. So print with more than this many tests
# for each drug counts as a report.
_TESTS_PER_DRUG = 2


@dataclass(frozen=True)
class Label:
    """What a photo is about: a product's name as it is printed, or else standard names."""

    kind: str
    names: Sequence[str]

    @property
    def topic(self) -> str:
        """What the `topic` slot holds while questions are about the photo."""
        return self.names[0]


def read_label(lines: Sequence[PrintedLine], tokenizer: Tokenizer) -> Label | None:
    """Return what print is about, if it names a product or a term."""
    language = tokenizer.language
    # "Do not take with aspirin" says what a medicine is not.
    plain = [line for line in lines if not _is_warning(line.text)]
    rows = [_terms_in(line.text, tokenizer) for line in plain]
    report_rows = [row for row in rows if row and row[0].term_type == TEST and row[0].start == 0]
    products = _products(lines, tokenizer)
    is_table = len(report_rows) >= _FEWEST_REPORT_ROWS and not is_package(lines, language)
    if products and not is_table:
        return Label(PRODUCT, products[:_MOST_NAMES])

    tokens = [token for row in rows for token in row]
    types = {token.term_type for token in tokens}
    if not types:
        return None
    main_type = min(types, key=_TYPES_BY_RANK.index)
    if is_table or len(_names(tokens, TEST)) > _TESTS_PER_DRUG * len(_names(tokens, DRUG)):
        main_type = TEST
    return Label(REPORT if main_type == TEST else MENTIONS, _names(tokens, main_type)[:_MOST_NAMES])


def term_of(name: str, lexicon: Lexicon, language: Language) -> Term | None:
    """Return the term for a name, or for the same drug without its dosage form or salt.

    A term that is only part of the name does not count: desloratadine is not loratadine.
    """
    whole, *ingredients = ingredient_names(name, language)
    drugs = (term for term in map(lexicon.get, ingredients) if term and term.type == DRUG)
    return lexicon.get(whole) or next(drugs, None)


def _is_warning(line: str) -> bool:
    """Tell whether a line warns, in any language: a box need not be printed in the bot's."""
    return any(language.labels.warning.search(normalise(line)) for language in LANGUAGES.values())


def _products(lines: Sequence[PrintedLine], tokenizer: Tokenizer) -> list[str]:
    lexicon = tokenizer.lexicon
    language = tokenizer.language

    def is_drug(name: str) -> bool:
        term = term_of(name, lexicon, language) if name else None
        return term is not None and term.type == DRUG

    products = []
    for name in product_names(lines, language, is_drug):
        term = lexicon.get(name)
        if term and term.type != DRUG:
            continue
        # A name in another language is given in the bot's.
        products.append(term.name if term and not language.is_written_in(name) else name)
    return list(dict.fromkeys(products))


def _terms_in(text: str, tokenizer: Tokenizer) -> list[Token]:
    return [
        token
        for token in tokenizer(text).tokens
        if token.term_type in _TYPES_BY_RANK and len(token.text.encode()) >= _SHORTEST_TERM_BYTES
    ]


def _names(tokens: Sequence[Token], term_type: str) -> list[str]:
    """Return the standard names of one type, the commonest first."""
    counts = Counter(token.term for token in tokens if token.term_type == term_type)
    return [name for name, _ in counts.most_common()]
