"""A UCCA graph as dependencies between words, by head percolation (Donatelli et al. 2019).

Each unit takes the head word of one child, on which the heads of its other children depend.
Primary edges make the basic tree, and the enhanced graph adds the remote ones. The labels of
parallel edges are joined, as in "P+A".
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from mrp_parser.graphs.dependencies import ROOT, Dependency, with_dependencies
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node

# A UCCA unit takes the head of the child whose edge label comes first here.
_HEAD_ORDER = (
    *("L", "LR", "LA", "H", "P", "S", "A", "N", "C"),
    *("D", "T", "E", "R", "F", "G", "Q", "U"),
)
_TERMINAL = "Terminal"  # the relation of a unit's later words to its first
_UNATTACHED = "dep"
_WORD = re.compile(r"\S+")

_Children = dict[int, dict[int, list[str]]]  # for each unit, its children and their edges' labels


def from_ucca(graph: Graph) -> Graph:
    """Raises `ValueError` unless primary edges form trees."""
    text = graph.input or ""
    word_at = {anchor: index for index, anchor in enumerate(_ucca_words(graph))}
    primary = _children(edge for edge in graph.edges if not edge.is_remote)
    remote = _children(edge for edge in graph.edges if edge.is_remote)
    own = {node.id: sorted({word_at[anchor] for anchor in node.anchors}) for node in graph.nodes}
    units = _top_down(graph, primary)
    heads, tree = _percolate(reversed(units), primary, own)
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


def _children(edges: Iterable[Edge]) -> _Children:
    children: _Children = defaultdict(lambda: defaultdict(list))
    for edge in edges:
        children[edge.source][edge.target].append(edge.label or _UNATTACHED)
    return children


def _percolate(
    bottom_up: Iterable[int], children: _Children, own_words: dict[int, list[int]]
) -> tuple[dict[int, int], dict[int, Dependency]]:
    """The head word of each unit, and the dependency of each word that some unit passes over."""
    heads: dict[int, int] = {}
    tree: dict[int, Dependency] = {}
    for unit in bottom_up:
        # Each has a rank, a word and a relation. The unit's own words outrank any child's head.
        candidates = [(-1, word, _TERMINAL) for word in own_words[unit]]
        candidates += [
            (min(map(head_rank, labels)), heads[child], _joined(labels))
            for child, labels in children[unit].items()
            if child in heads  # an implicit unit has no word
        ]
        if candidates:
            (_, head, _), *others = sorted(candidates)
            heads[unit] = head
            tree |= {word: Dependency(head, word, label) for _, word, label in others}
    return heads, tree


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


def _top_down(graph: Graph, children: _Children) -> list[int]:
    below = [child for unit in children.values() for child in unit]
    units = sorted({node.id for node in graph.nodes}.difference(below))
    if len(below) == len(set(below)):
        for unit in units:
            units += children[unit]
    if len(units) != len(graph.nodes) or not set(below) <= set(units):
        raise ValueError("its primary edges do not form a tree")
    return units


def head_rank(label: str) -> int:
    """Of a unit's children, the one whose label has the lowest rank is its head."""
    return _HEAD_ORDER.index(label.upper()) if label.upper() in _HEAD_ORDER else len(_HEAD_ORDER)


def _joined(labels: list[str]) -> str:
    return "+".join(sorted(set(labels), key=lambda label: (head_rank(label), label)))
