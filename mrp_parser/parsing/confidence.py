"""How sure a parser was of each node and edge of its graph, and whether it was right."""

from collections import defaultdict
from typing import NamedTuple

from mrp_parser.decoders.decoder import GUESS, Candidate
from mrp_parser.frameworks.framework import Framework
from mrp_parser.graphs.graph import Edge, Graph
from mrp_parser.graphs.skeleton import Role
from mrp_parser.labels.tagging import Tagged
from mrp_parser.scoring.mrp import Matching
from mrp_parser.scoring.normalization import plain_edge
from mrp_parser.scoring.triples import Triple, shared_triples

PARTS = "nodes", "edges"


class Certainty(NamedTuple):
    """Three log-probabilities, of ever more decisions."""

    own: float  # those that built it
    joint: float  # with a node's tags, or with an edge's two nodes
    nearby: float  # with every decision made at it, or at one of its nodes


def certainties(
    graph: Graph, framework: Framework, candidate: Candidate, tagged: Tagged
) -> dict[str, list[Certainty]]:
    """For the `PARTS` of `graph`, which was made of `candidate` by way of `tagged`."""
    skeleton, _, parts = candidate
    assert parts is not None
    node_ids = framework.node_ids(skeleton)

    # Several vertices can become one node, and a framework can leave some out before tagging.
    own, nearby, tags = (defaultdict[int, float](float) for _ in range(3))
    for totals, ids, scores in (
        (own, node_ids, parts.vertices),
        (nearby, node_ids, parts.nearby),
        (tags, framework.node_ids(tagged.skeleton), tagged.log_probabilities),
    ):
        for node, score in zip(ids, scores, strict=True):
            totals[node] += score
    nodes = {
        node: Certainty(own[node], own[node] + tags[node], nearby[node] + tags[node])
        for node, *_ in graph.nodes
    }

    arcs: dict[tuple[int, int], dict[Role, float]] = defaultdict(dict)
    for (source, target, role), score in zip(skeleton.arcs, parts.arcs, strict=True):
        arcs[node_ids[source], node_ids[target]][role] = score
    edges = [
        _with_ends(_edge_score(edge, arcs), nodes[edge.source], nodes[edge.target])
        for edge in graph.edges
    ]
    return {"nodes": list(nodes.values()), "edges": edges}


def _edge_score(edge: Edge, arcs: dict[tuple[int, int], dict[Role, float]]) -> float:
    """A framework may have turned the arc round, or respelt its role or attributes."""
    scores = arcs[edge.source, edge.target] or arcs[edge.target, edge.source]
    lowest = min(scores.values(), default=GUESS)
    return lowest if edge.attributes else scores.get(edge.label, lowest)


def _with_ends(own: float, source: Certainty, target: Certainty) -> Certainty:
    return Certainty(own, own + source.joint + target.joint, source.nearby + target.nearby)


def verdicts(graph: Graph, matching: Matching) -> dict[str, list[bool]]:
    """Which nodes and edges of `graph` are right, by its MRP matching with the gold graph.

    A right node has a partner with its label, anchors and properties.
    """
    wanted, found, best = matching
    shared = set(shared_triples(found, wanted, {ours: its for its, ours in best.partners.items()}))
    paired = {node for triple in shared for node in triple[:2]}
    own_kinds = ("labels", "anchors", "properties")
    wrong = {triple.source for triple in found if triple.kind in own_kinds and triple not in shared}

    def is_right(edge: Edge) -> bool:
        return Triple(edge.source, edge.target, "edges", edge.label) in shared

    return {
        "nodes": [node.id in paired and node.id not in wrong for node in graph.nodes],
        "edges": [is_right(plain_edge(edge)) for edge in graph.edges],
    }
