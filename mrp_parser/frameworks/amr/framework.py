"""Abstract Meaning Representation (Banarescu et al. 2013).

A graph has no anchors, so an aligner that is fitted on the corpus gives each concept
and constant a span. The commonest labels are *kinds*, which the decoder decides.
The other kinds are frame, constant and None, and their labels are tags.

A pronoun such as `i` is one node however often it is mentioned. It is parsed once for each
mention, which keeps its edges short, and the copies are joined afterwards.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from mrp_parser.errors import InputError
from mrp_parser.frameworks.amr import concepts
from mrp_parser.frameworks.amr.aligner import Aligner
from mrp_parser.frameworks.amr.given import AlignmentCompanion, given_alignment
from mrp_parser.frameworks.amr.parts import Alignment, Part
from mrp_parser.frameworks.framework import LABEL, Framework
from mrp_parser.graphs.graph import Graph, Node, Token
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex
from mrp_parser.graphs.tokens import treebank_tokens

MAX_KINDS = 24

# No concept has a colon.
_FRAME, _CONSTANT = ":frame", ":constant"
_EMPTY = "amr-empty"

# A pronoun is a frequent concept that often has several parents, and seldom a twin.
_MIN_FREQUENCY, _MIN_SHARED, _MAX_TWINS = 20, 0.3, 0.05


@dataclass(frozen=True)
class Amr(Framework):
    name = graph_framework = "amr"
    max_gold_tokens = 1000  # aligning takes time in proportion to tokens times concepts
    has_spacing = False  # several corpora are tokenized already

    aligner: Mapping[str, Any] | None = None
    kinds: Sequence[str] = ()
    pronouns: Mapping[str, str] = field(default_factory=dict)  # concepts, by their words
    # By kind, the commonest role of an incoming edge, for nodes that a parse leaves without one.
    usual_roles: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def fit(cls, sentences: Iterable[Sentence]) -> Self:
        sentences = list(sentences)
        fitted = cls().extended(sentences)
        skeletons = [fitted.to_skeleton(sentence) for sentence in sentences]
        pronouns = _pronouns(sentences, skeletons)
        labels = Counter(v.tags[LABEL] for skeleton in skeletons for v in skeleton.vertices)
        common = [label for label, n in labels.most_common(MAX_KINDS) if n >= _MIN_FREQUENCY]
        kinds = dict.fromkeys([*common, *pronouns.values()])
        roles: dict[str, Counter[str]] = defaultdict(Counter)
        for skeleton in skeletons:
            for _, target, role in skeleton.arcs:
                kind, _, tags = skeleton.vertices[target]
                roles[tags[LABEL] if tags[LABEL] in kinds else kind or ""][str(role)] += 1
        usual_roles = {kind: counts.most_common(1)[0][0] for kind, counts in roles.items()}
        return cls(fitted.aligner, list(kinds), pronouns, usual_roles)

    def extended(self, sentences: Sequence[Sentence]) -> Self:
        """The aligner serves training alone, so the one that knows the new corpus is better."""
        if sentences and all(sentence.alignment == {} for sentence in sentences):
            first, cause = sentences[0], "the file of alignments has none for it or any other graph"
            raise InputError(cause, first.path, first.line, first.graph.id)
        aligner = Aligner.fit([(sentence.graph, sentence.tokens) for sentence in sentences])
        return replace(self, aligner=aligner.to_json())

    def tokenize(self, text: str) -> list[Token]:
        return treebank_tokens(text, split_hyphens=True)

    def to_skeleton(self, sentence: Sentence) -> Skeleton:
        graph, tokens = sentence.graph, sentence.tokens
        if not graph.nodes:
            return Skeleton(len(tokens))
        labels, roles = _parts(graph)
        spans = self._aligner.align(graph, tokens, sentence.alignment or {})
        # Among parts with one span, the deepest is confirmed and spawns the others.
        position = {part: index for index, part in enumerate(reversed(labels))}
        arcs = [Arc(position[part[0], None], position[part], role) for part, role in roles.items()]
        for source, target, role, *_ in graph.edges:
            ends = position[source, None], position[target, None]
            arcs.append(concepts.plain(*ends, role or concepts.ANY_ROLE))
        skeleton = Skeleton(
            len(tokens),
            tuple(self._vertex(labels[part], part in roles, spans[part]) for part in position),
            tuple(dict.fromkeys(arcs)),
            tuple(position[top, None] for top in graph.tops[:1]),
        )
        return self._with_mentions(skeleton, tokens)

    def to_graph(self, skeleton: Skeleton, sentence: Sentence) -> Graph:
        vertices = skeleton.vertices
        if not sentence.tokens:
            return self.blank(sentence)
        if not vertices:
            return replace(self.blank(sentence), nodes=(Node(0, _EMPTY),), tops=(0,))
        joined = self.node_ids(skeleton)
        labels = {i: vertices[i].tags.get(LABEL) or sentence.words(vertices[i]) for i in joined}
        arcs = [
            Arc(joined[source], joined[target], role or concepts.ANY_ROLE)
            for source, target, role in skeleton.arcs
            if joined[source] != joined[target]
        ]
        top = joined[skeleton.tops[0]] if skeleton.tops else _likely_top(list(labels), arcs)
        arcs = concepts.connected(
            list(labels),
            list(dict.fromkeys(arcs)),
            top,
            lambda node: self.usual_roles.get(vertices[node].kind or "", concepts.ANY_ROLE),
        )
        constants = {node for node in labels if vertices[node].kind == _CONSTANT}
        nodes, edges = concepts.build(labels, constants, arcs, top)
        return replace(self.blank(sentence), nodes=tuple(nodes), edges=tuple(edges), tops=(top,))

    def node_ids(self, skeleton: Skeleton) -> Sequence[int]:
        """The mentions of a pronoun become one node."""
        firsts: dict[str | None, int] = {}
        return [
            firsts.setdefault(vertex.kind, index) if vertex.kind in self._pronouns else index
            for index, vertex in enumerate(skeleton.vertices)
        ]

    def count_edges(self, graph: Graph) -> int:
        return super().count_edges(graph) + len(_parts(graph)[1])

    def _aligned(
        self, sentence: Sentence, alignments: AlignmentCompanion | None, has_companion: bool
    ) -> Sentence:
        graph, tokens, place = sentence.graph, sentence.tokens, (sentence.path, sentence.line)
        alignment: Alignment | None = {} if alignments else None
        if graph.nodes and alignments and graph.id in alignments:
            if not (counted := tokens if has_companion else graph.tokens):
                cause = "its alignments count tokens, so name the companion that has them"
                raise InputError(cause, *place, graph.id)
            alignment = alignments.alignment(graph, tokens, counted)
        elif graph.nodes and "alignments" in graph.metadata:
            try:
                alignment = given_alignment(graph, tokens) or alignment
            except InputError as error:
                raise InputError(error.cause, *place, graph.id) from None
        return replace(sentence, alignment=alignment)

    @cached_property
    def _aligner(self) -> Aligner:
        return Aligner.from_json(self.aligner) if self.aligner else Aligner()

    @cached_property
    def _pronouns(self) -> frozenset[str]:
        return frozenset(self.pronouns.values())

    def _vertex(self, label: str, is_constant: bool, span: Span) -> Vertex:
        coarse = _CONSTANT if is_constant else _FRAME if concepts.FRAME.fullmatch(label) else None
        is_kind = label in self.kinds and not (is_constant and label in self._pronouns)
        return Vertex(label if is_kind else coarse, (span,), {LABEL: label})

    def _with_mentions(self, skeleton: Skeleton, tokens: Sequence[Token]) -> Skeleton:
        """Move each edge of a pronoun to the mention that is nearest to the edge's other end."""
        vertices = list(skeleton.vertices)
        taken = {n for v in vertices for n in range(v.spans[0].first, v.spans[0].last + 1)}
        owners: dict[str | None, int] = {
            v.kind: i for i, v in enumerate(vertices) if v.kind in self._pronouns
        }
        mentions = {owner: [owner] for owner in owners.values()}
        for index, token in enumerate(tokens):
            owner = owners.get(self.pronouns.get(token.form.lower()))
            if owner is not None and index not in taken:
                mentions[owner].append(len(vertices))
                vertices.append(vertices[owner]._replace(spans=(Span(index, index),)))

        def nearest(end: int, other: int, role: str | None) -> int:
            place = vertices[other].spans[0].first

            def distance(mention: int) -> float:
                ahead = vertices[mention].spans[0].first - place
                # A subject or a possessor comes before its head.
                return ahead * (4 if role in ("ARG0", "poss") else 1.5) if ahead > 0 else -ahead

            return min(mentions.get(end, [end]), key=distance)

        arcs = [Arc(nearest(s, t, None), nearest(t, s, role), role) for s, t, role in skeleton.arcs]
        used = {*skeleton.tops, *(end for arc in arcs for end in arc[:2])}
        unused = {mention for group in mentions.values() for mention in group} - used
        position = {v: i for i, v in enumerate(v for v in range(len(vertices)) if v not in unused)}
        return Skeleton(
            skeleton.length,
            tuple(vertices[vertex] for vertex in position),
            tuple(Arc(position[source], position[target], role) for source, target, role in arcs),
            tuple(position[top] for top in skeleton.tops),
        )


