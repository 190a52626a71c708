from itertools import product

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse.csgraph import connected_components

from mrp_parser.decoders import Candidate, PartScores
from mrp_parser.decoders.biaffine.completion import silent_quantifiers, with_every_noun_bound
from mrp_parser.decoders.biaffine.constraints import (
    Binding,
    best_targets,
    coherent_targets,
    is_as_coherent,
    quantifiers_and_nouns,
)
from mrp_parser.decoders.biaffine.queries import VertexQuery
from mrp_parser.decoders.biaffine.segments import NONE, Segment
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex

ANY_SCORE = st.one_of(
    st.sampled_from([-1.0, 0.0, 1.0, numpy.nan, numpy.inf, -numpy.inf]),
    st.floats(-8, 8, width=32),
    st.floats(width=32),
)


def normalized(answer):
    """From a head's answer (vertices, roles, vertices), as the search does it."""
    ids = numpy.arange(len(answer))
    query = VertexQuery.of([Segment(0, ids, ids, ids)])
    return query.target_log_probabilities(answer[None].astype("f4"))[0]


def answer_for(count, role_count, wanted):
    answer = numpy.full((count, role_count, count), -9.0)
    for place, score in wanted.items():
        answer[place] = score
    return normalized(answer)


def binding_of(classes):
    """Role 0 binds. Each vertex is a quantifier "q", a noun "n" or something else."""
    return Binding(0, *(numpy.array([c == wanted for c in classes]) for wanted in "qn"))


def count_components(targets, connection):
    """With "strong", a graph without loops is acyclic if it has one for each vertex."""
    is_arc = (targets[:, :, None] == numpy.arange(len(targets))).any(axis=1)
    assert not is_arc.diagonal().any()
    return connected_components(is_arc, connection=connection)[0]


@st.composite
def problems(draw):
    count, role_count = draw(st.integers(1, 7)), draw(st.integers(1, 3))
    answer = draw(arrays("f4", (count, role_count, count), elements=ANY_SCORE))
    classes = draw(st.none() | st.text("qnv", min_size=count, max_size=count))
    return normalized(answer), classes and binding_of(classes)


@given(problems())
@settings(max_examples=300)
def test_any_scores_give_coherent_targets(problem):
    scores, binding = problem
    before = scores.copy()
    targets = coherent_targets(scores, binding)
    assert (scores == before).all()
    assert targets.min() >= NONE and targets.max() < len(targets)
    assert count_components(targets, "strong") == len(targets)
    free_roles = targets[:, 1:] if binding else targets
    assert count_components(targets, "weak") == 1 or NONE not in free_roles
    if binding:
        bound = [target for target in targets[:, 0] if target != NONE]
        assert len(set(bound)) == len(bound)


@pytest.mark.parametrize("seed", range(30))
def test_coherent_preferences_stay_as_they_are(seed):
    random = numpy.random.default_rng(seed)
    # A quantifier for each noun, and then verbs that each take some earlier vertex.
    wanted = numpy.full((8, 3), NONE)
    wanted[[0, 1], 0] = random.permutation([2, 3])
    wanted[4, 1:] = 2, 3
    wanted[5:, 1] = random.integers(0, [5, 6, 7])
    is_wanted = wanted[:, :, None] == numpy.arange(8)
    answer = random.uniform(0.01, 2, is_wanted.shape) * numpy.where(is_wanted, 1, -1)
    assert (coherent_targets(normalized(answer), binding_of("qqnnvvvv")) == wanted).all()


