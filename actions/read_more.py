"""Goes on with a long answer."""

from __future__ import annotations

from ._base import KnowledgeAction
from ._memory import Events, Exchange
from ._turn import Turn


class ActionReadMore(KnowledgeAction):
    """Follows the intent `read_more`."""

    def name(self) -> str:
        """Return the name that stories use."""
        return "action_read_more"

    def respond(self, turn: Turn) -> Events:
        """Give the next passage of the answer that the button names, or else of the last."""
        exchanges = turn.memory.exchanges
        exchange = turn.memory.last_answered(turn.named_entry)
        if not exchange:
            exchange = Exchange(answered=turn.named_entry)
            exchanges = [exchange] if turn.named_entry else exchanges
        entry = turn.answerer.store.get(exchange.answered)
        if entry and turn.withholds([entry]):
            return turn.memory.keep()
        if not entry or not turn.say_answer(entry, exchange):
            turn.say("utter_nothing_more")
        return turn.memory.keep(exchanges)
