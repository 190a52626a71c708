"""Smatch (Cai and Knight 2013), as mtool computes it, but with our search.

Its triples are the MRP metric's tuples, with two differences: a top matches only if its label
does, and an edge's attribute matches whatever the edge's label.
"""

from collections.abc import Hashable, Iterator, Mapping

from mrp_parser.graphs.graph import Graph
from mrp_parser.scoring import mrp
from mrp_parser.scoring.correspondence import best_correspondence
from mrp_parser.scoring.metric import Comparison, Metric
from mrp_parser.scoring.normalization import anchorings, fold
from mrp_parser.scoring.triples import Triple


def _triples(graph: Graph, anchoring: Mapping[int, Hashable]) -> Iterator[Triple]:
    labels = {node.id: fold(node.label or "") for node in graph.nodes}
    for triple in map(mrp.without_edge_label, mrp.triples(graph, anchoring)):
        if triple.kind == "tops":
            triple = triple._replace(value=labels[triple.source])
        yield triple._replace(value=_unquoted(triple.value))


def _unquoted(value: Hashable) -> Hashable:
    """Smatch's own reader marks a quoted string by a last `_` or `¦`, which it then ignores."""
    if isinstance(value, tuple):
        return tuple(map(_unquoted, value))
    return value.rstrip("¦").rstrip("_") if isinstance(value, str) else value


def _match(gold: Graph, system: Graph) -> Comparison:
    sides = map(_triples, (gold, system), anchorings(gold, system))
    wanted, found = (list(dict.fromkeys(side)) for side in sides)
    return mrp.Matching(wanted, found, best_correspondence(wanted, found)).comparison()


SMATCH = Metric(mrp.KINDS, _match, searches=True, layout="total")
