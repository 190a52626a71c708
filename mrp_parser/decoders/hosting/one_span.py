"""Any skeleton as one with a single span on each vertex, and back. Only UCCA's differ.

A unit without tokens takes those of its head, and a unit's further tokens become its children.

>>> unit, phrase = Vertex(None), Vertex(None, (Span(0, 0), Span(2, 2)))
>>> gold = Skeleton(3, (unit, phrase), (Arc(0, 1, "P"),), tops=(0,))
>>> [(kind, span.first) for kind, (span,), _ in with_one_span_each(gold).vertices]
[(':unanchored', 0), (None, 0), (':further', 2)]
>>> with_own_spans(with_one_span_each(gold)) == gold
True
"""

from more_itertools import map_reduce

from mrp_parser.formats.percolation import head_rank
from mrp_parser.frameworks import units
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex

UNANCHORED = ":unanchored"  # a kind
FURTHER = ":further"  # a kind, and the role that leads to it


def with_one_span_each(gold: Skeleton) -> Skeleton:
    if all(len(vertex.spans) == 1 for vertex in gold.vertices):
        return gold
    vertices, arcs = list(gold.vertices), list(gold.arcs)
    head_children = map_reduce(gold.arcs, lambda arc: arc.source, reducefunc=_head_child)
    heights: dict[int, int] = {}
    for index, vertex in enumerate(gold.vertices):
        if not vertex.spans:
            span, heights[index] = _head_span(gold, index, head_children)
            vertices[index] = Vertex(UNANCHORED, (span,), vertex.tags)
            continue
        vertices[index] = vertex._replace(spans=vertex.spans[:1])
        for span in vertex.spans[1:]:
            arcs.append(Arc(index, len(vertices), FURTHER))
            vertices.append(Vertex(FURTHER, (span,)))
    # The units at a word are alike but for their order, which must not depend on the file's.
    order = sorted(range(len(vertices)), key=lambda index: -heights.get(index, 0))
    return gold._replace(vertices=tuple(vertices), arcs=tuple(arcs)).only(order)


def with_own_spans(built: Skeleton) -> Skeleton:
    """It takes whatever a decoder has built, so a further span may belong to no vertex."""
    if all(vertex.kind not in (UNANCHORED, FURTHER) for vertex in built.vertices):
        return built
    further = map_reduce(
        (arc for arc in built.arcs if built.vertices[arc.target].kind == FURTHER),
        lambda arc: arc.source,
        lambda arc: built.vertices[arc.target].spans[0],
    )
    vertices = []
    for index, (kind, spans, tags) in enumerate(built.vertices):
        kind, spans = (None, ()) if kind == UNANCHORED else (kind, spans)
        vertices.append(Vertex(kind, tuple(sorted([*spans, *further.get(index, ())])), tags))
    arcs = tuple(arc for arc in built.arcs if arc.role != FURTHER)
    kept = [index for index, vertex in enumerate(vertices) if vertex.kind != FURTHER]
    return built._replace(vertices=tuple(vertices), arcs=arcs).only(kept)


def _head_child(arcs: list[Arc]) -> int:
    def rank(arc: Arc) -> tuple[bool, int]:
        return units.is_remote(arc.role), min(map(head_rank, units.categories(arc.role)))

    return min(arcs, key=rank).target


def _head_span(gold: Skeleton, unit: int, head_children: dict[int, int]) -> tuple[Span, int]:
    """With the number of units that pass it up."""
    passed = set()
    while not gold.vertices[unit].spans and unit not in passed:
        passed.add(unit)
        unit = head_children.get(unit, unit)
    return next(iter(gold.vertices[unit].spans), Span(0, 0)), len(passed)
