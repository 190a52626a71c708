"""A graph's nodes, each with its words and its neighbours.

>>> owl, hunt = Node(0, "_owl_n_1", (Anchor(0, 4),)), Node(1, "_hunt_v_1", (Anchor(5, 10),))
>>> graph = Graph("1", "Owls hunt.", "eds", (owl, hunt), (Edge(1, 0, "ARG1"),), (1,))
>>> verb = graph.walk().top
>>> verb.text, verb.pos, verb.arguments["ARG1"].lemma
('hunt', 'v', 'owl')
"""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from mrp_parser.extraction.hierarchy import Hierarchy
from mrp_parser.extraction.phrases import NO_PHRASE, Phrase, Phrases, words_of
from mrp_parser.graphs.dm.rules import CONJUNCT_ROLES
from mrp_parser.graphs.graph import Edge, Graph, Node, Value
from mrp_parser.graphs.meaning import BV, CARG, HEQ, MOD, TYPE, H, scope_of

# `_give_v_up` is a word's predicate. `udef_q` and `named` are abstract ones.
_PREDICATE = re.compile(r"_?(.+?)_([nvajrscpqxud])(?:_(.+))?")
_SENSE = re.compile(r"-\d+$")  # of an AMR concept
_UNNAMED_POS = {"implicit_conj": "c", "idiom_q_i": "q"}
_OVER_CLAUSES = frozenset({"neg", "subord", "nominalization", "eventuality", "_never_a_1"})


class Link(NamedTuple):
    """An edge, from its source's side or its target's."""

    role: str
    node: "NodeView"  # the one at the other end
    scope: str | None
    edge: int  # its place in `graph.edges`


class NodeView:
    """A node that knows its graph."""

    __slots__ = (
        *("walk", "node", "label", "stem", "pos", "sense"),
        *("quantifier", "arguments", "outgoing", "incoming"),
    )

    def __init__(self, walk: "Walk", node: Node) -> None:
        self.walk = walk
        self.node = node
        self.label = node.label or ""
        # The parts of an EDS predicate: "give", "v" and "up".
        self.stem, self.pos, self.sense = (_parts if walk.is_eds else _own_parts)(self.label)
        if not walk.is_eds:
            tags = dict(node.properties)
            self.pos = str(tags.get("upos") or tags.get("pos") or "") or None
        self.quantifier: NodeView | None = None
        self.arguments: dict[str, NodeView] = {}  # of two in one role, the first
        self.outgoing: list[Link] = []
        self.incoming: list[Link] = []

    def __repr__(self) -> str:
        return f"<{self.label or 'node'} {self.text!r}>" if self.text else f"<{self.label}>"

    @property
    def id(self) -> int:
        return self.node.id

    @property
    def properties(self) -> dict[str, Value]:
        """With those that a parsed graph does not show, such as `TENSE`."""
        return properties_of(self.node, self.walk.graph)

    @property
    def words(self) -> Phrase | None:
        """The node's own, without the punctuation around them."""
        return words_of(self.node, self.walk.graph)

    @property
    def text(self) -> str | None:
        return words.text if (words := self.words) else None

    @property
    def phrase(self) -> Phrase | None:
        """All that the node heads."""
        return self.walk.phrases.headed(self)

    @property
    def lemma(self) -> str:
        for name, value in self.node.properties:
            if name.lower() in (CARG, "lemma"):
                return str(value)
        if self.label == "pron" and self.walk.is_eds and self.is_spoken:
            return (self.text or self.stem).lower()
        return _SENSE.sub("", self.stem) if self.walk.graph.framework == "amr" else self.stem

    @property
    def modifiers(self) -> list["NodeView"]:
        """The nodes in its phrase that take it as an argument, such as a noun's adjectives."""
        parents = self.walk.hierarchy.parents
        return [
            child
            for child in self.walk.hierarchy.children[self]
            if not parents[child].role and child is not self.quantifier and child.pos != "c"
        ]

    @property
    def is_word(self) -> bool:
        """Whether its predicate is a word's own, and not an abstract one."""
        return self.label.startswith("_")

    @property
    def is_nominal(self) -> bool:
        return self.quantifier is not None or self.pos == "n" or self.label in ("pron", "named")

    @property
    def is_spoken(self) -> bool:
        """Not so the subject of a command, which is anchored to the verb's phrase."""
        if self.label == "generic_entity":
            # The grammar gives one to a stray relative clause, and to "such as go".
            is_stray = any(link.node.label == "relative_mod" for link in self.incoming)
            return not is_stray and self.text not in ("as", "than")
        if self.label != "pron":
            return True
        properties = self.properties
        if TYPE in properties:
            return properties.get("PT") != "zero"
        anchors = self.node.anchors
        verbs = [link.node.node.anchors for link in self.incoming if link.node.pos == "v"]
        return not any(a.start <= b.start < a.end for a in anchors for v in verbs for b in v)

    def to_json(self) -> dict[str, Any]:
        words, phrase = self.words, self.phrase
        return {
            "node": self.id,
            "label": self.node.label,
            "lemma": self.lemma,
            **(words.to_json() if words else NO_PHRASE),
            "phrase": phrase.to_json() if phrase else None,
        }

    def governs(self, link: Link) -> bool:
        """Whether one of its `outgoing` links leads to a clause that it takes scope over."""
        if link.scope or not self.walk.is_eds:
            return link.scope in (H, HEQ) and link.role != BV
        # A plain graph does not say. An adverb or a preposition only modifies its ARG1.
        if link.node.is_nominal or self.pos in ("c", "q"):
            return False
        is_subordinator = self.pos == "x" and self.sense not in ("deg", "comp")
        takes_clauses = self.pos in ("v", "n") or is_subordinator or self.label in _OVER_CLAUSES
        return takes_clauses or link.role != "ARG1"


