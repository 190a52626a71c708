import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrp_parser.graphs.tokens import tokenize, treebank_tokens


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("asbestos-related", "asbestos - related"),
        ("Kim’s dogs CAN'T bark", "Kim ’s dogs CAN'T bark"),
        ("the Inc.'s 'side'", "the Inc . 's ' side '"),
        ("$1,250.50, or 3.", "$ 1,250.50 , or 3 ."),
        ("wait--no", "wait -- no"),
        ("Cafe\u0301 東京🙂", "Cafe\u0301 東京 🙂"),
        (" \t\u00a0", ""),
    ],
)
def test_forms(text, forms):
    assert [token.form for token in tokenize(text)] == forms.split()


def test_runs_of_marks_and_smileys_are_single_treebank_tokens():
    forms = [token.form for token in treebank_tokens("Wow?!! ***Great :) (see:(a))")]
    assert forms == ["Wow", "?!!", "***", "Great", ":)", "(", "see", ":", "(", "a", ")", ")"]


@given(st.text())
def test_tokens_are_the_text_without_white_space(text):
    tokens = tokenize(text)
    assert all(text[token.start : token.end] == token.form for token in tokens)
    assert "".join(token.form for token in tokens) == "".join(text.split())
