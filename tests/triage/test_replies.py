import pytest
from rasa_medqa.actions._base import fill_missing_responses
from rasa_sdk.executor import CollectingDispatcher

from rasa_medqa.triage.replies import replaces_warning


@pytest.mark.parametrize(
    ("response", "kind", "is_replaced"),
    [
        ("utter_emergency_reminder", "same_day", True),
        ("utter_ask_dispatcher", "", True),
        ("utter_ask_dispatcher", "self_harm", False),
        ("utter_crisis_reminder", "self_harm", True),
        ("utter_answer", "same_day", False),
    ],
)
def test_a_warning_never_weakens_a_call_for_help(response, kind, is_replaced):
    assert replaces_warning(response, kind) == is_replaced


def test_an_older_domain_is_reminded_with_its_own_telephone_numbers():
    domain = {"responses": {"utter_emergency": [{"text": "999"}], "utter_crisis": [{"text": "1"}]}}
    dispatcher = CollectingDispatcher()
    for name in ("utter_emergency_reminder", "utter_ask_dispatcher", "utter_crisis_reminder"):
        dispatcher.utter_message(response=name)
    fill_missing_responses(dispatcher, domain, "zh")
    said = [message["response"] for message in dispatcher.messages]
    assert said == ["utter_emergency", "utter_emergency", "utter_crisis"]
