"""Elementary Dependency Structures (Oepen and Lønning 2006).

Every node has a predicate and one anchor. A node's *kind*, which the decoder
decides, is the part of speech of a surface predicate (`_n` for `_owl_n_1`) or an
abstract predicate itself (`udef_q`). The predicate and each property are tags.

Anchors include adjacent punctuation ("Vinken,"). Spans do not, so that a node ends at
its word whatever follows; decoding puts the punctuation back.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from more_itertools import unique_everseen

from mrp_parser.frameworks.framework import LABEL, Framework, properties_in, tags_of
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node, Token
from mrp_parser.graphs.meaning import BV, CARG, MARKED
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex
from mrp_parser.graphs.tokens import tokenize, tokens_under

# Each kind has its own scores, so their number is bounded. Rarer ones share the kind None.
MAX_KINDS = 64

_UNKNOWN_PREDICATE = "unknown"
# The treebanks have hardly any curly quotes, so the parser sees straight ones in their place.
_STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")
_OPENING = frozenset("([{\"'")
_CLOSING = frozenset(")]}\"'.?!;,:")
_PUNCTUATION = _OPENING | _CLOSING


@dataclass(frozen=True)
class Eds(Framework):
    name = graph_framework = "eds"

    kinds: Sequence[str] | None = None  # before fitting, any kind
    # If so, tense and the like are learned from those, and are no tags in any other graph.
    knows_full_graphs: bool = False

    @classmethod
    def fit(cls, sentences: Iterable[Sentence]) -> Self:
        sentences = list(sentences)
        kinds = Counter(_kind(node) for sentence in sentences for node in sentence.graph.nodes)
        has_full = any(sentence.graph.additions for sentence in sentences)
        return cls([kind for kind, _ in kinds.most_common(MAX_KINDS)], has_full)

    def extended(self, sentences: Sequence[Sentence]) -> Self:
        further = self.fit(sentences)
        kinds = list(dict.fromkeys([*(self.kinds or ()), *(further.kinds or ())]))
        return type(self)(kinds[:MAX_KINDS], self.knows_full_graphs or further.knows_full_graphs)

    def tokenize(self, text: str) -> list[Token]:
        return tokenize(text.translate(_STRAIGHT_QUOTES))

    def to_skeleton(self, sentence: Sentence) -> Skeleton:
        graph, tokens = sentence.graph, sentence.tokens
        position = {node.id: index for index, node in enumerate(graph.nodes)}
        return Skeleton(
            len(tokens),
            tuple(self._vertex(node, tokens) for node in graph.nodes),
            tuple(Arc(position[e.source], position[e.target], e.label) for e in graph.edges),
            tuple(position[top] for top in graph.tops),
        )

    def to_graph(self, skeleton: Skeleton, sentence: Sentence) -> Graph:
        return replace(
            self.blank(sentence),
            nodes=tuple(_node(i, v, sentence.tokens) for i, v in enumerate(skeleton.vertices)),
            edges=tuple(Edge(*arc) for arc in skeleton.arcs),
            tops=skeleton.tops,
        )

    def well_formed(self, skeleton: Skeleton) -> Skeleton:
        """A vertex has each role once, and is bound once."""
        arcs = unique_everseen(skeleton.arcs, lambda arc: (arc.source, arc.role))
        arcs = unique_everseen(arcs, lambda arc: arc.target if arc.role == BV else arc)
        return skeleton._replace(arcs=tuple(arcs))

    def complete(self, skeleton: Skeleton) -> Skeleton:
        """Without a top, take the node that is most like a main verb."""
        if skeleton.tops or not skeleton.vertices:
            return skeleton
        arguments = {arc.target for arc in skeleton.arcs}
        valency = Counter(arc.source for arc in skeleton.arcs)

        def rank(vertex: int) -> tuple[bool, bool, int]:
            return skeleton.vertices[vertex].kind == "_v", vertex not in arguments, valency[vertex]

        return skeleton._replace(tops=(max(range(len(skeleton.vertices)), key=rank),))

    def _vertex(self, node: Node, tokens: Sequence[Token]) -> Vertex:
        tags = {LABEL: _UNKNOWN_PREDICATE} | tags_of(
            _plain(node) if self.knows_full_graphs else node
        )
        kind = _kind(node)
        known = self.kinds is None or kind in self.kinds
        return Vertex(kind if known else None, (_span(node.anchors, tokens),), tags)


def _plain(node: Node) -> Node:
    """Without what MRP 2020 adds, and with `carg` in its usual spelling."""
    kept = ((name, value) for name, value in node.properties if name not in MARKED)
    return node._replace(properties=tuple((CARG if k.lower() == CARG else k, v) for k, v in kept))


def _kind(node: Node) -> str:
    label = node.label or _UNKNOWN_PREDICATE
    parts = label.split("_")  # _lemma_pos or _lemma_pos_sense
    return "_" + parts[2] if len(parts) > 2 and not parts[0] else label


def _span(anchors: Sequence[Anchor], tokens: Sequence[Token]) -> Span:
    """The tokens that the anchors touch, less punctuation at the edges; at least one."""
    if not anchors:
        return Span(0, len(tokens) - 1)
    under = tokens_under(Anchor(min(anchors).start, max(end for _, end in anchors)), tokens)
    first = min(under.start, len(tokens) - 1)
    last = max(under.stop - 1, first)
    span = Span(first, last)
    while first <= last and tokens[first].form in _PUNCTUATION:
        first += 1
    while first <= last and tokens[last].form in _PUNCTUATION:
        last -= 1
    return Span(first, last) if first <= last else span


def _anchor(span: Span, tokens: Sequence[Token]) -> Anchor:
    """The span's characters, with the punctuation that clings to its edges."""
    first, last = span
    while first and tokens[first - 1].form in _OPENING and _touch(tokens, first - 1):
        first -= 1
    while last + 1 < len(tokens) and tokens[last + 1].form in _CLOSING and _touch(tokens, last):
        last += 1
    return Anchor(tokens[first].start, tokens[last].end)


def _touch(tokens: Sequence[Token], left: int) -> bool:
    return tokens[left].end == tokens[left + 1].start


def _node(node_id: int, vertex: Vertex, tokens: Sequence[Token]) -> Node:
    label = vertex.tags.get(LABEL) or _UNKNOWN_PREDICATE
    return Node(node_id, label, (_anchor(vertex.spans[0], tokens),), properties_in(vertex.tags))
