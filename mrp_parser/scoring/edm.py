"""Elementary Dependency Match (Dridan and Oepen 2011), in the MRP shared tasks' variant.

A node is known by the characters it covers, so there is no search. "Owls hunt." has

    names       (Owls, udef_q), (Owls, _owl_n_1), (hunt, _hunt_v_1)
    arguments   (Owls, Owls, bv), (hunt, Owls, arg1)
    tops        hunt
"""

from collections.abc import Hashable, Mapping

from mrp_parser.graphs.graph import Graph
from mrp_parser.scoring.metric import Comparison, Metric, compare_sets
from mrp_parser.scoring.normalization import anchorings, fold, fold_values, plain_edge

KINDS = ("names", "arguments", "tops", "properties")


def _tuples(graph: Graph, anchoring: Mapping[int, Hashable]) -> dict[str, set[Hashable]]:
    def span(node_id: int) -> Hashable:
        # A node without an anchor and one on bare punctuation both cover nothing.
        return anchoring.get(node_id) or None

    return {
        "names": {
            (span(node.id), fold(node.label)) for node in graph.nodes if node.label is not None
        },
        "arguments": {
            (span(edge.source), span(edge.target), edge.label)
            for edge in map(plain_edge, graph.edges)
        },
        "tops": {span(top) for top in graph.tops},
        "properties": {
            (span(node.id), pair) for node in graph.nodes for pair in fold_values(node.properties)
        },
    }


def _match(gold: Graph, system: Graph) -> Comparison:
    return compare_sets(*map(_tuples, (gold, system), anchorings(gold, system)))


EDM = Metric(KINDS, _match)
