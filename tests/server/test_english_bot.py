"""From nothing to an English bot, with made-up answers in the forms of MedQuAD's XML."""

import zipfile

import pytest
from playwright.sync_api import expect

from ..harness import medqa, records, serving

SIGNS = "Side vision narrows slowly over the years. " * 25 + "At last it is like a tunnel."
FILES = {
    "MedQuAD/7_Senior/1.xml": f"""
      <Document id="1" source="NIHSeniorHealth" url="https://example.org/eye">
      <Focus>Glaucoma</Focus><FocusAnnotations><Synonyms>
      <Synonym>Ocular blight</Synonym><Synonym>ALL</Synonym></Synonyms></FocusAnnotations><QAPairs>
      <QAPair pid="1"><Question>What are the symptoms of Glaucoma ?</Question>
      <Answer>{SIGNS}</Answer></QAPair>
      <QAPair pid="2"><Question>What are the treatments for Glaucoma ?</Question>
      <Answer>Eye drops or surgery treat it.</Answer></QAPair>
      <QAPair pid="3"><Question>What causes Glaucoma ?</Question><Answer></Answer></QAPair>
      </QAPairs></Document>""",
    "MedQuAD/6_NINDS/2.xml": """
      <doc docid="2" corpus="NINDS"><doctitle-focus>Holmes-Adie</doctitle-focus><qaPairs>
      <pair pid="1"><question>what is holmes-adie ?</question><answer>A pupil disorder.</answer>
      </pair></qaPairs></doc>""",
}


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("english")
    medqa(folder, "init", ".", "--language", "en")
    # No reply below depends on the tagger, whose full training is slow.
    config = folder / "config.yml"
    tagger = "BiLstmCrfEntityExtractor\n"
    config.write_text(
        config.read_text("utf-8").replace(tagger, f"{tagger}    epochs: 1\n"), "utf-8"
    )
    with zipfile.ZipFile(folder / "medquad.zip", "w") as archive:
        for name, content in FILES.items():
            archive.writestr(name, content)
    [report] = records(folder, "kb", "import", "medquad.zip")
    assert (report["added"], report["unanswered"]) == (3, 1)
    assert "Glaucoma,disease,Ocular blight,\n" in (folder / "data/knowledge/lexicon.csv").read_text(
        "utf-8"
    ).replace("glaucoma", "Glaucoma")
    with serving(folder) as server:
        yield server


def test_an_answer_with_its_link_the_rest_of_it_and_a_follow_up(bot):
    patient = bot.patient()
    first = patient.say("what are the symptoms of glaucoma")
    assert first.endswith("https://example.org/eye") and "tunnel" not in first
    assert "tunnel" in patient.say("tell me more")
    assert "More" not in patient.buttons
    assert "Eye drops" in patient.say("how is it treated")


@pytest.mark.parametrize(
    ("message", "reply"),
    [
        ("how do you treat glacoma", "Eye drops"),
        ("what will the weather be tomorrow", "Sorry"),
        ("my wife has crushing chest pain", "911"),
        ("我爸突然倒地叫不醒了", "This may be an emergency"),
        ("I feel unwell", "What is wrong"),
    ],
)
def test_one_message(bot, message, reply):
    assert reply in bot.patient().say(message)


def test_more_of_an_answer_on_a_medicine_is_withheld_after_self_harm(bot):
    more = '/read_more{"entry_id": "ibuprofen-how-to-take"}'
    assert "ibuprofen" in bot.patient().say(more)
    patient = bot.patient()
    crisis_line = patient.say("I want to kill myself")
    assert patient.say(more) == crisis_line


def test_the_page_is_in_english(bot, browser):
    page = browser.new_page()
    page.goto(bot.url)
    page.get_by_label("Your question").fill("what are the symptoms of glaucoma")
    page.get_by_role("button", name="Send", exact=True).click()
    expect(page.locator(".source a")).to_have_attribute("href", "https://example.org/eye")
    page.get_by_role("button", name="More").click()
    expect(page.get_by_role("log")).to_contain_text("tunnel")
