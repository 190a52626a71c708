"""Turn the triples that two graphs do not share into mistakes that a reader would name.

A gold `ARG1` and a system `ARG2` between the same nodes are two unshared triples, but one mistake.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from mrp_parser.drawing import Marks, clipped
from mrp_parser.graphs.graph import Anchor, Graph
from mrp_parser.scoring.mrp import Matching
from mrp_parser.scoring.normalization import fold_values, plain_edge
from mrp_parser.scoring.triples import Triple, shared_triples
from mrp_parser.scoring.ucca import gather


class Part(NamedTuple):
    """A triple in words."""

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
    """One graph of a pair, with its triples in its own spelling."""

    def __init__(self, graph: Graph, triples: list[Triple], shared: list[Triple]) -> None:
        self.graph, self.triples, self.shared = graph, triples, set(shared)
        self.unshared = [triple for triple in triples if triple not in self.shared]
        self._nodes = {node.id: node for node in graph.nodes}
        self._spelling: dict[Triple, tuple[str, str]] = {}
        self._places: dict[Triple, list[int]] = defaultdict(list)  # among edges or properties
        for node in graph.nodes:
            for place, pair in enumerate(fold_values(node.properties)):
                triple = Triple(node.id, node.id, "properties", pair)
                name, value = node.properties[place]
                self._spelling[triple] = name, f"{name}: {value}"
                self._places[triple].append(place)
        for place, edge in enumerate(graph.edges):
            source, target, folded, attributes, _ = plain_edge(edge)
            written = edge.normal or (edge.label or "").removesuffix("-of")
            label = written if written.lower() == folded else folded or "(no label)"
            spellings = {Triple(source, target, "edges", folded): (label, label)}
            for name, text in attributes:
                shown = f"{label} {name}" if text == "true" else f"{label} {name}: {text}"
                spellings[Triple(source, target, "attributes", (folded, (name, text)))] = (
                    name,
                    shown,
                )
            self._spelling |= spellings
            for triple in spellings:
                self._places[triple].append(place)

    def spell(self, triple: Triple) -> tuple[str, str]:
        """A triple's label and value."""
        if triple.kind == "tops":
            return "top", "top"
        label = self._nodes[triple.source].label or "(no label)"
        return self._spelling.get(triple, (label, label))

    def describe(self, triple: Triple) -> Part:
        if triple.kind in ("edges", "attributes"):
            place = f"{self._name(triple.source)} → {self._name(triple.target)}"
        elif triple.kind in ("labels", "anchors"):
            place = self._quote(triple.source)
        else:
            place = self._name(triple.source)
        spans = tuple(a for node in dict.fromkeys(triple[:2]) for a in self._nodes[node].anchors)
        return Part(*self.spell(triple), place, spans, self._marks_of(triple))

    def _marks_of(self, triple: Triple) -> list[str]:
        if triple.kind in ("edges", "attributes"):
            return [f"edge{place}" for place in self._places[triple]]
        return [f"{'top' if triple.kind == 'tops' else 'node'}{triple.source}"]

    def marks(self) -> Marks:
        triples = defaultdict(list)
        for triple in self.unshared:
            triples[triple.kind].append(triple)
        edges, properties = triples["edges"] + triples["attributes"], triples["properties"]
        on_nodes = triples["labels"] + triples["anchors"] + properties
        in_shared = {node for triple in self.shared for node in triple[:2]}
        return Marks(
            nodes={triple.source for triple in on_nodes} | (self._nodes.keys() - in_shared),
            edges={place for triple in edges for place in self._places[triple]},
            tops={triple.source for triple in triples["tops"]},
            labels={triple.source for triple in triples["labels"]},
            anchors={triple.source for triple in triples["anchors"]},
            properties={
                (triple.source, at) for triple in properties for at in self._places[triple]
            },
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
        Side(system, matching.system, shared_triples(matching.system, matching.gold, back)),
    )


def _same_place(source: Hashable, target: Hashable, triple: Triple) -> Hashable:
    name = (
        triple.value[0] if triple.kind == "properties" and isinstance(triple.value, tuple) else None
    )
    return source, target, triple.kind, name


# Ways in which a system triple can stand for a gold one, closest first: a name, the kinds that it
# applies to, and what the two must agree on.
_Likeness = Callable[[Hashable, Hashable, Triple], Hashable]
_WAYS: list[tuple[str, tuple[str, ...], _Likeness]] = [
    ("confused", ("labels", "properties", "edges", "attributes"), _same_place),
    ("wrong span", ("anchors",), _same_place),
    ("wrong node", ("tops",), lambda source, target, triple: None),
    (
        "reversed",
        ("edges",),
        lambda source, target, triple: (frozenset((source, target)), triple.value),
    ),
    ("wrong source", ("edges",), lambda source, target, triple: (target, triple.value)),
    ("wrong target", ("edges",), lambda source, target, triple: (source, triple.value)),
]


def mistakes(gold: Side, system: Side, partners: Mapping[int, int]) -> Iterator[Mistake]:
    """Every unshared triple, in exactly one mistake."""
    # The search may also pair nodes that have nothing in common.
    partner = {node: partners[node] for triple in gold.shared for node in triple[:2]}
    missing, extra = dict.fromkeys(gold.unshared), dict.fromkeys(system.unshared)
    for how, kinds, likeness in _WAYS:
        candidates = defaultdict(list)
        for triple in extra:
            if triple.kind in kinds:
                candidates[likeness(triple.source, triple.target, triple)].append(triple)
        for triple in [triple for triple in missing if triple.kind in kinds]:
            if found := candidates[
                likeness(partner.get(triple.source), partner.get(triple.target), triple)
            ]:
                other = found.pop()
                del missing[triple], extra[other]
                yield Mistake(triple.kind, how, gold.describe(triple), system.describe(other))
    yield from (Mistake(triple.kind, "missing", gold.describe(triple), None) for triple in missing)
    yield from (Mistake(triple.kind, "extra", None, system.describe(triple)) for triple in extra)
