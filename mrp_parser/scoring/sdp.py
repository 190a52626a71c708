"""The metric of semantic dependency parsing (Oepen et al. 2014), as mtool computes it.

A node is known by its anchors, and a top counts as an edge from a root. "Owls hunt." has

    labeled     (hunt, Owls, arg1), (root, hunt)
    unlabeled   (hunt, Owls), (root, hunt)
"""

from collections.abc import Hashable

from mrp_parser.graphs.graph import Graph
from mrp_parser.scoring.metric import Comparison, Metric, compare_sets
from mrp_parser.scoring.normalization import plain_edge, word_places


def _tuples(graph: Graph, trim: bool) -> dict[str, set[Hashable]]:
    place = word_places(graph, trim)
    edges = [(place[e.source], place[e.target], e.label) for e in map(plain_edge, graph.edges)]
    tops = [(None, place[top]) for top in graph.tops]
    return {"labeled": {*edges, *tops}, "unlabeled": {*(edge[:2] for edge in edges), *tops}}


def _match(gold: Graph, system: Graph) -> Comparison:
    trim = bool(gold.input and system.input)
    return compare_sets(_tuples(gold, trim), _tuples(system, trim))


SDP = Metric(("labeled", "unlabeled"), _match, headline="labeled")
