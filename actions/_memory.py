"""What the actions keep in slots between turns: the last exchanges, the topic and the patient."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from rasa_sdk import Tracker
from rasa_sdk.events import SlotSet

from rasa_medqa.answering.answerer import Answerer
from rasa_medqa.answering.dialogue.conversation import topic_token
from rasa_medqa.answering.dialogue.followups import Context
from rasa_medqa.answering.dialogue.labels import Label
from rasa_medqa.answering.question import Question, analyse
from rasa_medqa.text.patients import Patient
from rasa_medqa.text.quantities import DAYS_A_YEAR

Events = list[dict[str, Any]]


@dataclass
class Exchange:
    """One question and what became of it. The slot `exchanges` stores these fields by name."""

    # As it was typed.
    question: str = ""
    # The id of the entry that was given, and the ids of others that were offered or may be.
    answered: str = ""
    others: list[str] = field(default_factory=list)
    passages_shown: int = 0
    # The analysed question, from `Question.to_json`.
    understood: list[list[str]] = field(default_factory=list)
    # The last exchange holds the patient, and the label of a photo that is still the topic.
    patient: dict[str, Any] = field(default_factory=dict)
    label: dict[str, Any] = field(default_factory=dict)
    # Set by `TriagePolicy`.
    alarm: bool = False
    # Of an alarm: whether no ambulance was called for, and how many messages have followed it.
    is_only_crisis: bool = False
    follow_ups: int = 0
    # Of an alarm: the message that began it, if later ones have raised it again.
    first_alarm: str = ""
    # Of an alarm: the last question since, which is answered if the alarm is called off.
    pending_question: str = ""
    # The conversation has had an alarm of self-harm.
    self_harm: bool = False
    # Of an alarm: there was one of self-harm before it, which calling this one off does not undo.
    follows_self_harm: bool = False
    # The bot has asked who the question is for.
    asks_who: bool = False
    # Set by the complaint form, whose question is still open.
    vague: bool = False
    # Only for a message that staff try.
    evidence: dict[str, Any] = field(default_factory=dict)


class Memory:
    """The slots of one conversation, as the turn found them."""

    def __init__(self, tracker: Tracker, answerer: Answerer) -> None:
        self._slots = tracker.slots
        self._answerer = answerer
        self.exchanges = [Exchange(**stored) for stored in tracker.get_slot("exchanges") or []]
        self.topic: str = tracker.get_slot("topic") or ""
        self.last = self.exchanges[-1] if self.exchanges else Exchange()
        self.is_at_risk = any(exchange.self_harm for exchange in self.exchanges)
        patients = [exchange.patient for exchange in self.exchanges if exchange.patient]
        self.patient = Patient(**patients[-1]) if patients else Patient()
        label = Label(**self.last.label) if self.last.label else None
        self.label = label if label and label.topic == self.topic else None
        self.question = self._last_question()
        if self.question and not self.last.understood:
            self.patient = self.question.patient.after(self.patient)

    def _last_question(self) -> Question | None:
        tokenizer = self._answerer.tokenizer
        if self.last.understood:
            question = Question.from_json(
                self.last.question, self.last.understood, tokenizer.language
            )
            return replace(question, patient=self.patient)
        text = self.last.question[: tokenizer.language.longest_message]
        return analyse(tokenizer, text) if text else None

    def context(self) -> Context:
        """Return what a follow-up may refer to."""
        if self.last.alarm:
            # An alarm ends the topic before it, and `respond_after_alarm` has its follow-ups.
            return Context(patient=self.patient)
        return Context(
            question=self.question,
            topic=topic_token(self.topic, self._answerer),
            patient=self.patient,
            answered=self.last.answered,
            is_open=self.last.vague,
        )

    def offered(self) -> list[str]:
        """Return the ids of the entries that wait for the user's choice."""
        current = [self.last] if self.last.alarm else reversed(self.exchanges)
        for exchange in current:
            if exchange.others and not exchange.answered:
                return exchange.others
        return []

    def last_answered(self, entry_id: str = "") -> Exchange | None:
        """Return the latest exchange that this entry answered, or without an id that any did."""
        for exchange in reversed(self.exchanges):
            if exchange.answered and (not entry_id or exchange.answered == entry_id):
                return exchange
        return None

    def offering(self, entry_id: str) -> Exchange:
        """Return the exchange that offered an entry, or an empty one."""
        for exchange in self.exchanges:
            if entry_id in exchange.others:
                return exchange
        return Exchange()

    def keep(
        self,
        exchanges: Sequence[Exchange] | None = None,
        topic: str | None = None,
        patient: Patient | None = None,
    ) -> Events:
        """Return the events that set the slots. What is not given stays as it was."""
        patient = patient or self.patient
        exchanges = self.exchanges if exchanges is None else exchanges
        topic = self.topic if topic is None else topic
        # There is always a last exchange, since it holds what outlasts a question.
        stored = [asdict(exchange) for exchange in exchanges or [Exchange()]]
        stored[-1]["patient"] = patient.to_json()
        stored[-1]["self_harm"] = self.is_at_risk
        stored[-1]["label"] = asdict(self.label) if self.label and self.label.topic == topic else {}
        events = [
            SlotSet("exchanges", stored),
            SlotSet("topic", topic or None),
        ]
        # A project from an earlier release does not have these slots.
        for name, value in _patient_slots(patient).items():
            if name in self._slots and self._slots[name] != value:
                events.append(SlotSet(name, value))
        return events


def _patient_slots(patient: Patient) -> dict[str, Any]:
    group = patient.group or ("adult" if patient.has_age else None)
    return {
        "patient_group": group,
        "patient_age": round(patient.youngest / DAYS_A_YEAR, 2) if patient.has_exact_age else None,
        "patient_weight": patient.weight,
        "patient_pregnant": patient.pregnant or None,
        "patient_nursing": patient.nursing or None,
    }
