import asyncio

from rasa.core.lock_store import LockStore
from rasa.core.tracker_store import TrackerStore
from rasa.shared.core.domain import Domain
from rasa.shared.core.events import ActionExecuted, SlotSet, UserUttered
from rasa.utils.endpoints import EndpointConfig

DOMAIN = "slots: {topic: {type: any, mappings: [{type: custom}]}}"


def test_plain_rasa_can_name_the_stores_and_gets_recent_turns_with_old_slots(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    named = EndpointConfig(type="rasa_medqa.server.stores.ConversationStore")
    trackers = TrackerStore.create(named, Domain.from_yaml(DOMAIN))
    locks = LockStore.create(EndpointConfig(type="rasa_medqa.server.stores.AtomicLockStore"))

    async def turn(number):
        async with locks.lock("a"):
            tracker = await trackers.get_or_create_tracker("a", append_action_listen=False)
            first = [] if tracker.events else [SlotSet("topic", "gout")]
            for event in (UserUttered(str(number)), *first, ActionExecuted("action_listen")):
                tracker.update(event)
            await trackers.save(tracker)

    async def scenario():
        await asyncio.gather(*map(turn, range(12)))
        return await trackers.retrieve("a"), await trackers.retrieve_full_tracker("a")

    recent, whole = asyncio.run(scenario())
    said = [[e.text for e in t.events if isinstance(e, UserUttered)] for t in (recent, whole)]
    assert said == [list(map(str, range(7, 12))), list(map(str, range(12)))]
    assert recent.get_slot("topic") == "gout"
