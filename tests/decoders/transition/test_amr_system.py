import random

from hypothesis import given
from hypothesis import strategies as st

from mrp_parser.decoders.transition.systems import amr
from mrp_parser.decoders.transition.systems.amr import AmrSystem
from mrp_parser.formats import penman
from mrp_parser.frameworks import Amr
from mrp_parser.graphs.graph import Graph
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex
from mrp_parser.graphs.validation import problems

KINDS, ROLES = [None, ":frame", "-", "i"], ["ARG0", "polarity", "mod", "domain", "consist-of"]
SYSTEM = AmrSystem(KINDS, ROLES)


@st.composite
def skeletons(draw):
    """With merged tokens, dropped ones, several concepts on a span, cycles and parallel arcs."""
    cuts = sorted(draw(st.sets(st.integers(1, 7), min_size=1)))
    spans = [Span(start, end - 1) for start, end in zip([0, *cuts], cuts, strict=False)]
    parts = draw(st.lists(st.tuples(*map(st.sampled_from, (KINDS, spans))), min_size=1, max_size=8))
    vertices = [Vertex(kind, (span,), {"n": str(n)}) for n, (kind, span) in enumerate(parts)]
    vertex = st.integers(0, len(vertices) - 1)
    arcs = draw(st.lists(st.builds(Arc, vertex, vertex, st.sampled_from(ROLES)), max_size=12))
    return Skeleton(cuts[-1], tuple(vertices), tuple(arcs), (draw(vertex),))


def facts(skeleton):
    names = [vertex.tags["n"] for vertex in skeleton.vertices]
    arcs = {(names[source], names[target], label) for source, target, label in skeleton.arcs}
    return dict(zip(names, skeleton.vertices, strict=True)), arcs, names[skeleton.tops[0]]


def test_the_derivation_in_the_module_docstring():
    vertices = (Vertex(kind, (Span(n, n),)) for kind, n in [(None, 0), ("-", 2), (":frame", 3)])
    gold = Skeleton(4, tuple(vertices), (Arc(2, 0, "ARG0"), Arc(2, 1, "polarity")), (2,))
    derivation = " ".join(str(SYSTEM.actions[action]) for action in SYSTEM.derive(gold)[0])
    assert derivation in " ".join(amr.__doc__.split())


@given(skeletons())
def test_the_oracle_builds_every_graph_but_for_its_loops(gold):
    assert facts(SYSTEM.derive(gold)[1]) == facts(SYSTEM.buildable(gold))


@given(st.text('ai5-"(/:~ ', min_size=1, max_size=9).filter(str.strip), st.integers(0, 1 << 32))
def test_any_legal_actions_end_in_a_graph_that_penman_holds(text, seed):
    framework, rng = Amr(pronouns={"me": "i"}), random.Random(seed)
    sentence = framework.sentence(Graph("1", text))
    state = SYSTEM.initial_state(len(sentence.tokens))
    while not SYSTEM.is_final(state):
        legal = [a for a in range(len(SYSTEM.actions)) if SYSTEM.allows(state, a)]
        moves = list(dict.fromkeys(SYSTEM.actions[action].move for action in legal))
        move = rng.choice(moves)
        SYSTEM.apply(state, rng.choice([a for a in legal if SYSTEM.actions[a].move is move]))
    graph = framework.to_graph(state.skeleton(), sentence)
    assert graph.nodes and problems(graph) == []
    assert len(graph.to_penman().instances()) == len(graph.nodes)
    assert penman.encode(graph)
    reached = set(graph.tops)
    for _ in graph.nodes:
        reached |= {edge.target for edge in graph.edges if edge.source in reached}
    assert reached == {node.id for node in graph.nodes}
