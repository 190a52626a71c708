"""Universal Conceptual Cognitive Annotation (Abend and Rappoport 2013).

Units have no labels, so there is nothing to tag. A unit has an anchor for each of its
own tokens. Implicit units are not parsed.
"""

from collections import defaultdict
from dataclasses import dataclass, replace

from mrp_parser.frameworks import units
from mrp_parser.frameworks.framework import TreeFramework
from mrp_parser.graphs.graph import REMOTE, Anchor, Edge, Graph, Node, Token
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.graphs.skeleton import Arc, Constituent, Skeleton, Span, Vertex
from mrp_parser.graphs.tokens import tokens_under, treebank_tokens


@dataclass(frozen=True)
class Ucca(TreeFramework):
    name = graph_framework = "ucca"
    nodes_are_tokens = True

    def tokenize(self, text: str) -> list[Token]:
        return treebank_tokens(text, split_hyphens=True)

    def count_edges(self, graph: Graph) -> int:
        return len(_fused(graph))

    def to_skeleton(self, sentence: Sentence) -> Skeleton:
        graph, vertices = sentence.graph, []
        for node in graph.nodes:
            tokens = (n for anchor in node.anchors for n in tokens_under(anchor, sentence.tokens))
            vertices.append(Vertex(None, tuple(Span(token, token) for token in tokens)))
        position = {node.id: index for index, node in enumerate(graph.nodes)}
        arcs = tuple(Arc(position[s], position[t], label) for s, t, label in _fused(graph))
        tops = tuple(position[top] for top in graph.tops)
        return units.hierarchy(Skeleton(len(sentence.tokens), tuple(vertices), arcs, tops))

    def to_graph(self, skeleton: Skeleton, sentence: Sentence) -> Graph:
        anchors = [Anchor(token.start, token.end) for token in sentence.tokens]
        return replace(
            self.blank(sentence),
            nodes=tuple(
                Node(index, None, tuple(anchors[token] for token in units.tokens_of(vertex)))
                for index, vertex in enumerate(skeleton.vertices)
            ),
            edges=tuple(
                Edge(parent, child, category, (REMOTE,) if units.is_remote(label) else ())
                for parent, child, label in skeleton.arcs
                for category in units.categories(label)
            ),
            tops=skeleton.tops,
        )

    def well_formed(self, skeleton: Skeleton) -> Skeleton:
        return units.hierarchy(skeleton)

    def complete(self, skeleton: Skeleton) -> Skeleton:
        """The root adopts the units that have no primary parent."""
        placed = {arc.target for arc in skeleton.arcs if not units.is_remote(arc.role)}
        orphans = sorted(set(range(len(skeleton.vertices))) - placed - set(skeleton.tops))
        adoptions = (Arc(skeleton.tops[0], unit, units.SCENE) for unit in orphans)
        return skeleton._replace(arcs=(*skeleton.arcs, *adoptions))

    def constituents(self, skeleton: Skeleton) -> list[Constituent]:
        return units.constituents(skeleton)


def _fused(graph: Graph) -> list[tuple[int, int, str]]:
    parallel: dict[tuple[int, int, bool], list[str]] = defaultdict(list)
    for edge in graph.edges:
        parallel[edge.source, edge.target, edge.is_remote] += units.categories(edge.label)
    return [(s, t, units.fuse(labels, remote)) for (s, t, remote), labels in parallel.items()]
