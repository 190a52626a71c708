"""How a `Graph` holds Universal Dependencies: a basic tree, and an enhanced graph beside it.

Nodes are the words and empty nodes, in order, labelled with their forms. Plain edges and
the tops make up the basic tree, and enhanced edges have an attribute. A relation to the
root is no edge, so its label is a property of the node.

`from_ucca` turns a UCCA graph into such dependencies.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from mrp_parser.graph import Anchor, Edge, Graph, Node

TAGS = ("lemma", "upos", "xpos", "feats")  # properties
EMPTY = ("empty", True)  # the property of an empty node
ROOT, ENHANCED_ROOT = "root", "enhanced_root"  # properties; the first is left out if it is "root"
ENHANCED = ("enhanced", True)  # the attribute

# A UCCA unit takes the head of the child whose edge label comes first here.
UCCA_HEAD_ORDER = (
    *("L", "LR", "LA", "H", "P", "S", "A", "N", "C"),
    *("D", "T", "E", "R", "F", "G", "Q", "U"),
)
_TERMINAL = "Terminal"  # the relation of a unit's later words to its first
_UNATTACHED = "dep"
_WORD = re.compile(r"\S+")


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


def from_ucca(graph: Graph) -> Graph:
    """Dependencies between words, by head percolation (Donatelli et al. 2019).

    Each unit takes the head word of one child, on which the heads of its other children depend.
    Primary edges make the basic tree, and the enhanced graph adds the remote ones. The labels of
    parallel edges are joined, as in "P+A". Raises `ValueError` unless primary edges form trees.
    """
    text = graph.input or ""
    word_at = {anchor: index for index, anchor in enumerate(_ucca_words(graph))}
    children: dict[bool, dict[int, dict[int, list[str]]]] = {
        remote: defaultdict(lambda: defaultdict(list)) for remote in (False, True)
    }
    for edge in graph.edges:
        is_remote = str(dict(edge.attributes).get("remote")).lower() == "true"
        children[is_remote][edge.source][edge.target].append(edge.label or _UNATTACHED)
    primary, remote = children[False], children[True]
    own = {node.id: sorted({word_at[anchor] for anchor in node.anchors}) for node in graph.nodes}

    heads, tree = dict[int, int](), dict[int, Dependency]()
    units = _top_down(graph, primary)
    for unit in reversed(units):
        parts = [(-1, word, _TERMINAL) for word in own[unit]]
        parts += [
            (min(map(_rank, labels)), heads[child], _joined(labels))
            for child, labels in primary[unit].items()
            if child in heads  # an implicit unit has no word
        ]
        if parts:
            (_, heads[unit], _), *others = sorted(parts)
            tree |= {word: Dependency(heads[unit], word, label) for _, word, label in others}
    root = next((heads[unit] for unit in (*graph.tops, *units) if unit in heads), 0)
    tree[root] = Dependency(None, root, ROOT)
    basic = [tree.get(word) or Dependency(root, word, _UNATTACHED) for word in word_at.values()]
    remotes = [
        Dependency(heads[unit], heads[child], _joined(labels))
        for unit in heads
        for child, labels in remote[unit].items()
        if heads.get(child, heads[unit]) != heads[unit]
    ]
    nodes = (Node(index, text[slice(*anchor)], (anchor,)) for anchor, index in word_at.items())
    words = Graph(graph.id, graph.input, "ud", tuple(nodes))
    return with_dependencies(words, basic, dict.fromkeys([*basic, *remotes]))


def _ucca_words(graph: Graph) -> list[Anchor]:
    """The anchors, and any words between them that no unit covers."""
    text, words, done = graph.input or "", [], 0
    anchors = sorted(anchor for node in graph.nodes for anchor in node.anchors)
    for anchor in anchors:
        if anchor.start < done or not text[slice(*anchor)].strip():
            raise ValueError(f"the anchor {anchor.start}:{anchor.end} is not a word of its own")
        words += [
            *(Anchor(*word.span()) for word in _WORD.finditer(text, done, anchor.start)),
            anchor,
        ]
        done = anchor.end
    return words + [Anchor(*word.span()) for word in _WORD.finditer(text, done)]


def _top_down(graph: Graph, children: dict[int, dict[int, list[str]]]) -> list[int]:
    below = [child for unit in children.values() for child in unit]
    units = sorted({node.id for node in graph.nodes}.difference(below))
    if len(below) == len(set(below)):
        for unit in units:
            units += children[unit]
    if len(units) != len(graph.nodes) or not set(below) <= set(units):
        raise ValueError("its primary edges do not form a tree")
    return units


def _rank(label: str) -> int:
    order = UCCA_HEAD_ORDER
    return order.index(label.upper()) if label.upper() in order else len(order)


def _joined(labels: list[str]) -> str:
    return "+".join(sorted(set(labels), key=lambda label: (_rank(label), label)))
