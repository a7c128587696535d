"""Runs of one to four words that could be terms, and the numbers that describe each."""

from __future__ import annotations

import math
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rasa_medqa.errors import MedqaError
from rasa_medqa.progress import track
from rasa_medqa.terms.lexicon import Lexicon
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.language import Language

from .vectors import word2vec

Run = tuple[str, ...]
# Few terms are longer, and longer runs are mostly stock phrases.
_MOST_WORDS = 4
# A rarer run has too few neighbours to be judged by.
_FEWEST_USES = 3
_VECTOR_WIDTH = 32
# A tag's hash is only a name for the trees to split on.
_TAG_BUCKETS = 97
_CLAUSE = re.compile(r"[\w' -]+")


@dataclass(frozen=True)
class Candidates:
    """One row of `features` a name. `information` is the PMI of each name's weakest join."""

    names: list[str]
    features: np.ndarray
    information: np.ndarray


def _frequent_runs(clauses: list[Run]) -> Counter[Run]:
    """Count a run only where both shorter runs in it are frequent, which keeps the table small."""
    counts: Counter[Run] = Counter()
    for size in range(1, _MOST_WORDS + 1):
        found: Counter[Run] = Counter()
        for clause in clauses:
            for start in range(len(clause) - size + 1):
                run = clause[start : start + size]
                if size == 1 or (run[1:] in counts and run[:-1] in counts):
                    found[run] += 1
        counts.update({run: count for run, count in found.items() if count >= _FEWEST_USES})
    return counts


def _neighbour_entropy(total: int, neighbour_counts: list[int]) -> list[float]:
    """Return one side's entropy, that scaled to 1, and its commonest neighbour's share.

    A clause's edge, like a rare neighbour, counts as a different neighbour each time.
    """
    shares = [count / total for count in neighbour_counts]
    unique_share = 1 - sum(shares)
    entropy = -sum(share * math.log(share) for share in shares) + unique_share * math.log(total)
    return [entropy, entropy / math.log(total), max(shares, default=0)]


class _Corpus:
    """Text segmented without the lexicon, so that known and new terms look alike."""

    def __init__(self, texts: Iterable[str], language: Language) -> None:
        tokenizer = Tokenizer(Lexicon(), language)
        self._language = language
        self._tags: dict[str, str] = {}
        self._characters: Counter[str] = Counter()
        self.clauses: list[Run] = []
        for text in track(texts, "Segmenting"):
            for clause in _CLAUSE.findall(text):
                tokens = tokenizer(clause).tokens
                words = tuple(token.text for token in tokens)
                self._tags.update({token.text: token.pos for token in tokens})
                self._characters.update("".join(words))
                self.clauses.append(words)
        self.counts = _frequent_runs(self.clauses)
        self._total_words = sum(map(len, self.clauses))
        self._left_neighbours: dict[Run, list[int]] = defaultdict(list)
        self._right_neighbours: dict[Run, list[int]] = defaultdict(list)
        for run, count in self.counts.items():
            self._left_neighbours[run[1:]].append(count)
            self._right_neighbours[run[:-1]].append(count)

    def _mutual_information(self, run: Run) -> list[float]:
        """Return the PMI at each join of a run, or for one word that of its end characters."""
        if len(run) == 1:
            [word] = run
            products = [self._characters[word[0]] * self._characters[word[-1]]]
        else:
            products = [self.counts[run[:i]] * self.counts[run[i:]] for i in range(1, len(run))]
        return [math.log(self.counts[run] * self._total_words / product) for product in products]

    def features(self, run: Run) -> list[float]:
        """Describe a frequent run. The first number is the PMI of its weakest join."""
        count = self.counts[run]
        name = "".join(run)
        joins = self._mutual_information(run)
        features = [min(joins), max(joins), self._language.idf(name), math.log(count)]
        features += [len(run), len(name), len(run[0]), len(run[-1])]
        for word in (run[0], run[-1]):
            tag = zlib.crc32(self._tags[word].encode()) % _TAG_BUCKETS
            features += [self._language.idf(word), tag, count / self.counts[(word,)]]
        features += _neighbour_entropy(count, self._left_neighbours.get(run, []))
        features += _neighbour_entropy(count, self._right_neighbours.get(run, []))
        return features


def _could_be_term(run: Run) -> bool:
    return len("".join(run)) > 1 and not run[0].isdigit() and not run[-1].isdigit()


def find_candidates(texts: Iterable[str], language: Language) -> Candidates:
    """Return the frequent runs of words in the texts, each with its features."""
    corpus = _Corpus(texts, language)
    runs = [run for run in corpus.counts if _could_be_term(run)]
    if not runs:
        raise MedqaError(
            f"Too little text: no words occur {_FEWEST_USES} times.",
            zh=f"文本太少：没有出现 {_FEWEST_USES} 次以上的词。",
        )
    vectors = word2vec(corpus.clauses, _VECTOR_WIDTH)
    rows = []
    for run in track(runs, "Describing", len(runs)):
        parts = [corpus.features(run), vectors[run[0]], vectors[run[-1]]]
        rows.append(np.concatenate(parts, dtype=np.float32))
    features = np.array(rows)
    names = [language.word_separator.join(run) for run in runs]
    return Candidates(names, features, information=features[:, 0])
