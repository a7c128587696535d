"""Why server/internals.py exists. When one of these fails, Rasa has changed, and a part can go."""

from unittest import mock

import jsonschema
import pytest
from rasa.core.actions.action import RemoteAction
from rasa.core.channels.channel import UserMessage
from rasa.core.processor import MessageProcessor
from rasa.engine.constants import PLACEHOLDER_MESSAGE, PLACEHOLDER_TRACKER
from rasa.shared.core.domain import Domain
from rasa.shared.core.events import UserUttered
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_medqa.server.internals import QuickGraphRunner, QuickRemoteAction
from rasa_medqa.server.payloads import Payloads


@pytest.mark.parametrize(("kind", "checks"), [(RemoteAction, 2), (QuickRemoteAction, 0)])
def test_rasa_checks_its_own_schema_on_every_call(kind, checks):
    action = kind("action_of_a_designer", None)
    validator = jsonschema.validators.validator_for(action.action_response_format_spec())
    with mock.patch.object(validator, "check_schema") as check:
        assert all(action._validate_action_result({"events": []}) for _ in range(2))
    assert check.call_count == checks
    with pytest.raises(jsonschema.ValidationError):
        action._validate_action_result({"events": "none"})


def test_only_our_own_actions_go_without_the_past_and_the_domain():
    tracker = DialogueStateTracker.from_events("a", [UserUttered("hi") for _ in range(9)])
    calls = [
        QuickRemoteAction(name, None)._action_call_format(tracker, Domain.empty())
        for name in ("action_of_a_designer", "action_answer_question")
    ]
    assert [
        (len(call["tracker"]["events"]), "session_config" in call["domain"]) for call in calls
    ] == [
        (9, True),
        (1, False),
    ]


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ('/vote{"id": "a\\"b"}', True),
        ("/opening_hours", True),
        ('/vote{"id": "a", "topic": "x"}', False),
        ('/opening_hours{"topic": "x"}', False),
        ("/restart", False),
        ("/greet 我不想活了", False),
    ],
)
def test_typed_text_can_do_no_more_than_a_button(text, allowed):
    payloads = Payloads(
        {"utter_a": [{"buttons": [{"payload": '/vote{{"id": "{id}"}}'}]}]}, ["opening_hours"]
    )
    assert payloads.defused(text).startswith("/") == allowed


def test_the_quick_runner_parses_and_predicts_as_rasas_own(project, monkeypatch):
    model = next((project / ".medqa/models").glob("*.tar.gz"))
    monkeypatch.chdir(project)
    _, metadata, runner = MessageProcessor._load_model(model)
    message = UserMessage("宝宝发烧怎么办")
    tracker = DialogueStateTracker.from_events("a", [UserUttered("hi", {"name": "greet"})])
    inputs = {PLACEHOLDER_MESSAGE: [message], PLACEHOLDER_TRACKER: tracker}
    targets = [metadata.nlu_target, metadata.core_target]
    theirs, ours = (one.run(inputs, targets) for one in (runner, QuickGraphRunner(runner)))
    [their_message], their_prediction = theirs.values()
    [our_message], our_prediction = ours.values()
    assert our_message.as_dict(True) == their_message.as_dict(True)
    assert our_prediction.probabilities == their_prediction.probabilities
