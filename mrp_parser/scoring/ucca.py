"""The UCCA metric (Hershcovich et al. 2019), as mtool computes it.

A unit is known by its yield: the characters below it through primary edges. "Owls hunt." has

    labeled_primary     (Owls hunt, Owls, a), (Owls hunt, hunt, p), (Owls hunt, nothing, u)
    unlabeled_primary   the same without their categories

Remote edges are counted apart, in the same two ways.

One wrong token in a unit's yield thus costs all of its edges. The UCCA literature counts only an
edge's child, and leaves out punctuation: (Owls, a), (hunt, p). That is `UCCA_CHILDREN`.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import partial

from mrp_parser.graphs.graph import Graph
from mrp_parser.scoring.metric import Comparison, Metric, compare_sets
from mrp_parser.scoring.normalization import anchorings, plain_edge

KINDS = ("labeled_primary", "labeled_remote", "unlabeled_primary", "unlabeled_remote")


def gather(graph: Graph, own: Mapping[int, int]) -> dict[int, int]:
    """For each node, the union of its bit mask and those below it through primary edges."""
    children = defaultdict(list)
    for edge in map(plain_edge, graph.edges):
        if not edge.is_remote:
            children[edge.source].append(edge.target)
    masks: dict[int, int] = {}
    # Depth first without recursion. A node comes up a second time, to hand its mask to a parent.
    todo: list[tuple[int, int | None]] = [(node.id, None) for node in reversed(graph.nodes)]
    while todo:
        node, parent = todo.pop()
        if parent is not None:
            masks[parent] |= masks[node]
        elif node not in masks:
            masks[node] = own.get(node, 0)
            for child in reversed(children[node]):
                todo += [(child, node), (child, None)]
    return masks


def _tuples(graph: Graph, anchoring: Mapping[int, int], children: bool) -> dict[str, set[Hashable]]:
    yields = gather(graph, anchoring)
    tuples: dict[str, set[Hashable]] = {kind: set() for kind in KINDS}
    for edge in map(plain_edge, graph.edges):
        layer = "remote" if edge.is_remote else "primary"
        if children and (edge.label == "u" or not yields[edge.target]):
            continue
        ends = yields[edge.target] if children else (yields[edge.source], yields[edge.target])
        tuples[f"labeled_{layer}"].add((ends, edge.label))
        tuples[f"unlabeled_{layer}"].add(ends)
    return tuples


def _match(gold: Graph, system: Graph, children: bool = False) -> Comparison:
    sides = map(partial(_tuples, children=children), (gold, system), anchorings(gold, system))
    return compare_sets(*sides)


UCCA = Metric(KINDS, _match, headline="labeled_primary", layout="nested")
UCCA_CHILDREN = replace(UCCA, match=partial(_match, children=True))
