"""Semantic dependencies: DM and PSD (Oepen et al. 2014), which differ only in their labels.

Nodes are tokens. A node's label is its lemma, and its properties are `pos` and `frame`; all
are tags. A token that touches no edge and is no top has no node.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mrp_parser.frameworks.framework import LABEL, Framework, properties_in, tags_of
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node, Token
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex
from mrp_parser.graphs.tokens import tokens_under, treebank_tokens


@dataclass(frozen=True)
class Sdp(Framework):
    name = graph_framework = "sdp"
    nodes_are_tokens = True
    has_spacing = False  # a model trained on an SDP file has only seen tokens with spaces

    def tokenize(self, text: str) -> list[Token]:
        return treebank_tokens(text)

    def to_skeleton(self, sentence: Sentence) -> Skeleton:
        return over_tokens(sentence.graph, sentence.tokens)

    def to_graph(self, skeleton: Skeleton, sentence: Sentence) -> Graph:
        used, nodes = _in_use(skeleton), []
        words = self.node_ids(skeleton)
        for index, (word, vertex) in enumerate(zip(words, skeleton.vertices, strict=True)):
            if index in used or vertex.tags:
                form, start, end, _ = sentence.tokens[word]
                label = vertex.tags.get(LABEL) or form
                nodes.append(Node(word, label, (Anchor(start, end),), properties_in(vertex.tags)))
        graph = self.blank(sentence)
        return replace(
            graph,
            # Lemma and POS are input to the task. A frame is part of the answer.
            tokens=tuple(
                token._replace(tags=tuple(tag for tag in token.tags if tag[0] != "frame"))
                for token in graph.tokens
            ),
            nodes=tuple(nodes),
            edges=tuple(Edge(words[s], words[t], label) for s, t, label in skeleton.arcs),
            tops=tuple(sorted(words[top] for top in skeleton.tops)),
        )

    def node_ids(self, skeleton: Skeleton) -> Sequence[int]:
        return [vertex.spans[0].first for vertex in skeleton.vertices]

    def complete(self, skeleton: Skeleton) -> Skeleton:
        """Leave out the tokens outside the graph, and a second label for the same edge."""
        kept = {word: index for index, word in enumerate(sorted(_in_use(skeleton)))}
        labels: dict[tuple[int, int], str | None] = {}
        for source, target, label in skeleton.arcs:
            labels.setdefault((kept[source], kept[target]), label)
        return Skeleton(
            skeleton.length,
            tuple(skeleton.vertices[word] for word in kept),
            tuple(Arc(*ends, label) for ends, label in labels.items()),
            tuple(kept[top] for top in skeleton.tops),
        )


class Dm(Sdp):
    name = graph_framework = "dm"


class Psd(Sdp):
    name = graph_framework = "psd"


def over_tokens(graph: Graph, tokens: Sequence[Token]) -> Skeleton:
    """A vertex for each token, tagged by the first node that lies on it."""
    word_of: dict[int, int] = {}
    tags: dict[int, dict[str, str]] = {}
    for node in graph.nodes:
        if node.anchors and (under := tokens_under(node.anchors[0], tokens)):
            # Several tokens can have one anchor, and a node can be wider than a token.
            word = word_of[node.id] = next((word for word in under if word not in tags), under[0])
            tags.setdefault(word, tags_of(node))
    return Skeleton(
        len(tokens),
        tuple(Vertex(None, (Span(n, n),), tags.get(n, {})) for n in range(len(tokens))),
        tuple(
            Arc(word_of[source], word_of[target], label)
            for source, target, label, *_ in graph.edges
            if source in word_of and target in word_of
        ),
        tuple(dict.fromkeys(word_of[top] for top in graph.tops if top in word_of)),
    )


def _in_use(skeleton: Skeleton) -> set[int]:
    return {*skeleton.tops, *(end for arc in skeleton.arcs for end in arc[:2])}
