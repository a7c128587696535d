"""Cuts a long answer into passages, and orders them for a question."""

from __future__ import annotations

from collections import Counter
from itertools import chain

from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.text.language import Language
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.pagination import paginate

# Words above this IDF are rare enough to point at one passage.
_RARE_WORD_IDF = 0.7
# In UTF-32 every character has this size, so a limit in bytes is one in characters.
_BYTES_A_CHARACTER = 4


def _wanted_units(entry: Entry, question: str, language: Language) -> set[str]:
    """Return the characters, or English stems, of the rare words that the stored question lacks."""
    words = language.unit.findall(normalise(question))
    rare = [word for word in words if language.idf(word) > _RARE_WORD_IDF]
    asked = language.units(language.word_separator.join(rare))
    return set(asked).difference(language.units(normalise(entry.question)))


def passages(entry: Entry, question: str, language: Language) -> list[str]:
    """Return the most relevant passage, then the others in order.

    Only rare words that the stored question lacks count, so a plain question opens at the start.
    """
    parts = paginate(entry.answer, _BYTES_A_CHARACTER * language.longest_reply, "utf-32-le")
    if len(parts) < 2:
        return [entry.answer]
    wanted = _wanted_units(entry, question, language)
    found = [wanted.intersection(language.units(normalise(part))) for part in parts]
    # A unit that many passages have says little about any of them.
    document_frequency = Counter(chain.from_iterable(found))
    scores = [sum(1 / document_frequency[unit] for unit in units) for units in found]
    best = scores.index(max(scores))
    return [parts[best], *parts[:best], *parts[best + 1 :]]
