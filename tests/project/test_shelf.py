import time

import pytest

from rasa_medqa.project.shelf import LocalShelf, RedisShelf


@pytest.fixture(params=["local", "redis"])
def shelf(request, tmp_path):
    return (
        LocalShelf(tmp_path)
        if request.param == "local"
        else RedisShelf(request.getfixturevalue("redis").url)
    )


def test_a_value_is_one_senders_until_it_expires_or_they_are_forgotten(shelf):
    assert [shelf.put("a*", "x", value, 60, new=True) for value in (b"1", b"2")] == [True, False]
    shelf.put("ab", "x", b"3", 60)
    shelf.put("ab", "brief", b"4", 1)
    assert [shelf.get(sender, "x") for sender in ("a*", "ab", "a")] == [b"1", b"3", None]
    assert shelf.forget("a*") == 1
    time.sleep(1.1)
    assert [shelf.get("a*", "x"), shelf.get("ab", "x"), shelf.get("ab", "brief")] == [
        None,
        b"3",
        None,
    ]
