import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrp_parser.decoders.transition.macros import Macros

derivations = st.lists(st.integers(0, 2), max_size=30)


@given(st.lists(derivations, max_size=4), derivations, st.integers(0, 8))
def test_macros_spell_out_any_derivation(corpus, actions, limit):
    macros = Macros.learn(corpus * 20, 3, limit)
    assert len(macros) <= 3 + limit
    assert [action for macro in macros.shorten(actions) for action in macros.runs[macro]] == actions


def test_the_commonest_runs_are_learned_and_rare_ones_are_not():
    macros = Macros.learn([[0, 1, 2]] * 20 + [[0, 1]] * 5 + [[2, 2]] * 19, 3, limit=9)
    assert macros.runs[3:] == [(0, 1), (0, 1, 2)]
    assert macros.shorten([0, 1, 2, 2, 0, 1]) == [4, 2, 3]


def test_merges_that_double_a_run_again_and_again_are_refused():
    with pytest.raises(ValueError, match="a macro has more than"):
        Macros(1, [(n, n) for n in range(40)])
