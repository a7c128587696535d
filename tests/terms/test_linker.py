import pytest

from rasa_medqa.terms.lexicon import Lexicon, Term
from rasa_medqa.terms.linker import Linker
from rasa_medqa.terms.mentions import MentionFinder
from rasa_medqa.text.sentence import Span


@pytest.fixture(scope="module")
def linker(tokenizer):
    return Linker(tokenizer.lexicon)


def test_an_alias_links_exactly(linker):
    link = linker.link("拉肚子")
    assert (link.term.name, link.score) == ("腹泻", 1)


@pytest.mark.parametrize(
    ("mention", "name"),
    [("布落芬", "布洛芬"), ("阿莫西淋", "阿莫西林"), ("过敏性的鼻炎", "过敏性鼻炎")],
)
def test_a_slip_links_approximately(linker, mention, name):
    link = linker.link(mention)
    assert link.term.name == name
    assert link.score < 1


@pytest.mark.parametrize("mention", ["量子力学", "", "😀", "痛" * 500])
def test_a_stranger_has_no_match(linker, mention):
    assert linker.link(mention) is None


@pytest.mark.parametrize(
    "pair",
    [
        "高血压 低血压",
        "甲亢 甲减",
        "甲状腺功能亢进症 甲状腺功能减退症",
        "1型糖尿病 2型糖尿病",
        "一型糖尿病 II型糖尿病",
        "乙肝 丙肝",
        "慢性乙型肝炎 慢性丙型肝炎",
        "维生素B1 维生素B12",
    ],
)
def test_near_names_never_link_to_each_other(pair):
    for known, asked in (pair.split(), pair.split()[::-1]):
        assert Linker(Lexicon([Term(known, "disease")])).candidates(asked) == []


def test_each_entity_appears_once(tokenizer):
    finder, text = (
        MentionFinder(tokenizer.lexicon, 0.7, tokenizer.language),
        "不发烧，拉肚子，是急性会厌炎吗",
    )
    tagged = [Span(0, 3, "symptom"), Span(4, 7, "symptom"), Span(9, 14, "disease")]
    found = [(text[m.span.start : m.span.end], m.negated) for m in finder.find(text, tagged)]
    assert found == [("发烧", True), ("拉肚子", False), ("急性会厌炎", False)]
