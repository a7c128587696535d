"""A clinic's agents: whether any can take a chat now, and what to tell a patient who asks."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from rasa_medqa.records.alerts import TEST_CHANNEL
from rasa_medqa.records.handovers import Handovers
from rasa_medqa.records.sessions import Sessions
from rasa_medqa.records.staff import Role, Staff, User
from rasa_medqa.records.staff_messages import StaffMessages

from .folder import Project
from .service_hours import ServiceHours

# In a message's metadata, where `medqa serve` runs with agents: whether their replies can be
# pushed. Plain `rasa run` has no console, sets none, and so promises the patient nobody.
CAN_PUSH = "medqa_can_push"
Availability = Literal["open", "closed", "away"]


class LiveChat:
    """The queue, its messages, and the hours and people that serve it."""

    def __init__(self, project: Project) -> None:
        settings = project.settings()
        records = project.records()
        self.handovers = Handovers(
            records,
            queue_seconds=60 * settings.queue_minutes,
            idle_seconds=60 * settings.takeover_minutes,
        )
        self.messages = StaffMessages(records)
        self.hours = ServiceHours(settings.service_hours)
        self._queue_minutes = settings.queue_minutes
        self._staff = Staff(records)
        self._sessions = Sessions(records)

    def has_agents(self) -> bool:
        """Tell whether any account has the agent's role, which is what turns taking over on."""
        return any(user.is_active and Role.AGENT in user.roles for user in self._staff.users())

    def agents_online(self) -> list[User]:
        """Return the agents at their consoles. No patient is told to wait for an administrator."""
        return [user for user in self._sessions.present(Role.AGENT) if Role.AGENT in user.roles]

    def availability(self) -> Availability:
        """Tell whether a patient who asked now would be told to wait, or else why not."""
        if not self.hours.is_open(datetime.now()):
            return "closed"
        return "open" if self.agents_online() else "away"

    def raise_alarm(self, sender: str, channel: str, level: str, text: str) -> bool:
        """Queue an emergency or a crisis at any hour, if there are agents. Tell if there are."""
        if not self.has_agents():
            return False
        if channel != TEST_CHANNEL:
            self.handovers.raise_alarm(sender, channel, level, text)
        return True

    def request(self, sender: str, channel: str, text: str) -> tuple[str, dict[str, str]]:
        """Queue a patient if an agent can come. Return the response to give, and its values."""
        availability = self.availability()
        if availability == "closed":
            opens = self.hours.next_opening(datetime.now())
            return "utter_handover_closed", {"opens": opens.strftime("%Y-%m-%d %H:%M")}
        if availability == "away":
            return "utter_handover_away", {}
        if channel != TEST_CHANNEL:
            self.handovers.request(sender, channel, text)
        return "utter_handover_queued", {"minutes": str(self._queue_minutes)}
