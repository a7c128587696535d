"""Which earlier messages are read with the present one."""

import pytest

from rasa_medqa.triage.levels import Assessment
from rasa_medqa.triage.pieces import Assessed, with_earlier_pieces

NOTHING = Assessment("none")
EMERGENCY = Assessment("emergency")
WARNING = Assessment("possible")


def read(earlier, text, together=EMERGENCY):
    messages = [one if isinstance(one, Assessed) else Assessed(one, NOTHING) for one in earlier]
    return with_earlier_pieces(Assessed(text, NOTHING), messages, lambda _: together)


@pytest.mark.parametrize(
    ("earlier", "text", "whole"),
    [
        (["头疼", "周末开门吗", "突然开始的"], "还吐了", "头疼,突然开始的,还吐了"),
        (["一", "二", "三", "四"], "五", "二,三,四,五"),
        (["胸口闷怎么办"], "还出汗", "胸口闷怎么办,还出汗"),
        (["my head hurts"], "it came on suddenly", "my head hurts, it came on suddenly"),
        ([Assessed("胸痛", EMERGENCY), "不是急症"], "现在更疼了", "胸痛,现在更疼了"),
    ],
)
def test_pieces_of_one_complaint_are_joined(earlier, text, whole):
    assert read(earlier, text) == Assessed(whole, EMERGENCY)


@pytest.mark.parametrize(
    ("earlier", "text"),
    [
        ([], "脚麻了"),
        (["中风有什么症状"], "脚麻了"),
        (["胸口闷怎么办"], "出汗多怎么办"),
        (["头疼" * 200], "还吐了"),
        (["头疼", Assessed("胸痛", EMERGENCY), "不是急症"], "有点咳嗽"),
    ],
)
def test_other_messages_are_read_alone(earlier, text):
    assert read(earlier, text) == Assessed(text, NOTHING)


def test_a_complaint_is_warned_of_once():
    assert read(["怀孕七个月了"], "有点见红", WARNING).assessment == WARNING
    assert read([Assessed("被狗咬了", WARNING)], "在腿上", WARNING).assessment == NOTHING
