from itertools import combinations

import numpy
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from mrp_parser.decoders.biaffine.choices import Change, cheapest_changes, cheapest_sets

QUARTERS = st.integers(0, 12).map(lambda n: n / 4)  # their sums are exact, and often tie
MARGINS = st.sampled_from([0.25, 2.0, numpy.inf])


@given(st.lists(st.tuples(QUARTERS, st.integers(0, 3)), max_size=7), st.integers(1, 30), MARGINS)
def test_the_cheapest_sets_are_those_of_all_sets(drawn, count, margin):
    changes = [Change(cost, choice, option) for option, (cost, choice) in enumerate(drawn)]
    costs = {
        frozenset(subset): sum(change.cost for change in subset)
        for size in range(len(changes) + 1)
        for subset in combinations(changes, size)
        if len({change.choice for change in subset}) == size
    }
    found = cheapest_sets(changes, count, margin)
    assert found[0] == (0, ())
    assert [cost for cost, _ in found] == sorted(c for c in costs.values() if c < margin)[:count]
    assert all(costs[frozenset(subset)] == cost for cost, subset in found)
    assert len({frozenset(subset) for _, subset in found}) == len(found)


@given(
    arrays("f4", array_shapes(min_dims=2, max_dims=2), elements=QUARTERS, fill=st.nothing()),
    st.integers(0, 12),
    MARGINS,
    st.randoms(),
)
def test_the_cheapest_changes_are_those_of_all_options(scores, count, margin, random):
    chosen = numpy.array([random.randrange(len(row)) for row in scores])
    every = [
        Change(scores[choice, chosen[choice]] - score, choice, option)
        for (choice, option), score in numpy.ndenumerate(scores)
        if option != chosen[choice]
    ]
    within = sorted(change for change in every if 0 <= change.cost < margin)
    found = sorted(cheapest_changes(scores, chosen, count, margin))
    assert [change.cost for change in found] == [change.cost for change in within[:count]]
    assert len(set(found) & set(within)) == len(found)
