"""Answers questions about what a photo names, from the entries on that and on nothing else."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from rasa_medqa.answering.answerer import MOST_SUGGESTIONS, Answerer, Result
from rasa_medqa.answering.candidate import Candidate
from rasa_medqa.answering.fit import Fit, fit_of, is_medical
from rasa_medqa.answering.question import PATIENT_TAG, Question, analyse, subject_token
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.patients import Patient
from rasa_medqa.text.questions import split_questions
from rasa_medqa.text.sentence import Sentence, Token

from .conversation import Reply
from .followups import Context, for_patient, repeated
from .labels import DRUG, PRODUCT, REPORT, TEST, Label, term_of
from .wording import names_condition, subject_words

# As many buttons as a phone shows at once.
_MOST_OFFERS = 6
# The search results that are looked through for entries on one term.
_MOST_HITS = 20
# Each name of a photo, and each question of a message, costs a search.
_MOST_NAMES = 3
_MOST_QUESTIONS = 3
# From this confidence, an entry that does not name the photo's subject is taken seriously.
_PLAUSIBLE = 0.3


@dataclass(frozen=True)
class _Subject:
    """One of a photo's names. `lineage` holds its standard name, and the broader ones above it."""

    name: str
    lineage: Sequence[str]
    token: Token


class PhotoQuestions:
    """The questions that can be asked about one photo, for one patient."""

    def __init__(self, answerer: Answerer, label: Label, patient: Patient) -> None:
        self._answerer = answerer
        self._lexicon = answerer.tokenizer.lexicon
        self._language = answerer.tokenizer.language
        self._label = label
        self._patient = patient
        self._subjects = [self._subject(name) for name in label.names]

    def _subject(self, name: str) -> _Subject:
        term = term_of(name, self._lexicon, self._language)
        if not term:
            return _Subject(name, [], subject_token(name, DRUG))
        lineage = [term.name, *self._lexicon.broader_names(term.name)]
        return _Subject(name, lineage, subject_token(term.name, term.type))

    def offers(self) -> list[Entry]:
        """Return entries on the photo's names, taking the best one of each name first."""
        groups_by_name = [self._entry_groups(subject) for subject in self._subjects]
        round_robin = chain.from_iterable(zip_longest(*groups_by_name))
        offers: dict[str, Entry] = {}
        for group in filter(None, round_robin):
            added = offers | {entry.question: entry for entry in group}
            if len(added) <= _MOST_OFFERS:
                offers = added
        return list(offers.values())

    def _entry_groups(self, subject: _Subject) -> list[list[Entry]]:
        """Return the entries on one name, in groups that are offered whole or not at all.

        For a report the possible results form one group, so "high" never comes without "low".
        """
        entries: dict[str, Entry] = {}
        for name in subject.lineage or [subject.name]:
            for hit in self._answerer.store.search(self._answerer.tokenizer(name), _MOST_HITS):
                if self._is_on(subject, hit.entry) and self._may_offer(hit.entry):
                    entries.setdefault(hit.entry.id, hit.entry)
        if self._label.kind != REPORT:
            return [[entry] for entry in entries.values()]
        neutral = []
        by_side: dict[frozenset[int], Entry] = {}
        for entry in entries.values():
            if sides := self._sides(self._question_of(entry)):
                by_side.setdefault(sides, entry)
            else:
                neutral.append([entry])
        return [*neutral[:1], list(by_side.values()), *neutral[1:]]

    def is_about_photo(self, message: Question, *, came_with_it: bool) -> bool:
        """Tell a question about the photo from one that starts a new subject."""
        labels = self._language.labels
        text = message.sentence.text
        if self._label.kind == REPORT and message.has_subject([TEST]):
            # Whoever says "my white count is low" has picked the side themselves.
            return not self._sides(message)
        if labels.pointer.search(text):
            return True
        if message.has_subject([DRUG]):
            return bool(labels.together.search(text)) and len(self._other_drugs(message)) == 1
        if not subject_words(message) or labels.how_to_take.search(text):
            return True
        if names_condition(message):
            return came_with_it and self._label.kind == PRODUCT
        alone = self._answerer.answer(for_patient(message, self._patient))
        if alone.confidence < _PLAUSIBLE:
            return True
        best = alone.candidates[0].stored
        return is_medical(best) or bool(labels.medicine.search(best.question.sentence.text))

    def replies(self, message: Question, context: Context) -> list[Reply]:
        """Reply to each question of a message if several have an answer, or else to the whole."""
        _, parts = split_questions(message.text, self._language)
        answers: dict[str, Result] = {}
        if len(parts) > 1:
            for part in parts[:_MOST_QUESTIONS]:
                result = self._best(analyse(self._answerer.tokenizer, part), context)
                if result.decision == "answer":
                    answers.setdefault(result.candidates[0].entry.id, result)
        results = list(answers.values()) if len(answers) > 1 else [self._best(message, context)]
        return [Reply(result, self._label.topic) for result in results]

    def _best(self, message: Question, context: Context) -> Result:
        """Ask the question of each of the photo's first names, and return the best result."""
        results = []
        for subject in self._subjects[:_MOST_NAMES]:
            again = repeated(message, context, self._patient) if not message.subjects else None
            result = self._answerer.answer(again or self._with_subject(subject, message))
            results.append(self._restricted(result, subject))
        return max(results, key=lambda result: (bool(result.suggestions), result.confidence))

    def _with_subject(self, subject: _Subject, message: Question) -> Question:
        """Put the subject where the message says "this", or else before it."""
        if subject.token.term in message.subjects:
            return for_patient(message, self._patient)
        pointer = self._language.labels.pointer.search(message.sentence.text)
        start, end = pointer.span() if pointer else (0, 0)
        tokens = message.sentence.tokens
        before = [token for token in tokens if token.end <= start]
        # A word such as 这能 is more than the pointer, and stays.
        after = [token for token in tokens if token.end > end]
        question = message.with_tokens([*before, subject.token, *after])
        is_named = any(token.pos == PATIENT_TAG for token in tokens)
        return question.for_patient(self._patient, named=not is_named)

    def _restricted(self, result: Result, subject: _Subject) -> Result:
        """Drop the entries on other things. An answer stays one only if nothing was guessed."""
        kept = [candidate for candidate in result.candidates if self._concerns(subject, candidate)]
        threshold = self._answerer.thresholds.suggest
        suggestions = [
            candidate
            for candidate in kept
            if candidate in result.suggestions or candidate.confidence >= threshold
        ]
        if not suggestions or self._picks_side(result.question, suggestions):
            return replace(result, decision="abstain", candidates=kept, suggestions=[])
        is_answer = result.decision == "answer" and kept[0] is result.candidates[0]
        is_sure = is_answer and self._is_surely_on(subject, kept[0].entry)
        return replace(
            result,
            decision="answer" if is_sure else "suggest",
            candidates=kept,
            suggestions=suggestions[:MOST_SUGGESTIONS],
            depends_on_patient=result.depends_on_patient and len(suggestions) > 1,
        )

    def _concerns(self, subject: _Subject, candidate: Candidate) -> bool:
        """Tell whether a candidate may be shown for a question about this subject."""
        if candidate.fit == Fit.OTHER:
            return False
        if self._is_on(subject, candidate.entry):
            return True
        stored = candidate.stored.question
        if subject.token.term_type != DRUG or stored.has_subject([DRUG]):
            return False
        # What holds for any medicine, such as what to do about a missed dose.
        is_on_medicines = self._language.labels.medicine.search(stored.sentence.text)
        is_general = is_on_medicines and not names_condition(stored)
        spellings = self._spellings([subject.name, *subject.lineage])
        is_mentioned = any(spelling in candidate.stored.text for spelling in spellings)
        return bool(is_general or is_mentioned) and candidate.confidence >= _PLAUSIBLE

    def _is_on(self, subject: _Subject, entry: Entry) -> bool:
        """Tell whether an entry's question names the subject, or what it is a kind of."""
        stored = self._question_of(entry)
        topic = self._lexicon.get(entry.topic)
        named = {*stored.subjects, topic.name} if topic else set(stored.subjects)
        if subject.token.term_type != DRUG or not subject.lineage:
            names = [subject.name, *subject.lineage]
            return not named.isdisjoint(names) or self._is_named(names, stored.sentence)
        # An entry on another drug of the same class may have that class as its topic.
        drugs = {name for name, kind in stored.subjects.items() if kind == DRUG}
        return subject.lineage[0] in named or not (drugs or named).isdisjoint(subject.lineage)

    def _is_surely_on(self, subject: _Subject, entry: Entry) -> bool:
        """Tell whether an entry may be given as the answer, rather than only offered."""
        if self._label.kind == REPORT:
            return True
        is_one_product = self._label.kind == PRODUCT and len(self._subjects) == 1
        if not is_one_product or not self._is_on(subject, entry):
            return False
        # What is said of a drug is said of its tablets, and not of its cream or injection.
        other_route = self._language.labels.other_route
        is_swallowed = not other_route.search(normalise(subject.name))
        return is_swallowed or bool(other_route.search(normalise(entry.question)))

    def _picks_side(self, question: Question, candidates: Iterable[Candidate]) -> bool:
        """Tell whether an entry assumes a test result that the patient has not stated.

        Only the patient may say that a result is high or low, and for which test.
        """
        if self._label.kind != REPORT:
            return False
        stated = self._sides(question) if len(self._subjects) == 1 else frozenset()
        return any(self._sides(candidate.stored.question) - stated for candidate in candidates)

    def _sides(self, question: Question) -> frozenset[int]:
        """Return the test results that a question names (high, low, …), by their positions."""
        results = enumerate(self._language.labels.results)
        return frozenset(side for side, words in results if words.search(question.sentence.text))

    def _other_drugs(self, message: Question) -> set[str]:
        drugs = {name for name, kind in message.subjects.items() if kind == DRUG}
        return drugs.difference(*(subject.lineage for subject in self._subjects))

    def _spellings(self, names: Iterable[str]) -> list[str]:
        spellings = []
        for name in names:
            spellings += self._lexicon.spellings_of(name) or [normalise(name)]
        return spellings

    def _is_named(self, names: Iterable[str], sentence: Sentence) -> bool:
        """Tell whether a name starts a word of the sentence, or follows a result such as "low".

        So 低血糖 names 血糖, but 糖化血红蛋白 does not name 血红蛋白.
        """
        starts = {token.start for token in sentence.tokens}
        for words in self._language.labels.results:
            for found in words.finditer(sentence.text):
                starts.add(found.end() + len(self._language.word_separator))
        spellings = tuple(self._spellings(names))
        return any(sentence.text.startswith(spellings, start) for start in starts)

    def _question_of(self, entry: Entry) -> Question:
        return self._answerer.read_entry(entry).question

    def _may_offer(self, entry: Entry) -> bool:
        if entry.awaits_review:
            return False
        stored = self._answerer.read_entry(entry)
        return fit_of(replace(stored.question, patient=self._patient), stored) != Fit.OTHER
