"""A UCCA graph as dependencies between words, by head percolation (Donatelli et al. 2019).

Each unit takes the head word of one child, on which the heads of its other children depend.
Primary edges make the basic tree, and the enhanced graph adds the remote ones. The labels of
parallel edges are joined, as in "P+A".
"""

import re
from collections import defaultdict

from mrp_parser.graphs.dependencies import ROOT, Dependency, with_dependencies
from mrp_parser.graphs.graph import Anchor, Graph, Node

# A UCCA unit takes the head of the child whose edge label comes first here.
_HEAD_ORDER = (
    *("L", "LR", "LA", "H", "P", "S", "A", "N", "C"),
    *("D", "T", "E", "R", "F", "G", "Q", "U"),
)
_TERMINAL = "Terminal"  # the relation of a unit's later words to its first
_UNATTACHED = "dep"
_WORD = re.compile(r"\S+")


def from_ucca(graph: Graph) -> Graph:
    """Raises `ValueError` unless primary edges form trees."""
    text = graph.input or ""
    word_at = {anchor: index for index, anchor in enumerate(_ucca_words(graph))}
    children: dict[bool, dict[int, dict[int, list[str]]]] = {
        remote: defaultdict(lambda: defaultdict(list)) for remote in (False, True)
    }
    for edge in graph.edges:
        children[edge.is_remote][edge.source][edge.target].append(edge.label or _UNATTACHED)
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
    return _HEAD_ORDER.index(label.upper()) if label.upper() in _HEAD_ORDER else len(_HEAD_ORDER)


def _joined(labels: list[str]) -> str:
    return "+".join(sorted(set(labels), key=lambda label: (_rank(label), label)))
