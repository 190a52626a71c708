from itertools import permutations

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from mrp_parser.arrays import best_assignment, columns, flags, log_softmax, top_k

INF, NAN = numpy.inf, numpy.nan
TABLES = array_shapes(min_dims=2, max_dims=2, max_side=9)


def floats(*rows):
    return numpy.array(rows, numpy.float32)


def test_log_softmax_normalizes_what_is_allowed_and_spares_its_input():
    scores = numpy.log(floats([1, 3, 4], [2, 2, 6])) + 100
    given_scores, allowed = scores.copy(), numpy.array([[True, True, False], [True] * 3])
    expected = floats([0.25, 0.75, 0], [0.2, 0.2, 0.6])
    assert numpy.exp(log_softmax(scores, allowed)) == pytest.approx(expected, abs=1e-5)
    assert numpy.exp(log_softmax(scores)[0]) == pytest.approx([0.125, 0.375, 0.5], abs=1e-5)
    assert (scores == given_scores).all()


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([NAN, 0, 9], [0, 1, 0]),
        ([NAN, NAN, 9], [0.5, 0.5, 0]),
        ([-INF, -INF, 9], [0.5, 0.5, 0]),
        ([INF, 0, INF], [1, 0, 0]),
        ([INF, INF, NAN], [0.5, 0.5, 0]),
        ([3e38, -3e38, 0], [1, 0, 0]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_broken_scores_leave_a_choice_among_what_is_allowed(scores, expected):
    allowed = numpy.array([[True, True, False]])
    result = log_softmax(floats(scores), allowed)
    assert result.dtype == numpy.float32
    assert (numpy.isfinite(result) == allowed).all()
    assert numpy.exp(result[0]) == pytest.approx(expected)


@given(
    arrays("float32", TABLES, elements=st.sampled_from([-INF, -2, 0, 0.5, 1, 7])),
    st.integers(1, 11),
)
def test_top_k_agrees_with_sorting(scores, k):
    best, places = top_k(scores, k)
    assert best.tolist() == [sorted(row, reverse=True)[:k] for row in scores.tolist()]
    assert (numpy.take_along_axis(scores, places, 1) == best).all()
    assert all(len(set(row)) == len(row) for row in places.tolist())


def test_sets_become_flags_and_rows_become_columns():
    assert numpy.argwhere(flags([0b101, 0, 1 << 69], 70)).tolist() == [[0, 0], [0, 2], [2, 69]]
    assert columns([(1, 2), (3, 4), (5, 6)], 2).tolist() == [[1, 3, 5], [2, 4, 6]]
    assert (flags([], 9).shape, columns([], 2).shape) == ((0, 9), (2, 0))


@pytest.mark.parametrize("seed", range(20))
def test_the_best_assignment_is_that_of_brute_force(seed):
    rng = numpy.random.default_rng(seed)
    rows, columns = sorted(rng.integers(1, 6, 2).tolist())
    gains = rng.integers(-3, 3, (rows, columns)).astype(float)
    gains[(rng.random(gains.shape) < 0.3) & ~numpy.eye(rows, columns, dtype=bool)] = -numpy.inf
    _, chosen = best_assignment(gains)
    sums = [gains[range(rows), own].sum() for own in permutations(range(columns), rows)]
    assert len(set(chosen)) == rows and gains[range(rows), chosen].sum() == max(sums)
    turned = best_assignment(gains.T)
    assert len(turned[0]) == rows and gains.T[turned].sum() == max(sums)