def _parts(graph: Graph) -> tuple[dict[Part, str], dict[Part, str]]:
    """The label of each concept and constant, and the role of each constant."""
    labels: dict[Part, str] = {}
    roles: dict[Part, str] = {}
    for node in graph.nodes:
        labels[node.id, None] = node.label or _EMPTY
        for index, (role, value) in enumerate(node.properties):
            if role.lower() != "wiki":  # which the text does not tell
                labels[node.id, index], roles[node.id, index] = str(value), role
    return labels, roles


def _likely_top(nodes: Sequence[int], arcs: Sequence[Arc]) -> int:
    targets, valency = {arc.target for arc in arcs}, Counter(arc.source for arc in arcs)
    return max(nodes, key=lambda node: (node not in targets, valency[node]))


def _pronouns(sentences: Sequence[Sentence], skeletons: Sequence[Skeleton]) -> dict[str, str]:
    """The concepts that act as pronouns, by the words that mostly stand for them."""
    nodes, shared, twins = Counter[str](), Counter[str](), Counter[str]()
    meanings: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence, skeleton in zip(sentences, skeletons, strict=True):
        parents = Counter(arc.target for arc in skeleton.arcs)
        labels = {i: v.tags[LABEL] for i, v in enumerate(skeleton.vertices) if v.kind is None}
        nodes.update(labels.values())
        shared.update(label for vertex, label in labels.items() if parents[vertex] > 1)
        twins.update(label for label, count in Counter(labels.values()).items() if count > 1)
        for vertex in skeleton.vertices:
            meanings[sentence.words(vertex).lower()][vertex.tags[LABEL]] += 1
    pronouns = {}
    for word, counts in meanings.items():
        ((label, count),) = counts.most_common(1)
        frequency = nodes[label]
        if (
            count > 1
            and frequency >= _MIN_FREQUENCY
            and shared[label] >= _MIN_SHARED * frequency
            and twins[label] <= _MAX_TWINS * frequency
        ):
            pronouns[word] = label
    return pronouns
