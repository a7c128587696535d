"""Finds the entries worth reranking, by their words and by their meaning."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.stores.entry_vectors import EntryVectors
from rasa_medqa.knowledge.stores.protocol import Hit, Store
from rasa_medqa.models.encoder.encoder import Encoder
from rasa_medqa.models.encoder.vectors import Encoded, unit
from rasa_medqa.terms.lexicon import Lexicon
from rasa_medqa.text.normalise import normalise, verbatim_form

from .candidate import Candidate
from .conflicts import is_named
from .question import Question, subject_token
from .size import SizeSignal
from .stored_question import StoredQuestion

# Entries fetched by words, and as many again by meaning. The best few of them are reranked.
_FETCHED = 12
RERANKED = 8
# `ask` lists this many candidates even for a message that finds none, so any entries fill up.
_FEWEST = 3
# An entry this far behind the best, in cosine, never won on the held-out clinics. Past the first
# few, it is not worth reranking.
_WIDEST_GAP = 0.3
_ALWAYS_RERANKED = 4
# Many answers to one stored question must not crowd out the other questions.
_MOST_ANSWERS_A_QUESTION = 2
# Where they do, the search is made again for this many times as many entries.
_WIDER_SEARCH = 3
# What the best BM25 score is worth, in cosine, when the entries to rerank are chosen.
_BM25_WEIGHT = 0.2
# Likewise for naming the message's subject, since the encoder does not know every rare name.
_SUBJECT_WEIGHT = 0.2
# Any two messages resemble each other more than a formal entry, so an alternative's cosine is cut.
_ALTERNATIVE_DISCOUNT = 0.08
# Entries that still wait for their vectors are encoded on the spot, but only their start.
_MOST_UNENCODED = 4
_UNENCODED_PIECES = 20


def _limit_duplicates(hits: Sequence[Hit]) -> list[Hit]:
    seen: Counter[str] = Counter()
    kept = []
    for hit in hits:
        question = verbatim_form(hit.entry.question)
        seen[question] += 1
        if seen[question] <= _MOST_ANSWERS_A_QUESTION:
            kept.append(hit)
    return kept


def _without_wording(hit: Hit, verbatim: str) -> Hit:
    """Return the hit as it was before a test question became one of its alternatives."""
    kept = [verbatim_form(wording) != verbatim for wording in hit.entry.alternatives]
    alternatives = tuple(w for w, keep in zip(hit.entry.alternatives, kept, strict=True) if keep)
    vectors = hit.vectors
    if vectors:
        wordings = [w for w, keep in zip(vectors.wordings, (True, *kept), strict=True) if keep]
        vectors = replace(vectors, wordings=wordings)
    return Hit(replace(hit.entry, alternatives=alternatives), hit.score, vectors)


class _Found(NamedTuple):
    """An entry with its nearest wording, before it is analysed."""

    entry: Entry
    vectors: EntryVectors
    wording: str
    signals: dict[str, float]

    @property
    def rough_score(self) -> float:
        """What decides whether it is reranked, on the scale of a cosine."""
        cosine = max(self.signals["cosine"], self.signals["wording_cosine"])
        by_words = _BM25_WEIGHT * self.signals["bm25"]
        return cosine + by_words + _SUBJECT_WEIGHT * self.signals["on_subject"]


def _best_few(found: Sequence[_Found], widest_gap: float) -> list[_Found]:
    ranked = sorted(found, key=lambda one: -one.rough_score)[:RERANKED]
    others = ranked[_ALWAYS_RERANKED:]
    within_reach = [one for one in others if ranked[0].rough_score - one.rough_score <= widest_gap]
    return ranked[:_ALWAYS_RERANKED] + within_reach


class Recall:
    """`read_entry` analyses an entry, and may remember what it has read."""

    def __init__(
        self,
        store: Store,
        encoder: Encoder,
        lexicon: Lexicon,
        read_entry: Callable[[Entry], StoredQuestion],
    ) -> None:
        self._store = store
        self._encoder = encoder
        self._lexicon = lexicon
        self._read_entry = read_entry
        self._size = SizeSignal(store)

    def _search(self, question: Question, message: Encoded) -> list[Hit]:
        sentence = question.sentence
        # A question about 芬必得 should find the entries about 布洛芬.
        broader = [
            subject_token(name, kind)
            for subject, kind in question.subjects.items()
            for name in self._lexicon.broader_names(subject)[:1]
        ]
        if broader:
            sentence = sentence.rebuilt([*sentence.tokens, *broader])
        found = self._store.search(sentence, _FETCHED, message.for_search)
        hits = _limit_duplicates(found)
        if len(hits) < min(len(found), RERANKED):
            found = self._store.search(sentence, _WIDER_SEARCH * _FETCHED, message.for_search)
            hits = _limit_duplicates(found)
        if len(hits) < _FEWEST:
            spare = [*found, *(Hit(entry, 0.0) for entry in islice(self._store.entries(), _FEWEST))]
            hits = list({hit.entry.id: hit for hit in (*spare, *hits)}.values())
        return [hit for hit in hits if not hit.entry.awaits_review]

    def _with_vectors(self, hits: Sequence[Hit]) -> list[tuple[Hit, EntryVectors]]:
        waiting = [hit for hit in hits if not hit.vectors][:_MOST_UNENCODED]
        texts = [(hit.entry.question, hit.entry.answer_words) for hit in waiting]
        encoded = self._encoder.encode(texts, _UNENCODED_PIECES)
        return [
            *((hit, hit.vectors) for hit in hits if hit.vectors),
            *((hit, EntryVectors(whole, [])) for hit, whole in zip(waiting, encoded, strict=True)),
        ]

    def _is_on_subject(self, question: Question, entry: Entry) -> bool:
        heading = normalise(f"{entry.question}\n{entry.topic}")
        return any(is_named(name, heading, self._lexicon) for name in question.subjects)

    def candidates(
        self, question: Question, message: Encoded, *, as_unseen: bool
    ) -> list[Candidate]:
        """Return the entries worth reranking, with their BM25 scores and cosines as signals."""
        hits = self._search(question, message)
        if as_unseen:
            hits = [_without_wording(hit, question.verbatim) for hit in hits]
        best_score = max((hit.score for hit in hits), default=0.0) or 1.0
        vector = unit(message.sentence)
        size = self._size()
        found = []
        for hit, vectors in self._with_vectors(hits):
            whole, *wordings = (vectors.directions @ vector).tolist()
            wordings[1:] = [cosine - _ALTERNATIVE_DISCOUNT for cosine in wordings[1:]]
            nearest = wordings.index(max(wordings)) if wordings else 0
            signals = {
                "on_subject": float(self._is_on_subject(question, hit.entry)),
                "bm25": hit.score / best_score,
                "size": size,
                "cosine": whole,
                "wording_cosine": max(wordings, default=whole),
            }
            found.append(_Found(hit.entry, vectors, hit.entry.wordings[nearest], signals))
        # The operator's own encoder may know better than the cosines here.
        widest_gap = _WIDEST_GAP if message.external is None else math.inf
        return [
            Candidate(one.entry, self._read_entry(one.entry), one.vectors, one.wording, one.signals)
            for one in _best_few(found, widest_gap)
        ]
