from hypothesis import given
from hypothesis import strategies as st

from rasa_medqa.text.normalise import normalise


def test_folds_width_case_and_script():
    assert normalise("高血壓吃维生素Ｃ，怎麼辦？") == "高血压吃维生素c,怎么办?"


def test_leaves_simplified_characters_alone():
    assert normalise("什么时候干咳") == "什么时候干咳"


@given(st.text())
def test_keeps_every_offset(text):
    assert len(normalise(text)) == len(text)
