"""The MRP metric (Oepen et al. 2019): tuples shared under the best node correspondence.

"Owls hunt." has

    tops      2
    labels    (0, udef_q), (1, _owl_n_1), (2, _hunt_v_1)
    anchors   (0, Owls), (1, Owls), (2, hunt)
    edges     (0, 1, bv), (2, 1, arg1)
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

from mrp_parser.graphs.graph import Graph
from mrp_parser.scoring.correspondence import Correspondence, best_correspondence
from mrp_parser.scoring.metric import Comparison, Counts, Metric
from mrp_parser.scoring.normalization import anchorings, fold, fold_values, plain_edge
from mrp_parser.scoring.triples import Triple, shared_triples

KINDS = ("tops", "labels", "properties", "anchors", "edges", "attributes")


def triples(graph: Graph, anchoring: Mapping[int, Hashable]) -> Iterator[Triple]:
    for node in graph.nodes:
        if node.label is not None:
            yield Triple(node.id, node.id, "labels", fold(node.label))
        if node.id in anchoring:
            yield Triple(node.id, node.id, "anchors", anchoring[node.id])
        for pair in fold_values(node.properties):
            yield Triple(node.id, node.id, "properties", pair)
    for top in graph.tops:
        yield Triple(top, top, "tops", None)
    for edge in map(plain_edge, graph.edges):
        yield Triple(edge.source, edge.target, "edges", edge.label)
        for attribute in edge.attributes:
            yield Triple(edge.source, edge.target, "attributes", (edge.label, attribute))


class Matching(NamedTuple):
    """The triples of two graphs, without repeats, and how they correspond."""

    gold: list[Triple]
    system: list[Triple]
    best: Correspondence

    def comparison(self, kinds: tuple[str, ...] = KINDS) -> Comparison:
        sides = self.gold, self.system, self.best.shared
        tallies = [Counter(triple.kind for triple in side) for side in sides]
        counts = {kind: Counts(*(tally[kind] for tally in tallies)) for kind in kinds}
        return Comparison(counts, self.best.exact)


def matching(gold: Graph, system: Graph) -> Matching:
    wanted, found = (
        list(dict.fromkeys(side)) for side in map(triples, (gold, system), anchorings(gold, system))
    )
    if gold.framework == "ucca" and gold.input and system.input:
        searched = _ucca_search_triples(gold, wanted), _ucca_search_triples(system, found)
        partners, _, exact = best_correspondence(*searched, ucca=(gold, system))
        best = Correspondence(partners, shared_triples(wanted, found, partners), exact)
    else:
        best = best_correspondence(wanted, found)
    return Matching(wanted, found, best)


def _ucca_search_triples(graph: Graph, scored: list[Triple]) -> list[Triple]:
    """What mtool's search counts, though its score does not: also a shared lack of a label."""
    units = (
        Triple(node.id, node.id, "labels", node.label and fold(node.label)) for node in graph.nodes
    )
    return list(dict.fromkeys([*units, *map(without_edge_label, scored)]))


def without_edge_label(triple: Triple) -> Triple:
    """An attribute that matches whatever its edge's label; any other triple as it is."""
    if triple.kind == "attributes" and isinstance(triple.value, tuple):
        return triple._replace(value=triple.value[1])
    return triple


def _match(gold: Graph, system: Graph) -> Comparison:
    return matching(gold, system).comparison()


MRP = Metric(KINDS, _match, searches=True)
