"""Smatch (Cai and Knight 2013), as mtool computes it, but with our search.

Its triples are the MRP metric's tuples, with three differences: a top matches only if its label
does, an edge's attribute matches whatever the edge's label, and a repeated triple counts each time.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping

from mrp_parser.graph import Graph
from mrp_parser.scoring import mrp
from mrp_parser.scoring.facts import Fact
from mrp_parser.scoring.metric import Comparison, Metric
from mrp_parser.scoring.normalization import anchorings, fold


def _triples(graph: Graph, anchoring: Mapping[int, Hashable]) -> Iterator[Fact]:
    labels = {node.id: fold(node.label or "") for node in graph.nodes}
    seen = Counter[Fact]()
    for fact in mrp.facts(graph, anchoring):
        if fact.kind == "tops":
            fact = fact._replace(value=labels[fact.source])
        elif fact.kind == "attributes" and isinstance(fact.value, tuple):
            fact = fact._replace(value=fact.value[1])
        fact = fact._replace(value=_unquoted(fact.value))
        seen[fact] += 1
        yield fact._replace(value=(fact.value, seen[fact]))


def _unquoted(value: Hashable) -> Hashable:
    """Smatch's own reader marks a quoted string by a last `_` or `¦`, which it then ignores."""
    if isinstance(value, tuple):
        return tuple(map(_unquoted, value))
    return value.rstrip("¦").rstrip("_") if isinstance(value, str) else value


def _match(gold: Graph, system: Graph) -> Comparison:
    return mrp.compare_facts(*map(_triples, (gold, system), anchorings(gold, system)))


SMATCH = Metric(mrp.KINDS, _match, searches=True, layout="total")