@pytest.mark.parametrize("seed", range(40))
def test_the_bindings_are_the_best_of_all_assignments(seed):
    random = numpy.random.default_rng(seed)
    # The first three may bind the last three, so no cycle gets in the way.
    binding = binding_of([*random.choice([*"qqv"], 3), *random.choice([*"nnv"], 3)])
    answer = numpy.full((6, 1, 6), -50.0)
    answer[:3, 0, 3:] = random.normal(0, 3, (3, 3))
    scores = normalized(answer)

    def value(targets):
        return scores[range(6), 0, targets[:, 0]].sum() - binding.penalty(targets)

    # What is no quantifier binds only if it wants to.
    may_bind = binding.is_quantifier | (best_targets(scores)[:, 0] != NONE)
    options = [(NONE, 3, 4, 5) if may else (NONE,) for may in may_bind]
    every = [numpy.array(bound)[:, None] for bound in product(*options)]
    best = max(value(targets) for targets in every if not binding.binds_twice(targets))
    assert value(coherent_targets(scores, binding)) == pytest.approx(best, abs=1e-4)


def test_the_least_sure_arc_of_a_cycle_takes_its_next_target():
    wanted = {(0, 0, 1): 9, (1, 0, 2): 9, (2, 0, 0): 3, (2, 0, 1): 2.5, (2, 0, 3): 2}
    assert coherent_targets(answer_for(4, 1, wanted), None).tolist() == [[1], [2], [3], [NONE]]


def test_a_binding_outlasts_a_surer_arc_in_its_cycle():
    scores = answer_for(2, 2, {(0, 0, 1): 1, (1, 1, 0): 9})
    assert coherent_targets(scores, binding_of("qn")).tolist() == [[1, NONE], [NONE, NONE]]


def test_the_cheapest_arcs_connect_the_graph():
    wanted = {(0, 0, 1): 9, (0, 0, 2): 8, (2, 1, 1): -1, (2, 1, 3): -2, (3, 0, 0): -3}
    targets = coherent_targets(answer_for(4, 2, wanted), None)
    assert targets.tolist() == [[1, NONE], [NONE, NONE], [NONE, 1], [0, NONE]]


@pytest.mark.parametrize(
    ("place", "target", "expected"),
    [
        ((2, 1), 0, True),
        ((1, 1), 2, False),  # a cycle
        ((2, 1), NONE, False),  # two components
        ((2, 0), 1, False),  # bound twice
        ((0, 0), 2, False),  # the noun is left unbound
    ],
)
def test_a_change_must_keep_the_constraints(place, target, expected):
    coherent = numpy.array([[1, NONE], [NONE, NONE], [NONE, 1]])
    changed = coherent.copy()
    changed[place] = target
    assert is_as_coherent(changed, coherent, binding_of("qnv")) == expected


def test_quantifiers_and_nouns_are_the_kinds_that_nearly_always_are():
    def gold(noun, *arcs):
        return Skeleton(2, (Vertex("_q"), Vertex(noun)), arcs)

    bound = Arc(0, 1, "BV")
    golds = [*[gold("_n", bound)] * 99, gold("_n"), gold("card", bound), gold("card")]
    assert quantifiers_and_nouns(golds) == (["_q"], ["_n"])


def test_a_noun_that_nothing_binds_gets_its_usual_silent_quantifier():
    supertags = [("_n", "proper_q"), ("_n", "udef_q"), ("_n", "compound", "udef_q"), ("_n", "_q")]
    silent = silent_quantifiers(supertags, ["_q", "proper_q", "udef_q"], ["_n", "pron"])
    assert silent == {"_n": "udef_q"}
    vertices = tuple(Vertex(kind, (Span(n, n),)) for n, kind in enumerate(["_q", "_n", "_n"]))
    parts = PartScores([0, 0, 0], [0], [0, 0, 0])
    bare = Candidate(Skeleton(3, vertices, (Arc(0, 1, "BV"),)), -1.0, parts)
    skeleton, _, parts = whole = with_every_noun_bound(bare, silent)
    assert skeleton.vertices[3:] == (Vertex("udef_q", (Span(2, 2),)),)
    assert skeleton.arcs == (Arc(0, 1, "BV"), Arc(3, 2, "BV"))
    assert list(map(len, parts)) == [4, 2, 4] and with_every_noun_bound(whole, silent) == whole
