"""Finds the terms nearest to a mention, and describes how each resembles it."""

from __future__ import annotations

from functools import cache

import numpy as np
import safetensors.numpy
from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq, Levenshtein, Postfix, Prefix
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from rasa_medqa import pretrained
from rasa_medqa.models.stored import WEIGHTS, read_description
from rasa_medqa.text.zh.sounds import by_sound

from .contrasts import contrast
from .lexicon import Lexicon, Term

# The shipped linker was trained on features made with these numbers, and needs them as they are.
_RECALLED_SPELLINGS = 400
_RECALLED_TERMS = 40
_COMPARED_SPELLINGS_A_TERM = 3
# How much all of a term's spellings together count in recall, beside the one spelling.
_PROFILE_WEIGHT = 0.5
# A shared start or ending says no more beyond this many characters.
_LONGEST_AFFIX = 4


@cache
def _character_vectors() -> tuple[dict[str, int], np.ndarray]:
    """Return each character's row, and the table. Its last row is zeros, for unknown ones."""
    characters = read_description(pretrained.CHARACTERS, "characters")["characters"]
    table = safetensors.numpy.load_file(pretrained.CHARACTERS / WEIGHTS)["table"].astype(np.float32)
    rows = {char: row for row, char in enumerate(characters)}
    return rows, np.concatenate([normalize(table), np.zeros_like(table[:1])])


def _vectors(text: str) -> np.ndarray:
    rows, table = _character_vectors()
    return np.asarray(table[[rows.get(char, -1) for char in text]])


def _grams(text: str) -> list[str]:
    bigrams = [text[i : i + 2] for i in range(len(text) - 1)]
    return [*text, *bigrams, *by_sound(text)]


def _shared_affix(length: int) -> float:
    return min(length, _LONGEST_AFFIX) / _LONGEST_AFFIX


class SimilarityIndex:
    """Recalls by shared characters, sounds and meaning. The lexicon must not be empty."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._terms = lexicon.terms
        self._spellings = list(lexicon.by_spelling)
        numbers = {term.name: number for number, term in enumerate(self._terms)}
        self._owner = np.array([numbers[term.name] for term in lexicon.by_spelling.values()])
        self._spellings_of: list[list[int]] = [[] for _ in self._terms]
        for spelling, owner in enumerate(self._owner):
            self._spellings_of[owner].append(spelling)
        self._tfidf = TfidfVectorizer(analyzer=_grams, dtype=np.float32)
        self._matrix = self._tfidf.fit_transform(self._spellings)
        self._profiles = normalize(self._by_term() @ self._matrix)
        # Scaled to about 1 at most, which is what a character outside the lexicon gets.
        idf = self._tfidf.idf_ / np.log(len(self._spellings) + 3)
        self._idf = {gram: idf[i] for gram, i in self._tfidf.vocabulary_.items() if len(gram) == 1}
        meanings = [self._weights(spelling) @ _vectors(spelling) for spelling in self._spellings]
        self._meanings = normalize(np.array(meanings))

    def _by_term(self) -> csr_matrix:
        """Return the matrix that sums the rows of each term's spellings."""
        count = len(self._owner)
        return csr_matrix((np.ones(count, np.float32), (self._owner, np.arange(count))))

    def _weights(self, text: str) -> np.ndarray:
        """Return each character's share of the text's IDF."""
        weights = np.array([self._idf.get(char, 1.0) for char in text], np.float32)
        return np.asarray(weights / weights.sum())

    def describe(self, mention: str) -> tuple[list[Term], np.ndarray]:
        """Return near terms that do not contrast with a normalised mention, and a row for each."""
        query = self._tfidf.transform([mention]).toarray()[0]
        weights = self._weights(mention)
        vectors = _vectors(mention)
        overlap = self._matrix @ query
        profile = self._profiles @ query
        meaning = self._meanings @ normalize([weights @ vectors])[0].astype(np.float32)
        nearness = overlap + meaning + _PROFILE_WEIGHT * profile[self._owner]
        recalled = np.argsort(-nearness)[:_RECALLED_SPELLINGS]
        owners = dict.fromkeys(self._owner[recalled].tolist())
        terms = []
        rows = []
        for owner in list(owners)[:_RECALLED_TERMS]:
            own = self._spellings_of[owner]
            nearest = sorted(own, key=lambda i: -nearness[i])[:_COMPARED_SPELLINGS_A_TERM]
            standard_name = self._spellings[own[0]]
            if contrast(mention, standard_name) or contrast(mention, self._spellings[nearest[0]]):
                continue
            compared = []
            for i in nearest:
                details = self._compare(mention, weights, vectors, self._spellings[i])
                compared.append([overlap[i], meaning[i], *details])
            known = set().union(*(self._spellings[i] for i in own))
            # The divisors bring the logarithms near the range of the other features.
            whole = [
                profile[owner],
                weights @ [char in known for char in mention],
                np.log(len(own)) / 3,
                nearness[nearest[0]] - nearness.max(),
                np.log(len(mention)) / 2,
            ]
            terms.append(self._terms[owner])
            rows.append([*compared[0], *np.max(compared, axis=0), *whole])
        return terms, np.array(rows, np.float32)

    def _compare(
        self, mention: str, weights: np.ndarray, vectors: np.ndarray, spelling: str
    ) -> list[float]:
        """Return the features of one pair. Their order is that of the linker's weights."""
        their_weights = self._weights(spelling)
        # One row for each character of the mention, and one column for each of the spelling.
        equal = np.array(list(mention))[:, None] == np.array(list(spelling))
        alike = np.maximum(vectors @ _vectors(spelling).T, equal)
        best_for_ours = alike.max(axis=1)
        best_for_theirs = alike.max(axis=0)
        common = LCSseq.similarity(mention, spelling)
        return [
            weights @ best_for_ours,
            their_weights @ best_for_theirs,
            best_for_ours.min(),
            best_for_theirs.min(),
            weights @ equal.max(axis=1),
            their_weights @ equal.max(axis=0),
            alike[-1, -1],
            alike[0, 0],
            # An abbreviation is a subsequence of its name.
            float(common == len(mention)),
            float(common == len(spelling)),
            common / max(len(mention), len(spelling)),
            Levenshtein.normalized_similarity(by_sound(mention), by_sound(spelling)),
            fuzz.partial_ratio(mention, spelling) / 100,
            _shared_affix(Prefix.similarity(mention, spelling)),
            _shared_affix(Postfix.similarity(mention, spelling)),
            np.log(len(spelling) / len(mention)),
        ]
