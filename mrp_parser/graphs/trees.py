"""Dependency trees over tokens: the nearest one to any graph."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from mrp_parser.graphs.skeleton import Arc, Skeleton


def connected(graph: Skeleton, role: str | None) -> Skeleton:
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
            added.append(Arc(tops[0], word, role))
            _search(outgoing, [word], reached)
    return graph._replace(arcs=(*graph.arcs, *added), tops=tops)


def spanning_tree(graph: Skeleton, role: str | None) -> Skeleton:
    """Each word keeps the head that is nearest to the first top. Added arcs get `role`."""
    graph = connected(graph._replace(tops=graph.tops[:1]), role)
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
