import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrp_parser.decoders.transition.systems import eds
from mrp_parser.decoders.transition.systems.eds import EdsSystem
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex

KINDS, ROLES = ["udef_q", "_n", "_v", None], ["BV", "ARG1", None]
SYSTEM = EdsSystem(KINDS, ROLES)


class FrugalSystem(EdsSystem):
    ALLOWANCE, RESERVE = 2, 1


@st.composite
def skeletons(draw):
    """With crossing spans, loops, cycles, parallel arcs, and with or without a top."""
    length = draw(st.integers(1, 7))
    spans = st.lists(st.integers(0, length - 1), min_size=2, max_size=2).map(sorted)
    parts = draw(st.lists(st.tuples(st.sampled_from(KINDS), spans), min_size=1, max_size=9))
    vertices = [Vertex(kind, (Span(*span),), {"n": str(n)}) for n, (kind, span) in enumerate(parts)]
    vertex = st.integers(0, len(vertices) - 1)
    arcs = draw(st.lists(st.builds(Arc, vertex, vertex, st.sampled_from(ROLES)), max_size=15))
    return Skeleton(length, tuple(vertices), tuple(arcs), tuple(draw(st.lists(vertex, max_size=1))))


def facts(skeleton):
    names = [vertex.tags["n"] for vertex in skeleton.vertices]
    return (
        {name: vertex[:2] for name, vertex in zip(names, skeleton.vertices, strict=True)},
        {(names[source], names[target], label) for source, target, label in skeleton.arcs},
        {names[top] for top in skeleton.tops},
    )


def assert_well_formed(skeleton):
    for vertex in skeleton.vertices:
        ((first, last),) = vertex.spans
        assert 0 <= first <= last < skeleton.length
    assert len({(source, role) for source, _, role in skeleton.arcs}) == len(skeleton.arcs)
    assert len(skeleton.tops) <= 1


def legal_actions(system, state):
    legal = system.legal(state)
    actions = [action for action in range(len(system.actions)) if system.allows(state, action)]
    assert legal == sum(1 << action for action in actions)
    return actions


def test_the_derivation_in_the_module_docstring():
    owls, hunt = (Span(0, 0),), (Span(1, 1),)
    vertices = Vertex("udef_q", owls), Vertex("_n", owls), Vertex("_v", hunt)
    actions, _ = SYSTEM.derive(Skeleton(2, vertices, (Arc(0, 1, "BV"), Arc(2, 1, "ARG1")), (2,)))
    assert " ".join(str(SYSTEM.actions[action]) for action in actions) in " ".join(
        eds.__doc__.split()
    )


@given(skeletons())
def test_random_graphs_replay(gold):
    assert facts(SYSTEM.derive(gold)[1]) == facts(SYSTEM.buildable(gold))


@given(skeletons())
def test_a_spent_budget_leaves_a_well_formed_part_of_the_graph(gold):
    _, built = FrugalSystem(KINDS, ROLES).derive(gold)
    assert_well_formed(built)
    assert built.vertices
    assert facts(built)[1] <= facts(gold)[1]


def test_an_unknown_role_costs_only_its_own_edges():
    vertices = tuple(Vertex("_n", (Span(n, n),)) for n in range(3))
    _, built = SYSTEM.derive(Skeleton(3, vertices, (Arc(0, 1, "ARG9"), Arc(0, 2, "BV"))))
    assert built == Skeleton(3, vertices, (Arc(0, 2, "BV"),))


@pytest.mark.parametrize("system", [SYSTEM, FrugalSystem(KINDS, ROLES)], ids=["usual", "frugal"])
@given(length=st.integers(0, 10), seed=st.integers(0, 10**6))
def test_random_legal_actions_end_in_a_well_formed_graph(system, length, seed):
    chance = random.Random(seed)
    # Very uneven tastes, like those of an untrained network.
    taste = {move: chance.random() ** 8 for move in system.moves}
    state, steps = system.initial_state(length), 0
    while not system.is_final(state):
        legal = legal_actions(system, state)
        (action,) = chance.choices(legal, [taste[system.actions[a].move] for a in legal])
        system.apply(state, action)
        steps += 1
        # A node costs one optional move, then SHIFT, END and REDUCE.
        assert steps <= 4 * (system.RESERVE + system.ALLOWANCE * length) + length + 1
    assert_well_formed(state.skeleton())


def test_every_reachable_state_of_a_small_sentence_can_finish():
    system = FrugalSystem(["_n"], ["BV"])
    agenda, finished = [system.initial_state(2)], Counter()
    while agenda:
        state = agenda.pop()
        if system.is_final(state):
            assert_well_formed(state.skeleton())
            finished[len(state.vertices)] += 1
            continue
        actions = legal_actions(system, state)
        assert actions
        for action in actions:
            agenda.append(state.fork())
            system.apply(agenda[-1], action)
    assert set(finished) == {0, 1, 2, 3}


def test_a_token_starts_a_bounded_number_of_nodes():
    vertices = (Vertex("_n", (Span(0, 0),)),) * 100 + (Vertex("_v", (Span(1, 1),)),)
    _, built = SYSTEM.derive(Skeleton(2, vertices))
    assert Counter(v.kind for v in built.vertices) == {"_n": eds.MAX_NODES_PER_TOKEN, "_v": 1}


def test_the_last_token_ends_the_nodes_that_are_still_open():
    ids, state = (
        {str(action): n for n, action in enumerate(SYSTEM.actions)},
        SYSTEM.initial_state(3),
    )
    for name in ["DROP", "START(_n)", "SHIFT", "DROP", "PASS", "DROP"]:
        assert SYSTEM.allows(state, ids[name])
        SYSTEM.apply(state, ids[name])
    assert SYSTEM.is_final(state) and state.skeleton().vertices == (Vertex("_n", (Span(1, 2),)),)


def test_no_node_starts_at_a_token_where_one_has_ended():
    ids = {str(action): n for n, action in enumerate(SYSTEM.actions)}
    state, allowed = SYSTEM.initial_state(2), []
    for name in ["START(_n)", "SHIFT", "END", "REDUCE", "DROP"]:
        SYSTEM.apply(state, ids[name])
        allowed.append(SYSTEM.allows(state, ids["START(_v)"]))
    assert allowed == [False, True, False, False, True]
