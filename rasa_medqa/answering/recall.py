"""Finds the entries worth reranking, by their words and by their meaning."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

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
from .stored_question import StoredQuestion

# Entries fetched by words, and as many again by meaning.
_FETCHED = 12
RERANKED = 8
_FEWEST = 3
# Many answers to one stored question must not crowd out the other questions.
_MOST_TWINS = 2
_WIDER_SEARCH = 3
# What the best BM25 score is worth, in cosine, when the entries to rerank are chosen.
_BM25_WEIGHT = 0.2
# Likewise for naming the message's subject, since the encoder does not know every rare name.
_SUBJECT_WEIGHT = 0.2
# Entries that still wait for their vectors are encoded on the spot, but only their start.
_HURRIED_ENTRIES = 4
_HURRIED_PIECES = 20


def _limit_twins(hits: Sequence[Hit]) -> list[Hit]:
    seen: Counter[str] = Counter()
    kept = []
    for hit in hits:
        question = verbatim_form(hit.entry.question)
        seen[question] += 1
        if seen[question] <= _MOST_TWINS:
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
        if len(_limit_twins(found)) < min(len(found), RERANKED):
            found = self._store.search(sentence, _WIDER_SEARCH * _FETCHED, message.for_search)
        hits = _limit_twins(found)
        if len(hits) < _FEWEST:
            spare = [*found, *(Hit(entry, 0.0) for entry in islice(self._store.entries(), _FEWEST))]
            hits = list({hit.entry.id: hit for hit in (*spare, *hits)}.values())
        return [hit for hit in hits if not hit.entry.awaits_review]

    def _with_vectors(self, hits: Sequence[Hit]) -> list[tuple[Hit, EntryVectors]]:
        waiting = [hit for hit in hits if not hit.vectors][:_HURRIED_ENTRIES]
        texts = [(hit.entry.question, hit.entry.answer_words) for hit in waiting]
        hurried = self._encoder.encode(texts, _HURRIED_PIECES)
        return [
            *((hit, hit.vectors) for hit in hits if hit.vectors),
            *((hit, EntryVectors(whole, [])) for hit, whole in zip(waiting, hurried, strict=True)),
        ]

    def candidates(
        self, question: Question, message: Encoded, *, as_unseen: bool
    ) -> list[Candidate]:
        """Return the most promising entries, with their BM25 scores and cosines as signals."""
        hits = self._search(question, message)
        if as_unseen:
            hits = [_without_wording(hit, question.verbatim) for hit in hits]
        best_score = max((hit.score for hit in hits), default=0.0) or 1.0
        vector = unit(message.sentence)
        ranked = []
        for hit, vectors in self._with_vectors(hits):
            whole, *wordings = (vectors.directions @ vector).tolist()
            nearest = wordings.index(max(wordings)) if wordings else 0
            heading = normalise(f"{hit.entry.question}\n{hit.entry.topic}")
            is_on_subject = any(is_named(s, heading, self._lexicon) for s in question.subjects)
            signals = {
                "on_subject": float(is_on_subject),
                "bm25": hit.score / best_score,
                "cosine": whole,
                "wording_cosine": max(wordings, default=whole),
            }
            promise = max(whole, signals["wording_cosine"]) + _BM25_WEIGHT * signals["bm25"]
            promise += _SUBJECT_WEIGHT * signals["on_subject"]
            ranked.append((promise, hit.entry, vectors, hit.entry.wordings[nearest], signals))
        ranked.sort(key=lambda row: -row[0])
        return [
            Candidate(entry, self._read_entry(entry), vectors, wording, signals)
            for _, entry, vectors, wording, signals in ranked[:RERANKED]
        ]
