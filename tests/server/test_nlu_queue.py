import asyncio
import threading

from rasa_medqa.server.nlu_queue import NluQueue


def test_a_short_message_waits_for_one_long_message_at_most():
    texts = ["甲" * 10_000, "乙" * 10_000, "丙" * 10_000, "头疼"]
    parsed = []
    all_queued = threading.Event()

    def parser(text):
        def parse():
            all_queued.wait()
            parsed.append(text[0])
            return text

        return parse

    async def send_all():
        queue = NluQueue()
        turns = [asyncio.create_task(queue.run(text, parser(text))) for text in texts]
        await asyncio.sleep(0)
        all_queued.set()
        return await asyncio.gather(*turns)

    assert asyncio.run(send_all()) == texts
    assert parsed == ["甲", "头", "乙", "丙"]
