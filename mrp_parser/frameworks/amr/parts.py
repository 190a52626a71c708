"""The parts of an AMR graph, and the rules for those that have no word of their own.

In `(p / person :ARG0-of (t / teach-01))` for "teacher", `person` follows `teach-01`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mrp_parser.frameworks.amr.spelling import fold, is_negated, spells
from mrp_parser.graphs.graph import Graph, Node
from mrp_parser.graphs.skeleton import Span

# A node's id, with the index of one of its properties, or None for its concept.
Part = tuple[int, int | None]
Alignment = dict[Part, Span]

NEXT_IN_NAME = "next-in-name"

# The roles that lead from an abstract concept to what evokes it, best first.
_EVOKED_BY = {
    "name": ("op1",),
    "have-degree-91": ("arg3", "arg2"),
    "have-quant-91": ("arg3", "arg2"),
    "have-rel-role-91": ("arg2", "arg3"),
    "have-org-role-91": ("arg2", "arg3"),
    "date-entity": ("weekday", "month", "day", "year", "dayperiod", "season", "time"),
    "relative-position": ("direction",),
}
_NOUNS_FOR = {"person": ("person", "people", "those", "one"), "thing": ("thing", "what")}


class Link(NamedTuple):
    """An edge as it is written, or the tie between a node and one of its constants."""

    source: Part
    target: Part
    role: str


class Parts:
    """A graph in which constants are nodes too."""

    def __init__(self, graph: Graph) -> None:
        self.labels: dict[Part, str] = {}
        self.links: list[Link] = []
        self.below: dict[Part, list[Link]] = {}
        self.above: dict[Part, list[Link]] = {}
        for node in graph.nodes:
            self.labels[node.id, None] = fold(node.label or "")
            for index, (name, value) in enumerate(node.properties):
                self.labels[node.id, index] = fold(str(value))
                self._link((node.id, None), (node.id, index), name)
        for edge in graph.edges:
            self._link((edge.source, None), (edge.target, None), edge.label or "")
        self._names = [_name_parts(node) for node in graph.nodes if node.label == "name"]

    def _link(self, source: Part, target: Part, role: str) -> None:
        link = Link(source, target, role.lower())
        self.links.append(link)
        self.below.setdefault(source, []).append(link)
        self.above.setdefault(target, []).append(link)

    def role(self, constant: Part) -> str:
        return self.above[constant][0].role

    def child(self, part: Part, *roles: str) -> Part | None:
        """The child with the earliest of `roles` that `part` has."""
        links = self.below.get(part, ())
        return next((link.target for role in roles for link in links if link.role == role), None)

    def name_links(self) -> list[Link]:
        """From each word of a name to the next."""
        return [
            Link(first, second, NEXT_IN_NAME)
            for name in self._names
            for first, second in zip(name, name[1:], strict=False)
        ]

    def host(self, part: Part, words: Sequence[str]) -> Part | None:
        """The part whose words evoke `part` as well, if a rule says so."""
        label = self.labels[part]
        if part[1] is not None:
            return (part[0], None) if self._is_silent(part, words) else None
        if evoker := self.child(part, "name", *_EVOKED_BY.get(label, ())):
            return evoker
        if label.endswith("-quantity"):
            return self.child(part, "unit", "scale", "quant")
        if label.endswith("-entity"):
            return self.child(part, "value") or self._first_child(part)
        if label in _NOUNS_FOR and not _mentions(words, *_NOUNS_FOR[label]):
            return self.child(part, "arg0-of", "arg1-of", "arg2-of")
        for source, _, role in self.above.get(part, ()):
            if label in ("more", "most") and role == "arg3" and label not in words:
                return self.child(source, "arg2")  # "taller"
            if label == "you" and "you" not in words and self._is_command(source):
                return source
        return None

    def _is_silent(self, constant: Part, words: Sequence[str]) -> bool:
        role, value = self.role(constant), self.labels[constant]
        if role == "polarity":
            return any(is_negated(self.labels[constant[0], None], word) for word in words)
        return role == "wiki" or (role == "mode" and value != "interrogative")

    def _is_command(self, part: Part) -> bool:
        mode = self.child(part, "mode")
        return mode is not None and self.labels[mode] == "imperative"

    def _first_child(self, part: Part) -> Part | None:
        return next((link.target for link in self.below.get(part, ())), None)


def _name_parts(node: Node) -> list[Part]:
    ops = [
        (len(name), name.lower(), index)
        for index, (name, _) in enumerate(node.properties)
        if re.fullmatch(r"op\d+", name.lower())
    ]
    return [(node.id, index) for *_, index in sorted(ops)]


def _mentions(words: Sequence[str], *lemmas: str) -> bool:
    return any(spells(lemma, word) for lemma in lemmas for word in words)
