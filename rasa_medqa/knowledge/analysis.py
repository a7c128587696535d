"""The search terms of a text. Stores index these as they are, so that all rank alike."""

from __future__ import annotations

from collections.abc import Iterable

from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.normalise import squeeze

# A change to `analyse` needs a new version, which makes every store rebuild its index.
VERSION = 1
FIELD_WEIGHTS = {"words": 0.6, "grams": 1.0, "terms": 1.2}


def analyse(tokenizer: Tokenizer, texts: Iterable[str]) -> dict[str, list[str]]:
    """Return words, characters with their bigrams, and standard names."""
    fields: dict[str, list[str]] = {name: [] for name in FIELD_WEIGHTS}
    for text in texts:
        tokens = [token for token in tokenizer(text).tokens if any(map(str.isalnum, token.text))]
        fields["words"] += [squeeze(token.text) for token in tokens]
        fields["terms"] += [squeeze(token.term) for token in tokens if token.term]
        # By standard names, so that 拉肚子 shares its characters with 腹泻.
        letters = squeeze("".join(token.term or token.text for token in tokens))
        fields["grams"] += [*letters, *(letters[i : i + 2] for i in range(len(letters) - 1))]
    return fields


def query_terms(tokenizer: Tokenizer, text: str) -> list[tuple[str, str]]:
    """Return a question's distinct terms with their fields; Lucene takes 1,024 at most."""
    fields = analyse(tokenizer, [text]).items()
    return [(field, term) for field, terms in fields for term in list(dict.fromkeys(terms))[:330]]