class Walk(Mapping[int, NodeView]):
    """A graph's nodes by their ids."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.is_eds = graph.framework == "eds"
        self.nodes = nodes = {node.id: NodeView(self, node) for node in graph.nodes}
        # Pairs that no argument joins, but that belong together.
        self.ties: list[tuple[NodeView, NodeView]] = []
        scopes = graph.additions.scopes if graph.additions else None
        for index, edge in enumerate(graph.edges):
            start, end, role = oriented(edge)
            source, target = nodes.get(start), nodes.get(end)
            if source is None or target is None:
                continue
            if role == MOD and self.is_eds:
                self.ties.append((source, target))
                continue
            scope = scopes.get(edge[:3]) if scopes else scope_of(edge) if edge.attributes else None
            role = CONJUNCT_ROLES.get(role, role)
            source.outgoing.append(Link(role, target, scope, index))
            target.incoming.append(Link(role, source, scope, index))
            if role == BV:
                target.quantifier = source
                target.pos = target.pos or "n"
            source.arguments.setdefault(role, target)
        for first, second in graph.additions.modifications if graph.additions else ():
            if first in nodes and second in nodes:
                self.ties.append((nodes[first], nodes[second]))

    def __getitem__(self, node: int) -> NodeView:
        return self.nodes[node]

    def __iter__(self) -> Iterator[int]:
        return iter(self.nodes)

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def top(self) -> NodeView | None:
        return next((self.nodes[top] for top in self.graph.tops if top in self.nodes), None)

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return Hierarchy(self)

    @cached_property
    def phrases(self) -> Phrases:
        return Phrases(self)


def oriented(edge: Edge) -> tuple[int, int, str]:
    """The source, the target and the role, with an AMR's `ARG0-of` turned into `ARG0`."""
    source, target, role, _, normal = edge
    if normal and role and role.endswith("-of"):
        return target, source, normal
    return source, target, role or ""


def properties_of(node: Node, graph: Graph) -> dict[str, Value]:
    values = dict(graph.additions.variables.get(node.id, ())) if graph.additions else {}
    values.update(node.properties)
    return values


@lru_cache(maxsize=1 << 14)
def _parts(predicate: str) -> tuple[str, str | None, str | None]:
    if predicate in _UNNAMED_POS or not (match := _PREDICATE.fullmatch(predicate)):
        return predicate, _UNNAMED_POS.get(predicate), None
    return match[1].replace("+", " "), match[2], match[3]


def _own_parts(label: str) -> tuple[str, str | None, str | None]:
    return label, None, None
