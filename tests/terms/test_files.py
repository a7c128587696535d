import pytest

from rasa_medqa.errors import MedqaError
from rasa_medqa.terms.files import add_terms, read_lexicon, read_terms
from rasa_medqa.terms.lexicon import Term


def test_reads_a_word_list_with_frequencies(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("甲流\t120\n维生素 C 8 n\n\n", "utf-8")
    assert [term.name for term in read_terms(path)] == ["甲流", "维生素 C"]


def test_a_spelling_of_two_terms_is_refused(tmp_path):
    path = tmp_path / "lexicon.csv"
    path.write_text("术语,类型,别名\n腹泻,症状,拉肚子\n肠炎,疾病,拉肚子\n", "utf-8")
    with pytest.raises(MedqaError, match="row 3: 拉肚子 already stands for 腹泻"):
        read_lexicon(path)


def test_adding_never_takes_a_spelling_away(tmp_path):
    path = tmp_path / "lexicon.csv"
    path.write_text("term,type,aliases\n腹泻,symptom,拉肚子\n", "utf-8")
    offered = [Term("肠炎", "disease", ("拉肚子", "肠道发炎")), Term("拉肚子", "term", ("窜稀",))]
    added = add_terms(path, offered, path)
    assert (added.terms, added.aliases, added.clashes) == (1, 2, 1)
    assert [read_lexicon(path).get(word).name for word in ("拉肚子", "窜稀", "肠道发炎")] == [
        "腹泻",
        "腹泻",
        "肠炎",
    ]
    assert add_terms(path, offered, path).aliases == 0


def test_adding_does_not_drop_the_operators_own_columns(tmp_path):
    path = tmp_path / "lexicon.csv"
    path.write_text("term,备注\n腹泻,重要\n", "utf-8")
    with pytest.raises(MedqaError, match="备注"):
        add_terms(path, [Term("肠炎", "disease")], path)
    assert "重要" in path.read_text("utf-8")
