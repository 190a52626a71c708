"""Dependency trees: the nearest one to any graph, and what the systems for trees share."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import ClassVar

from mrp_parser.decoders.transition.state import NOTHING, State
from mrp_parser.decoders.transition.system import Label, TransitionSystem
from mrp_parser.decoders.transition.systems.words import WordOracle, WordSystem
from mrp_parser.graphs.skeleton import Arc, Skeleton


def connected(graph: Skeleton, label: Label) -> Skeleton:
    """Add arcs from the first top to whatever no top reaches, headless words first."""
    if not graph.length:
        return graph
    has_head = {arc.target for arc in graph.arcs}
    words = sorted(range(graph.length), key=has_head.__contains__)
    tops, outgoing, added = graph.tops or (words[0],), _outgoing(graph.arcs), []
    reached: dict[int, Arc | None] = {}
    _search(outgoing, tops, reached)
    for word in words:
        if word not in reached:
            added.append(Arc(tops[0], word, label))
            _search(outgoing, [word], reached)
    return graph._replace(arcs=(*graph.arcs, *added), tops=tops)


def spanning_tree(graph: Skeleton, label: Label) -> Skeleton:
    """Each word keeps the head that is nearest to the first top. Added arcs get `label`."""
    graph = connected(graph._replace(tops=graph.tops[:1]), label)
    reached: dict[int, Arc | None] = {}
    _search(_outgoing(graph.arcs), graph.tops, reached)
    return graph._replace(arcs=tuple(arc for _, arc in sorted(reached.items()) if arc))


def projective(tree: Skeleton) -> Skeleton:
    """Lift crossing arcs to their heads' heads, shortest first (Nivre and Nilsson 2005)."""
    heads = {arc.target: arc.source for arc in tree.arcs}

    def passes_over_a_stranger(word: int) -> bool:
        first, last = sorted((word, heads[word]))
        for between in range(first + 1, last):
            while between != heads[word] and between in heads:
                between = heads[between]
            if between != heads[word]:
                return True
        return False

    while crossing := list(filter(passes_over_a_stranger, heads)):
        word = min(crossing, key=lambda word: abs(heads[word] - word))
        heads[word] = heads[heads[word]]
    return tree._replace(arcs=tuple(arc._replace(source=heads[arc.target]) for arc in tree.arcs))


def _outgoing(arcs: Iterable[Arc]) -> dict[int, list[Arc]]:
    outgoing = defaultdict(list)
    for arc in arcs:
        outgoing[arc.source].append(arc)
    return outgoing


def _search(
    outgoing: dict[int, list[Arc]], starts: Sequence[int], reached: dict[int, Arc | None]
) -> None:
    """Breadth first, adding to `reached` each new word with the arc that led to it."""
    queue = list(starts)
    reached |= dict.fromkeys(starts)
    for word in queue:
        for arc in outgoing[word]:
            if arc.target not in reached:
                reached[arc.target] = arc
                queue.append(arc.target)


class TreeSystem(WordSystem):
    only_projective: ClassVar[bool] = True

    def nearest(self, gold: Skeleton) -> Skeleton:
        any_role = next(iter(self.roles), None)
        arcs = (
            arc if arc.label in self.roles else arc._replace(label=any_role) for arc in gold.arcs
        )
        tree = spanning_tree(gold._replace(arcs=tuple(arcs)), any_role)
        return projective(tree) if self.only_projective else tree


class TreeOracle(WordOracle):
    """Its tables go by word. Their last entry serves the root and NOTHING."""

    def __init__(self, system: TransitionSystem, gold: Skeleton) -> None:
        super().__init__(system, gold)
        root = gold.length
        self.heads = [root] * gold.length + [NOTHING - 1]
        self.labels: list[Label] = [None] * (gold.length + 1)
        self.dependents: list[list[int]] = [[] for _ in self.heads]
        for head, word, label in self.gold.arcs:
            self.heads[word], self.labels[word] = head, label
            self.dependents[head].append(word)

    def has_its_dependents(self, state: State, word: int) -> bool:
        return len(state.outgoing.get(word, ())) == len(self.dependents[word])
