"""The MRP metric (Oepen et al. 2019): tuples shared under the best node correspondence.

"Owls hunt." has

    tops      2
    labels    (0, udef_q), (1, _owl_n_1), (2, _hunt_v_1)
    anchors   (0, Owls), (1, Owls), (2, hunt)
    edges     (0, 1, bv), (2, 1, arg1)
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping

from mrp_parser.graph import Graph
from mrp_parser.scoring.correspondence import best_correspondence
from mrp_parser.scoring.facts import Fact
from mrp_parser.scoring.metric import Comparison, Counts, Metric
from mrp_parser.scoring.normalization import anchorings, fold, fold_values, plain_edge

KINDS = ("tops", "labels", "properties", "anchors", "edges", "attributes")


def facts(graph: Graph, anchoring: Mapping[int, Hashable]) -> Iterator[Fact]:
    for node in graph.nodes:
        if node.label is not None:
            yield Fact(node.id, node.id, "labels", fold(node.label))
        if node.id in anchoring:
            yield Fact(node.id, node.id, "anchors", anchoring[node.id])
        for pair in fold_values(node.properties):
            yield Fact(node.id, node.id, "properties", pair)
    for top in graph.tops:
        yield Fact(top, top, "tops", None)
    for edge in map(plain_edge, graph.edges):
        yield Fact(edge.source, edge.target, "edges", edge.label)
        for attribute in edge.attributes:
            yield Fact(edge.source, edge.target, "attributes", (edge.label, attribute))


def compare_facts(gold: Iterable[Fact], system: Iterable[Fact]) -> Comparison:
    wanted, found = list(dict.fromkeys(gold)), list(dict.fromkeys(system))
    best = best_correspondence(wanted, found)
    tallies = [Counter(fact.kind for fact in side) for side in (wanted, found, best.shared)]
    counts = {kind: Counts(*(tally[kind] for tally in tallies)) for kind in KINDS}
    return Comparison(counts, best.exact)


def _match(gold: Graph, system: Graph) -> Comparison:
    return compare_facts(*map(facts, (gold, system), anchorings(gold, system)))


MRP = Metric(KINDS, _match, searches=True)
