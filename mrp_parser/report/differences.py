"""Turn the facts that two graphs do not share into mistakes that a reader would name.

A gold `ARG1` and a system `ARG2` between the same nodes are two unshared facts, but one mistake.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from mrp_parser.drawing import Marks, clipped
from mrp_parser.graphs.graph import Anchor, Graph
from mrp_parser.scoring.facts import Fact, shared_facts
from mrp_parser.scoring.mrp import Matching
from mrp_parser.scoring.normalization import fold_values, plain_edge
from mrp_parser.scoring.ucca import gather


class Part(NamedTuple):
    """A fact in words."""

    label: str  # what it is counted under: `ARG1`, `carg`
    value: str  # what it can be confused with another by: `ARG1`, `carg: Ann`
    place: str  # the nodes that it is about
    spans: tuple[Anchor, ...]  # their anchors
    marks: list[str]  # what shows it in the picture, as `drawing` names that


class Mistake(NamedTuple):
    kind: str
    how: str
    gold: Part | None
    system: Part | None


class Side:
    """One graph of a pair, with its facts in its own spelling."""

    def __init__(self, graph: Graph, facts: list[Fact], shared: list[Fact]) -> None:
        self.graph, self.facts, self.shared = graph, facts, set(shared)
        self.unshared = [fact for fact in facts if fact not in self.shared]
        self._nodes = {node.id: node for node in graph.nodes}
        self._spelling: dict[Fact, tuple[str, str]] = {}
        self._places: dict[Fact, list[int]] = defaultdict(list)  # among edges or properties
        for node in graph.nodes:
            for place, pair in enumerate(fold_values(node.properties)):
                fact = Fact(node.id, node.id, "properties", pair)
                name, value = node.properties[place]
                self._spelling[fact] = name, f"{name}: {value}"
                self._places[fact].append(place)
        for place, edge in enumerate(graph.edges):
            source, target, folded, attributes, _ = plain_edge(edge)
            written = edge.normal or (edge.label or "").removesuffix("-of")
            label = written if written.lower() == folded else folded or "(no label)"
            spellings = {Fact(source, target, "edges", folded): (label, label)}
            for name, text in attributes:
                shown = f"{label} {name}" if text == "true" else f"{label} {name}: {text}"
                spellings[Fact(source, target, "attributes", (folded, (name, text)))] = name, shown
            self._spelling |= spellings
            for fact in spellings:
                self._places[fact].append(place)

    def spell(self, fact: Fact) -> tuple[str, str]:
        """A fact's label and value."""
        if fact.kind == "tops":
            return "top", "top"
        label = self._nodes[fact.source].label or "(no label)"
        return self._spelling.get(fact, (label, label))

    def describe(self, fact: Fact) -> Part:
        if fact.kind in ("edges", "attributes"):
            place = f"{self._name(fact.source)} → {self._name(fact.target)}"
        elif fact.kind in ("labels", "anchors"):
            place = self._quote(fact.source)
        else:
            place = self._name(fact.source)
        spans = tuple(a for node in dict.fromkeys(fact[:2]) for a in self._nodes[node].anchors)
        return Part(*self.spell(fact), place, spans, self._marks_of(fact))

    def _marks_of(self, fact: Fact) -> list[str]:
        if fact.kind in ("edges", "attributes"):
            return [f"edge{place}" for place in self._places[fact]]
        return [f"{'top' if fact.kind == 'tops' else 'node'}{fact.source}"]

    def marks(self) -> Marks:
        facts = defaultdict(list)
        for fact in self.unshared:
            facts[fact.kind].append(fact)
        edges, properties = facts["edges"] + facts["attributes"], facts["properties"]
        on_nodes = facts["labels"] + facts["anchors"] + properties
        in_shared = {node for fact in self.shared for node in fact[:2]}
        return Marks(
            nodes={fact.source for fact in on_nodes} | (self._nodes.keys() - in_shared),
            edges={place for fact in edges for place in self._places[fact]},
            tops={fact.source for fact in facts["tops"]},
            labels={fact.source for fact in facts["labels"]},
            anchors={fact.source for fact in facts["anchors"]},
            properties={(fact.source, at) for fact in properties for at in self._places[fact]},
        )

    def _name(self, node: int) -> str:
        label, quote = self._nodes[node].label, self._quote(node)
        return label if label and quote == f"“{label}”" else f"{label or ''} {quote}".strip() or "•"

    def _quote(self, node: int) -> str:
        anchors, text = self._nodes[node].anchors, self.graph.input
        if not text:
            return " ".join(f"<{start}:{end}>" for start, end in anchors)
        if anchors:
            return f"“{clipped(' '.join(text[start:end] for start, end in anchors), 40)}”"
        if mask := self._yields[node]:
            return f"[{clipped(text[(mask & -mask).bit_length() - 1 : mask.bit_length()], 40)}]"
        return ""

    @cached_property
    def _yields(self) -> dict[int, int]:
        """A UCCA unit has only the text below it to be known by."""
        own = dict.fromkeys(self._nodes, 0)
        for node in self.graph.nodes:
            for start, end in node.anchors:
                own[node.id] |= (1 << end) - (1 << start)
        return gather(self.graph, own)


def sides(gold: Graph, system: Graph, matching: Matching) -> tuple[Side, Side]:
    back = {theirs: ours for ours, theirs in matching.best.partners.items()}
    return (
        Side(gold, matching.gold, matching.best.shared),
        Side(system, matching.system, shared_facts(matching.system, matching.gold, back)),
    )


def _same_place(source: Hashable, target: Hashable, fact: Fact) -> Hashable:
    name = fact.value[0] if fact.kind == "properties" and isinstance(fact.value, tuple) else None
    return source, target, fact.kind, name


# Ways in which a system fact can stand for a gold one, closest first: a name, the kinds that it
# applies to, and what the two must agree on.
_Likeness = Callable[[Hashable, Hashable, Fact], Hashable]
_WAYS: list[tuple[str, tuple[str, ...], _Likeness]] = [
    ("confused", ("labels", "properties", "edges", "attributes"), _same_place),
    ("wrong span", ("anchors",), _same_place),
    ("wrong node", ("tops",), lambda source, target, fact: None),
    (
        "reversed",
        ("edges",),
        lambda source, target, fact: (frozenset((source, target)), fact.value),
    ),
    ("wrong source", ("edges",), lambda source, target, fact: (target, fact.value)),
    ("wrong target", ("edges",), lambda source, target, fact: (source, fact.value)),
]


def mistakes(gold: Side, system: Side, partners: Mapping[int, int]) -> Iterator[Mistake]:
    """Every unshared fact, in exactly one mistake."""
    # The search may also pair nodes that have nothing in common.
    partner = {node: partners[node] for fact in gold.shared for node in fact[:2]}
    missing, extra = dict.fromkeys(gold.unshared), dict.fromkeys(system.unshared)
    for how, kinds, likeness in _WAYS:
        candidates = defaultdict(list)
        for fact in extra:
            if fact.kind in kinds:
                candidates[likeness(fact.source, fact.target, fact)].append(fact)
        for fact in [fact for fact in missing if fact.kind in kinds]:
            if found := candidates[
                likeness(partner.get(fact.source), partner.get(fact.target), fact)
            ]:
                other = found.pop()
                del missing[fact], extra[other]
                yield Mistake(fact.kind, how, gold.describe(fact), system.describe(other))
    yield from (Mistake(fact.kind, "missing", gold.describe(fact), None) for fact in missing)
    yield from (Mistake(fact.kind, "extra", None, system.describe(fact)) for fact in extra)
