"""The dynamic oracle, against trying every way to go on."""

from hypothesis import given, settings
from hypothesis import strategies as st

from mrp_parser import formats
from mrp_parser.decoders.tagged_nodes.system import VertexSystem
from mrp_parser.decoders.transition.system import first_action
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex

SYSTEM = VertexSystem([None], ["ARG1", "BV"])


@st.composite
def golds(draw):
    length = draw(st.integers(1, 4))
    arcs = []
    for role in SYSTEM.roles:
        targets = draw(st.permutations(range(length)))  # so that none is bound twice
        arcs += [Arc(s, t, role) for s, t in enumerate(targets) if s != t and draw(st.booleans())]
    return Skeleton(length, tuple(Vertex(None, (Span(n, n),)) for n in range(length)), (*arcs,))


def legal(state):
    return [action for action in range(len(SYSTEM.actions)) if SYSTEM.allows(state, action)]


def most_gold_arcs(state, gold):
    """A further wrong arc never helps, so only the other actions are tried."""
    if SYSTEM.is_final(state):
        return len(set(state.arcs) & set(gold.arcs))
    totals = []
    for action in legal(state):
        SYSTEM.apply(twin := state.fork(), action)
        if set(twin.arcs[len(state.arcs) :]) <= set(gold.arcs):
            totals.append(most_gold_arcs(twin, gold))
    return max(totals)


@settings(max_examples=150)
@given(golds(), st.lists(st.integers(0, 99), min_size=2, max_size=6))
def test_after_any_mistakes_it_builds_every_arc_within_reach_and_no_other(gold, mistakes):
    state, oracle = SYSTEM.initial_state(gold.length), SYSTEM.oracle(gold)
    for choice in mistakes:
        if not SYSTEM.is_final(state):
            SYSTEM.apply(state, legal(state)[choice % len(legal(state))])
    best, wrong = most_gold_arcs(state, gold), set(state.arcs) - set(gold.arcs)
    while not SYSTEM.is_final(state):
        SYSTEM.apply(state, first_action(oracle.right_actions(state)))
    assert set(state.arcs) - set(gold.arcs) == wrong
    assert len(state.arcs) - len(wrong) == best


def test_the_fixtures_replay(replayed, eds_fixtures):
    assert replayed(formats.read(eds_fixtures / "train.mrp"), "tagged_nodes").total.f1 == 1
