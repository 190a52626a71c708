"""How sure a parser was of each node and edge of its graph, and whether it was right."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from math import log
from typing import NamedTuple

from mrp_parser.decoders.transition.trace import Hypothesis
from mrp_parser.frameworks.framework import Framework
from mrp_parser.graphs.graph import Edge, Graph
from mrp_parser.graphs.skeleton import Skeleton
from mrp_parser.scoring.facts import Fact, shared_facts
from mrp_parser.scoring.mrp import Matching
from mrp_parser.scoring.normalization import plain_edge

_GUESS = log(0.1)  # for an edge that no action built, but that the framework has supplied


class Certainty(NamedTuple):
    """Three log-probabilities, of ever more decisions."""

    own: float  # the actions that built it
    whole: float  # with a node's tags, or with an edge's two nodes
    nearby: float  # with every action taken while it, or one of its nodes, was s0 or b0


def certainties(
    graph: Graph,
    framework: Framework,
    hypothesis: Hypothesis,
    tagged: Skeleton,
    tags: Sequence[float],
) -> dict[str, list[Certainty]]:
    """For the "nodes" and the "edges". `tags` has a log-probability for each tagged vertex."""
    system, final = hypothesis.trace.system, hypothesis.state
    ids: dict[int | None, int] = dict(
        zip(final.vertices, framework.node_ids(final.skeleton()), strict=True)
    )
    own: dict[int, float] = defaultdict(float)
    nearby: dict[int, float] = defaultdict(float)
    arcs: dict[tuple[int, int], dict[str | None, float]] = defaultdict(dict)

    state, actions = system.initial_state(final.length), iter(hypothesis.actions)
    for count, score in hypothesis.decisions:
        met, shaped = set[int | None](), set[int | None]()
        for action in islice(actions, count):
            met.update((state.s0, state.b0))
            built, element = len(state.arcs), system.apply(state, action)
            for source, target, label in state.arcs[built:]:
                arcs[ids[source], ids[target]][label] = score
                met.update((source, target))
            if len(state.arcs) == built:
                shaped.add(element)
        for totals, elements in (own, shaped), (nearby, met | shaped):
            for node in {ids[element] for element in elements if element in ids}:
                totals[node] += score

    whole = own.copy()
    for node, score in zip(framework.node_ids(tagged), tags, strict=True):
        whole[node] += score
        nearby[node] += score

    def of_edge(edge: Edge) -> Certainty:
        # A framework may have turned the arc round, or respelt its label or attributes.
        source, target = edge.source, edge.target
        scores = arcs[source, target] or arcs[target, source]
        doubt = min(scores.values(), default=_GUESS)
        score = doubt if edge.attributes else scores.get(edge.label, doubt)
        return Certainty(
            score, score + whole[source] + whole[target], nearby[source] + nearby[target]
        )

    return {
        "nodes": [Certainty(own[node.id], whole[node.id], nearby[node.id]) for node in graph.nodes],
        "edges": list(map(of_edge, graph.edges)),
    }


def verdicts(graph: Graph, matching: Matching) -> dict[str, list[bool]]:
    """Which nodes and edges of `graph` are right, by its MRP matching with the gold graph.

    A right node has a partner with its label, anchors and properties.
    """
    wanted, found, best = matching
    shared = set(shared_facts(found, wanted, {ours: its for its, ours in best.partners.items()}))
    paired = {node for fact in shared for node in fact[:2]}
    own_kinds = ("labels", "anchors", "properties")
    wrong = {fact.source for fact in found if fact.kind in own_kinds and fact not in shared}

    def is_right(edge: Edge) -> bool:
        return Fact(edge.source, edge.target, "edges", edge.label) in shared

    return {
        "nodes": [node.id in paired and node.id not in wrong for node in graph.nodes],
        "edges": [is_right(plain_edge(edge)) for edge in graph.edges],
    }
