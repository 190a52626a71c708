"""Universal Dependencies (Nivre et al. 2020): basic trees, and enhanced graphs.

Every word is a node, whose lemma, parts of speech and features are tags. Empty nodes are
not parsed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from mrp_parser.formats.conllu import LAYOUT, with_id_and_text
from mrp_parser.frameworks.framework import PROPERTY, Framework, properties_in
from mrp_parser.frameworks.sdp import over_tokens
from mrp_parser.graphs import dependencies, trees
from mrp_parser.graphs.dependencies import ROOT, TAGS, Dependency
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node, Token
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.graphs.skeleton import Arc, Skeleton
from mrp_parser.graphs.tokens import treebank_tokens

_UNSPECIFIED = "dep"
_MARKED = ":*"  # in place of a subtype that repeats the word's preposition or conjunction
_MARKERS = {"conj": ("cc",), "nmod": ("case",), "obl": ("case",)} | dict.fromkeys(
    ("acl", "advcl"), ("mark", "case")
)


@dataclass(frozen=True)
class Ud(Framework):
    name = graph_framework = "ud"
    nodes_are_tokens = True

    root_label: str = ROOT

    @classmethod
    def fit(cls, sentences: Iterable[Sentence]) -> Self:
        relations = (relation for s in sentences for relation in cls.relations(s.graph))
        labels = Counter(label or ROOT for head, _, label in relations if head is None)
        return cls(max(labels, key=labels.__getitem__, default=ROOT))

    @staticmethod
    def relations(graph: Graph) -> list[Dependency]:
        return dependencies.basic(graph)

    def has_gold(self, graph: Graph) -> bool:
        return bool(self.relations(graph))

    def count_edges(self, graph: Graph) -> int:
        return len({relation for relation in self.relations(graph) if relation.head is not None})

    def tokenize(self, text: str) -> list[Token]:
        return treebank_tokens(text, split_hyphens=True)

    def to_skeleton(self, sentence: Sentence) -> Skeleton:
        relations = self.relations(sentence.graph)
        words = (
            Node(word.id, None, word.anchors, tuple(p for p in word.properties if p[0] in TAGS))
            for word in dependencies.words(sentence.graph)
        )
        graph = Graph(
            sentence.graph.id,
            nodes=tuple(words),
            edges=tuple(Edge(h, word, label) for h, word, label in relations if h is not None),
            tops=tuple(word for head, word, _ in relations if head is None),
        )
        return over_tokens(graph, sentence.tokens)

    def to_graph(self, skeleton: Skeleton, sentence: Sentence) -> Graph:
        return dependencies.with_dependencies(self._words(skeleton, sentence), self._of(skeleton))

    def complete(self, skeleton: Skeleton) -> Skeleton:
        return trees.connected(skeleton, _UNSPECIFIED)

    def _words(self, skeleton: Skeleton, sentence: Sentence) -> Graph:
        pairs = enumerate(zip(sentence.tokens, skeleton.vertices, strict=True))
        nodes = (
            Node(index, token.form, (Anchor(token.start, token.end),), properties_in(vertex.tags))
            for index, (token, vertex) in pairs
        )
        return replace(with_id_and_text(self.blank(sentence, LAYOUT)), nodes=tuple(nodes))

    def _of(self, skeleton: Skeleton) -> list[Dependency]:
        tops = (Dependency(None, top, self.root_label) for top in skeleton.tops)
        return [*tops, *(Dependency(*arc) for arc in skeleton.arcs)]


class EnhancedUd(Ud):
    """An enhanced label often repeats a word, as `obl:in` and `conj:and` do.

    That makes hundreds of rare labels. Actions therefore say only that a label is marked,
    and the marker is read off the finished graph. The basic tree is not parsed, but drawn
    from the enhanced graph.
    """

    name = "enhanced_ud"

    @staticmethod
    def relations(graph: Graph) -> list[Dependency]:
        return dependencies.enhanced(graph)

    def to_skeleton(self, sentence: Sentence) -> Skeleton:
        skeleton = super().to_skeleton(sentence)
        markers = _Markers(skeleton, sentence.tokens)
        return skeleton._replace(arcs=tuple(map(markers.hide, skeleton.arcs)))

    def to_graph(self, skeleton: Skeleton, sentence: Sentence) -> Graph:
        markers = _Markers(skeleton, sentence.tokens)
        graph = skeleton._replace(arcs=tuple(dict.fromkeys(map(markers.show, skeleton.arcs))))
        plain = (a._replace(role=a.role and a.role.removesuffix(_MARKED)) for a in skeleton.arcs)
        tree = trees.spanning_tree(skeleton._replace(arcs=tuple(plain)), _UNSPECIFIED)
        words = self._words(skeleton, sentence)
        return dependencies.with_dependencies(words, self._of(tree), self._of(graph))


class _Markers:
    """The preposition or conjunction of each word of a tagged skeleton."""

    def __init__(self, skeleton: Skeleton, tokens: Sequence[Token]) -> None:
        self._lemmas = [
            (vertex.tags.get(PROPERTY + "lemma") or token.form).lower()
            for vertex, token in zip(skeleton.vertices, tokens, strict=True)
        ]
        self._dependents: dict[tuple[int, str], list[int]] = defaultdict(list)
        self._first_conjunct = {}
        for head, word, label in sorted(skeleton.arcs, key=lambda arc: arc[:2]):
            self._dependents[head, _relation(label)].append(word)
            if _relation(label) == "conj":
                self._first_conjunct[word] = head

    def hide(self, arc: Arc) -> Arc:
        marked = arc._replace(role=_relation(arc.role) + _MARKED)
        return marked if arc.role != _relation(arc.role) and self.show(marked) == arc else arc

    def show(self, arc: Arc) -> Arc:
        if not (arc.role and arc.role.endswith(_MARKED)):
            return arc
        relation = _relation(arc.role)
        # In "in A, B and C", B borrows its conjunction from C, and its preposition from A.
        if relation == "conj":
            owners = [word for word in self._dependents[arc.source, "conj"] if word >= arc.target]
        else:
            owners = [arc.target, self._first_conjunct.get(arc.target, arc.target)]
        for owner in owners:
            found = [
                w for kind in _MARKERS.get(relation, ()) for w in self._dependents[owner, kind]
            ]
            if found:
                marker = [max(found), *self._dependents[max(found), "fixed"]]
                subtype = "_".join(self._lemmas[word] for word in marker)
                # A label has no room for "|" or the like.
                if subtype.replace("_", "").isalpha():
                    return arc._replace(role=f"{relation}:{subtype}")
        return arc._replace(role=relation)


def _relation(label: str | None) -> str:
    return (label or "").partition(":")[0]
