"""One turn of an action that uses the knowledge base: what it reads, and how it replies."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from rasa_sdk import Tracker
from rasa_sdk.executor import CollectingDispatcher

from rasa_medqa.answering.answerer import Answerer, Result
from rasa_medqa.answering.dialogue.conversation import Reply, topic_of
from rasa_medqa.answering.dialogue.first_aid import is_on_medicine
from rasa_medqa.answering.dialogue.labels import PRODUCT
from rasa_medqa.answering.dialogue.passages import passages
from rasa_medqa.answering.dialogue.wording import is_detail
from rasa_medqa.answering.explanation import EXPLAIN, explanation
from rasa_medqa.answering.fit import Fit, fit_of, patient_implied_by
from rasa_medqa.answering.question import Question, analyse
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.records.feedback import Feedback
from rasa_medqa.text.patients import Patient

from ._memory import Events, Exchange, Memory

# So many other candidates are kept, to be offered if the answer does not help.
_RUNNERS_UP = 3
_UNSUITED = (Fit.OTHER, Fit.NOT_WRITTEN_FOR)


def literal(text: str) -> str:
    """Drop blank lines, at which Rasa splits a text, and break up `0[`, its placeholder."""
    return re.sub(r"\n\s*\n", "\n", text).replace("0[", "0\u2060[")


def _json_string(text: str) -> str:
    """Return the inside of a JSON string, with `[` escaped for the same reason as in `literal`."""
    return json.dumps(text, ensure_ascii=False)[1:-1].replace("[", "\\u005b")


class Turn:
    """Fills the responses of domain.yml. The methods that end a turn return its events."""

    def __init__(
        self,
        answerer: Answerer,
        feedback: Feedback,
        dispatcher: CollectingDispatcher,
        tracker: Tracker,
    ) -> None:
        self.answerer = answerer
        self.feedback = feedback
        self.tracker = tracker
        self.language = answerer.tokenizer.language
        self.memory = Memory(tracker, answerer)
        self.text: str = (tracker.latest_message.get("text") or "")[: self.language.longest_message]
        self.intent: str = (tracker.latest_message.get("intent") or {}).get("name") or ""
        self._dispatcher = dispatcher

    @cached_property
    def message(self) -> Question:
        """The user's message, analysed."""
        tokenizer = self.answerer.tokenizer
        message = analyse(tokenizer, self.text)
        if self._gives_age(message):
            return analyse(tokenizer, self.language.dialogue.as_age.format(self.text))
        return message

    def _gives_age(self, message: Question) -> bool:
        """Tell whether 两个月 is an age here. Mostly it is how long an illness has lasted."""
        if message.patient.is_known or not is_detail(message):
            return False
        states_age = self.language.dialogue.states_age.search(message.sentence.text)
        return self.memory.last.asks_who or (bool(states_age) and self.memory.patient.is_child)

    @property
    def named_entry(self) -> str:
        """The entry that the pressed button names."""
        return str(next(self.tracker.get_latest_entity_values("entry_id"), ""))

    def say(self, response: str, **values: str) -> None:
        """Send a response, with its placeholders filled."""
        filled = {name: literal(value) for name, value in values.items()}
        self._dispatcher.utter_message(response=response, **filled)

    def offer(self, response: str, entries: Sequence[Entry]) -> None:
        """Offer entries' questions as buttons. Those that read the same name their audience."""
        counts = Counter(entry.question for entry in entries)
        buttons = []
        for entry in entries:
            needs_audience = counts[entry.question] > 1 and entry.audience
            title = f"{entry.question} ({entry.audience})" if needs_audience else entry.question
            payload = f'/choose_entry{{"entry_id": "{_json_string(entry.id)}"}}'
            buttons.append({"title": title, "payload": payload})
        self._dispatcher.utter_message(response=response, buttons=buttons)

    def say_answer(self, entry: Entry, exchange: Exchange) -> bool:
        """Give an entry's answer or its next passage, with the source. Tell if there was one."""
        unread = passages(entry, exchange.question, self.language)[exchange.passages_shown :]
        if not unread or entry.awaits_review:
            return False
        exchange.passages_shown += 1
        distinct_sources = dict.fromkeys((entry.source, entry.link))
        source = " ".join(filter(None, distinct_sources))
        response = "utter_answer_start" if len(unread) > 1 else "utter_answer"
        # Shown only where reviews are required. Elsewhere an imported file may have set them.
        signed = {"reviewer": entry.reviewer, "review_date": entry.review_date}
        self.say(
            response if source else f"{response}_without_source",
            question=entry.question,
            answer=unread[0],
            source=source,
            entry_id=_json_string(entry.id),
            **(signed if self.answerer.store.requires_review else {}),
        )
        return True

    def _warn_if_unsuited(self, fit: Fit, patient: Patient) -> None:
        if fit not in _UNSUITED:
            return
        if patient.pregnant or patient.nursing:
            self.say(f"utter_not_for_{patient.group}")
        elif fit == Fit.NOT_WRITTEN_FOR:
            self.say("utter_not_for_child")
        else:
            self.say("utter_not_for_patient")

    def withholds(self, entries: Sequence[Entry]) -> bool:
        """After self-harm, give the crisis line in place of any medicine, and tell if it did."""
        if not self.memory.is_at_risk:
            return False
        if any(is_on_medicine(entry, self.answerer) for entry in entries):
            self.say("utter_crisis")
            return True
        return False

    def say_result(self, result: Result, *, is_part: bool = False) -> Exchange:
        """Answer, suggest or abstain for one question."""
        question = result.question
        exchange = Exchange(question.text, understood=question.to_json())
        shown = result.candidates[:1] if result.decision == "answer" else result.suggestions
        if self.withholds([candidate.entry for candidate in shown]):
            return exchange
        if (self.tracker.latest_message.get("metadata") or {}).get(EXPLAIN):
            exchange.evidence = explanation(self.answerer, result)
        if result.decision == "answer":
            best, *rest = result.candidates
            self._warn_if_unsuited(best.fit, question.patient)
            self.say_answer(best.entry, exchange)
            exchange.answered = best.entry.id
            suited = [candidate.entry.id for candidate in rest if candidate.fit != Fit.OTHER]
            exchange.others = suited[:_RUNNERS_UP]
            return exchange
        self.feedback.record(self.tracker.sender_id, question.text, "", "declined")
        if result.decision == "suggest":
            entries = [candidate.entry for candidate in result.suggestions]
            best_fit = max(candidate.fit for candidate in result.suggestions)
            self._warn_if_unsuited(best_fit, question.patient)
            self.offer("utter_ask_who" if result.depends_on_patient else "utter_suggest", entries)
            exchange.others = [entry.id for entry in entries]
            exchange.asks_who = result.depends_on_patient
        else:
            response = "utter_no_answer_to_part" if is_part else "utter_no_answer"
            self.say(response, question=question.text)
        return exchange

    def say_replies(self, replies: Sequence[Reply]) -> Events:
        """Answer, suggest or abstain for each question of a message."""
        exchanges = [self.say_result(reply.result, is_part=len(replies) > 1) for reply in replies]
        return self.memory.keep(exchanges, replies[-1].topic, replies[-1].result.question.patient)

    def say_chosen(self, entry: Entry) -> Events:
        """Answer with an entry that the user has picked."""
        if self.withholds([entry]):
            return self.memory.keep()
        offering = self.memory.offering(entry.id)
        if offering.question:
            self.feedback.record(self.tracker.sender_id, offering.question, entry.id, "chosen")
        stored = self.answerer.read_entry(entry)
        # Picking the children's entry says who the patient is.
        patient = (
            self.memory.patient if self.memory.patient.is_known else patient_implied_by(stored)
        )
        fit = fit_of(replace(stored.question, patient=patient), stored)
        self._warn_if_unsuited(fit, patient)
        chosen = Exchange(
            question=offering.question or entry.question,
            answered=entry.id,
            others=[other for other in offering.others if other != entry.id],
            understood=stored.question.to_json(),
        )
        self.say_answer(entry, chosen)
        label = self.memory.label
        # A photographed medicine box stays the topic while the user reads entries about it.
        is_about_box = label and label.kind == PRODUCT and offering.others
        topic = self.memory.topic if is_about_box else topic_of(entry, self.answerer)
        return self.memory.keep([chosen], topic, patient)
