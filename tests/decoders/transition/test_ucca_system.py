import random

from hypothesis import given
from hypothesis import strategies as st

from mrp_parser.decoders.transition.systems import ucca
from mrp_parser.decoders.transition.systems.ucca import UccaSystem
from mrp_parser.frameworks import Ucca, units
from mrp_parser.graphs.graph import Graph
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex
from mrp_parser.graphs.validation import problems

ROLES = ["H", "A", "P", "F", "A+S", "A*", "P*"]
SYSTEM = UccaSystem([], ROLES)


class FrugalSystem(UccaSystem):
    ALLOWANCE, RESERVE = 1, 1


@st.composite
def skeletons(draw):
    """Any arcs over any tokens: with cycles, several parents, and shared or missing tokens."""
    length = draw(st.integers(1, 8))
    tokens = st.lists(st.integers(0, length - 1).map(lambda n: Span(n, n)), max_size=2)
    vertices = draw(st.lists(tokens.map(lambda s: Vertex(None, tuple(s))), min_size=1, max_size=9))
    unit = st.integers(0, len(vertices) - 1)
    arcs = draw(st.lists(st.builds(Arc, unit, unit, st.sampled_from(ROLES)), max_size=14))
    return Skeleton(length, tuple(vertices), tuple(arcs), tuple(draw(st.lists(unit, max_size=2))))


def shape(skeleton):
    """The same for skeletons that differ only in their numbering."""

    def tree(unit, remote):
        children = [
            (label, tree(child, False) if units.is_remote(label) else tree(child, remote))
            for parent, child, label in skeleton.arcs
            if parent == unit and (remote or not units.is_remote(label))
        ]
        return sorted(units.tokens_of(skeleton.vertices[unit])), sorted(children)

    return tree(skeleton.tops[0], True), len(skeleton.vertices)


def assert_valid(skeleton):
    sentence = Ucca().sentence(Graph("1", " ".join("w" * skeleton.length)))
    graph = Ucca().to_graph(Ucca().complete(skeleton), sentence)
    assert problems(graph) == []
    anchors = sorted(anchor for node in graph.nodes for anchor in node.anchors)
    assert anchors == [token[1:3] for token in sentence.tokens]


def test_the_derivation_in_the_module_docstring():
    vertices = Vertex(None), Vertex(None), *(Vertex(None, (Span(n, n),)) for n in (0, 1))
    gold = Skeleton(2, vertices, (Arc(0, 1, "H"), Arc(1, 2, "A"), Arc(1, 3, "P")), (0,))
    derivation = " ".join(str(SYSTEM.actions[action]) for action in SYSTEM.derive(gold)[0])
    assert derivation in " ".join(ucca.__doc__.split())


@given(skeletons())
def test_the_oracle_builds_the_nearest_hierarchy(gold):
    buildable = SYSTEM.buildable(gold)
    assert shape(SYSTEM.derive(gold)[1]) == shape(buildable) == shape(SYSTEM.buildable(buildable))
    assert_valid(buildable)


@given(skeletons())
def test_the_oracle_ends_without_budget_and_without_the_gold_labels(gold):
    assert_valid(FrugalSystem([], ["C"]).derive(gold)[1])


@given(st.integers(1, 6), st.integers(0, 1 << 32), st.sampled_from([UccaSystem, FrugalSystem]))
def test_any_legal_actions_end_in_a_valid_graph(length, seed, system_class):
    system, rng = system_class([], ROLES), random.Random(seed)
    state = system.initial_state(length)
    while not system.is_final(state):
        legal = [a for a in range(len(system.actions)) if system.allows(state, a)]
        assert system.legal(state) == sum(1 << action for action in legal)
        system.apply(state, rng.choice(legal))
    built = state.skeleton()
    assert_valid(built)
    children = [arc.target for arc in built.arcs if not units.is_remote(arc.role)]
    assert len(children) == len(set(children))


@given(skeletons())
def test_a_constituent_reaches_over_the_tokens_below_it(skeleton):
    tree = units.hierarchy(skeleton)
    primary = [arc for arc in tree.arcs if not units.is_remote(arc.role)]

    def below(unit):
        children = (arc.target for arc in primary if arc.source == unit)
        return set(units.tokens_of(tree.vertices[unit])).union(*map(below, children))

    def span(unit):
        return min(below(unit)), max(below(unit))

    expected = [(span(child), role, span(unit)) for unit, child, role in primary if below(child)]
    assert units.constituents(tree) == expected
