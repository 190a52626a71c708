"""How a `Graph` holds Universal Dependencies: a basic tree, and an enhanced graph beside it.

Nodes are the words and empty nodes, in order, labelled with their forms. Plain edges and
the tops make up the basic tree, and enhanced edges have an attribute. A relation to the
root is no edge, so its label is a property of the node.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from mrp_parser.graphs.graph import Edge, Graph, Node

TAGS = ("lemma", "upos", "xpos", "feats")  # properties
EMPTY = ("empty", True)  # the property of an empty node
ROOT, ENHANCED_ROOT = "root", "enhanced_root"  # properties; the first is left out if it is "root"
ENHANCED = ("enhanced", True)  # the attribute


class Dependency(NamedTuple):
    head: int | None  # None for the root
    dependent: int
    label: str | None


def words(graph: Graph) -> list[Node]:
    return [node for node in graph.nodes if EMPTY not in node.properties]


def basic(graph: Graph) -> list[Dependency]:
    labels = {node.id: dict(node.properties).get(ROOT, ROOT) for node in graph.nodes}
    return [
        *(Dependency(None, top, str(labels[top])) for top in graph.tops),
        *(Dependency(*edge[:3]) for edge in graph.edges if ENHANCED not in edge.attributes),
    ]


def enhanced(graph: Graph) -> list[Dependency]:
    return [
        *(
            Dependency(None, node.id, str(label))
            for node in graph.nodes
            for name, label in node.properties
            if name == ENHANCED_ROOT
        ),
        *(Dependency(*edge[:3]) for edge in graph.edges if ENHANCED in edge.attributes),
    ]


def with_dependencies(
    graph: Graph, basic: Iterable[Dependency], enhanced: Iterable[Dependency] = ()
) -> Graph:
    """`graph`, which has only its nodes so far, with their relations."""
    nodes, edges, tops = {node.id: node for node in graph.nodes}, [], []
    for name, attributes, relations in (ROOT, (), basic), (ENHANCED_ROOT, (ENHANCED,), enhanced):
        for head, word, label in relations:
            if head is not None:
                edges.append(Edge(head, word, label, attributes))
                continue
            if name == ROOT:
                tops.append(word)
            if name != ROOT or label != ROOT:
                properties = *nodes[word].properties, (name, label or "_")
                nodes[word] = nodes[word]._replace(properties=properties)
    return replace(graph, nodes=tuple(nodes.values()), edges=tuple(edges), tops=tuple(tops))
