"""Chooses the training examples that an existing bot gets, so that its own intents keep theirs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_MARKED_ENTITY = re.compile(r"\[([^\]]*)\](?:\([^)]*\)|\{[^}]*\}|\[[^\]]*\])")
# From this cosine of their character n-grams, two examples would teach the same thing twice.
_OVERLAP_COSINE = 0.45


def examples_by_intent(blocks: Iterable[Mapping[str, Any]]) -> dict[str, list[str]]:
    """Return the examples of Rasa's `nlu` blocks, with their entities still marked."""
    found: dict[str, list[str]] = {}
    for block in blocks:
        examples = block.get("examples") or []
        if isinstance(examples, str):
            texts = [line.strip().removeprefix("-") for line in examples.splitlines()]
        else:
            texts = [str(example.get("text", "")) for example in examples]
        if "intent" in block:
            found.setdefault(str(block["intent"]), []).extend(filter(None, map(str.strip, texts)))
    return found


def unmarked(example: str) -> str:
    """Return an example's plain text."""
    return _MARKED_ENTITY.sub(r"\1", example)


def _masked(example: str) -> str:
    """Mask the entities, since two questions that differ only in the disease ask the same."""
    return _MARKED_ENTITY.sub("_", example)


def _forms(example: str) -> list[str]:
    """Return the texts by which an example is compared with others."""
    return [unmarked(example), _masked(example)]


class OverlapFilter:
    """Drops our examples that resemble the bot's own. `counts` says how many, by its intent."""

    def __init__(self, own: Mapping[str, Sequence[str]]) -> None:
        self.counts: Counter[str] = Counter()
        self._intents: dict[str, str] = {}
        for intent, examples in own.items():
            for example in examples:
                self._intents |= dict.fromkeys(_forms(example), intent)

    def without_overlap(self, examples: Sequence[str]) -> list[str]:
        """Return the plain texts of those examples that resemble none of the bot's own."""
        from sklearn.feature_extraction.text import TfidfVectorizer

        if not self._intents or not examples:
            return [unmarked(example) for example in examples]
        intents = list(self._intents.values())
        ours: list[str] = []
        for example in examples:
            ours += _forms(example)
        vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 3), sublinear_tf=True)
        vectors = vectorizer.fit_transform([*ours, *self._intents])
        theirs = vectors[len(ours) :].T.tocsr()
        kept = []
        for number, example in enumerate(examples):
            both_forms = vectors[2 * number : 2 * number + 2]
            cosines = (both_forms @ theirs).toarray().max(axis=0)
            if cosines.max() >= _OVERLAP_COSINE:
                self.counts[intents[cosines.argmax()]] += 1
            else:
                kept.append(unmarked(example))
        return kept
