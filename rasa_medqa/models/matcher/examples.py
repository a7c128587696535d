"""What the matcher learns from: a message, its right candidate, and wrong ones that are near."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from rasa_medqa.models.encoder.encoder import Encoder, Text
from rasa_medqa.models.encoder.vectors import unit
from rasa_medqa.progress import track
from rasa_medqa.terms.tokenizer import Tokenizer

from .inputs import Asked, Stored, stored_text
from .pairs import Pair

_WRONG_CANDIDATES = 4
# An unlabelled neighbour this near to the right candidate may well mean the same.
_TWIN_COSINE = 0.9


@dataclass(frozen=True)
class Example:
    """A message with its positive and its negatives. One that nothing answers has no `right`."""

    message: Asked
    right: Stored | None
    wrong: Sequence[Stored]


class Reader:
    """Turns texts into the matcher's inputs, and encodes each only once."""

    def __init__(self, encoder: Encoder, tokenizer: Tokenizer) -> None:
        self._encoder = encoder
        self._tokenizer = tokenizer
        self._stored: dict[Text, Stored] = {}

    def stored(self, text: Text) -> Stored:
        """Return a question, with its answer or an empty one, as a candidate."""
        if text not in self._stored:
            self._stored[text] = stored_text(*text, self._encoder.encode([text])[0])
        return self._stored[text]

    def asked(self, text: str) -> Asked:
        """Return a text as a message."""
        encoded = self.stored((text, "")).encoded
        return Asked(self._tokenizer(text), encoded, self._tokenizer.lexicon)


class Pool:
    """Candidates to draw hard negatives from."""

    def __init__(self, texts: Iterable[Text], reader: Reader) -> None:
        self._texts = list(dict.fromkeys(texts))
        self._reader = reader
        listed = track(self._texts, "Encoding", len(self._texts))
        self._vectors = unit(np.stack([reader.stored(text).encoded.sentence for text in listed]))

    def example(self, message: str, right: Text | None, spared: Collection[str] = ()) -> Example:
        """Give a message its nearest wrong candidates, leaving out the `spared` questions."""
        asked = self._reader.asked(message)
        stored = self._reader.stored(right) if right else None
        cosines = self._vectors @ unit(asked.encoded.sentence)
        allowed = np.ones(len(cosines), bool)
        if stored:
            allowed = self._vectors @ unit(stored.encoded.sentence) < _TWIN_COSINE
        wrong: list[Stored] = []
        for row in np.argsort(-cosines):
            if allowed[row] and self._texts[row][0] not in spared:
                wrong.append(self._reader.stored(self._texts[row]))
            if len(wrong) == _WRONG_CANDIDATES:
                break
        return Example(asked, stored, wrong)


def _paraphrase_groups(question_pairs: Sequence[Pair]) -> DisjointSet:
    """Group the questions that mean the same, directly or by way of others."""
    groups = DisjointSet()
    for pair in question_pairs:
        groups.add(pair.a)
        groups.add(pair.b)
        if pair.same:
            groups.merge(pair.a, pair.b)
    return groups


def _question_examples(
    pairs: Sequence[Pair], answers: Mapping[str, str], paraphrases: DisjointSet, reader: Reader
) -> list[Example]:
    """Take each pair's `b` as a message, and its `a` as a stored question."""
    if not pairs:
        return []
    questions = [*(pair.a for pair in pairs), *answers]
    entries = Pool(((text, answers.get(text, "")) for text in questions), reader)
    examples = []
    for pair in track(pairs, "Finding near misses", len(pairs)):
        entry = pair.a, answers.get(pair.a, "")
        if pair.same:
            examples.append(entries.example(pair.b, entry, paraphrases.subset(pair.a)))
        else:
            examples.append(Example(reader.asked(pair.b), None, [reader.stored(entry)]))
    return examples


def _answer_examples(
    pairs: Sequence[Pair], answers: Mapping[str, str], reader: Reader
) -> list[Example]:
    """Take each pair's question as a message, and its answer alone as the candidate."""
    if not pairs:
        return []
    own_answers = defaultdict(set)
    for pair in pairs:
        own_answers[pair.a].add(pair.b)
    passages = Pool(((answer, "") for answer in answers.values()), reader)
    return [
        passages.example(pair.a, (pair.b, ""), own_answers[pair.a])
        for pair in track(pairs, "Finding near answers", len(pairs))
    ]


def examples_from_pairs(pairs: Sequence[Pair], reader: Reader) -> list[Example]:
    """Make an example of each pair. A stored question is read with its answer, if one is given."""
    answers = {pair.a: pair.b for pair in pairs if pair.is_answer}
    question_pairs = [pair for pair in pairs if not pair.is_answer]
    paraphrases = _paraphrase_groups(question_pairs)
    # A question that is in no pair of questions can only be matched with its answer.
    answer_pairs = [pair for pair in pairs if pair.is_answer and pair.a not in paraphrases]
    return [
        *_question_examples(question_pairs, answers, paraphrases, reader),
        *_answer_examples(answer_pairs, answers, reader),
    ]
