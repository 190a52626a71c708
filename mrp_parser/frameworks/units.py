"""Skeletons of UCCA units: a tree of primary edges over the tokens, and remote edges beside it.

Parallel edges are one arc, with a label like `A+S`. A star marks a remote one: `A*`.
"""

from collections.abc import Iterable

from mrp_parser.graphs.skeleton import Arc, Constituent, Skeleton, Span, Vertex

_REMOTE, _FUSED = "*", "+"
SCENE, _FUNCTION = "H", "F"  # the categories of what the root adopts: a unit, a token


def fuse(categories: Iterable[str], remote: bool) -> str:
    return _FUSED.join(sorted(set(categories))) + _REMOTE * remote


def categories(label: str | None) -> list[str]:
    return label.removesuffix(_REMOTE).split(_FUSED) if label else [SCENE]


def is_remote(label: str | None) -> bool:
    return label is not None and label.endswith(_REMOTE)


def tokens_of(vertex: Vertex) -> list[int]:
    return [token for first, last in vertex.spans for token in range(first, last + 1)]


def constituents(skeleton: Skeleton) -> list[Constituent]:
    """The units that have a primary parent and lead to a token. A span includes any gap."""
    primary = {arc.target: arc for arc in skeleton.arcs if not is_remote(arc.role)}
    owners = sorted(
        (token, unit)
        for unit, vertex in enumerate(skeleton.vertices)
        for token in tokens_of(vertex)
    )
    first, last = dict[int, int](), dict[int, int]()
    for ends, order in (first, owners), (last, owners[::-1]):
        for token, unit in order:
            while unit not in ends:
                ends[unit] = token
                unit = primary[unit].source if unit in primary else unit
    spans = {unit: Span(first[unit], last[unit]) for unit in first}
    return [
        Constituent(spans[child], label, spans[parent])
        for parent, child, label in primary.values()
        if child in spans
    ]


def hierarchy(skeleton: Skeleton) -> Skeleton:
    """The nearest skeleton with one root, one primary parent for each other unit, and every
    token in one unit. Units that lead to no token are left out."""
    if not skeleton.length:
        return Skeleton(0)
    vertices = list(skeleton.vertices) + [Vertex(None)] * (not skeleton.tops)
    root = skeleton.tops[0] if skeleton.tops else len(vertices) - 1

    free = set(range(skeleton.length))
    for index, vertex in enumerate(vertices):
        own = sorted(free.intersection(tokens_of(vertex)))
        vertices[index] = vertex._replace(spans=tuple(Span(token, token) for token in own))
        free.difference_update(own)
    adopted = dict.fromkeys(range(len(vertices)), SCENE)
    for token in sorted(free):
        adopted[len(vertices)] = _FUNCTION
        vertices.append(Vertex(None, (Span(token, token),)))

    arcs = [arc for arc in skeleton.arcs if arc.target not in (root, arc.source)]
    primary = _forest(arc for arc in arcs if not is_remote(arc.role))
    primary = {unit: Arc(root, unit, label) for unit, label in adopted.items()} | primary
    del primary[root]

    grounded = _with_ancestors((i for i, vertex in enumerate(vertices) if vertex.spans), primary)
    # A unit without tokens is created from a remote child, which must not wait for it in turn.
    leaves = grounded - {arc.source for arc in primary.values()}
    remote = {
        arc[:2]: arc
        for arc in arcs
        if is_remote(arc.role) and arc.target in (grounded if arc.source in grounded else leaves)
    }.values()
    kept = sorted(_with_ancestors([*grounded, *(arc.source for arc in remote)], primary))
    position = {unit: index for index, unit in enumerate(kept)}
    return Skeleton(
        skeleton.length,
        tuple(vertices[unit] for unit in kept),
        tuple(
            Arc(position[parent], position[child], label)
            for parent, child, label in (*primary.values(), *remote)
            if child in position
        ),
        (position[root],),
    )


def _forest(arcs: Iterable[Arc]) -> dict[int, Arc]:
    """For each child, its first arc that closes no cycle."""
    chosen: dict[int, Arc] = {}
    for arc in arcs:
        if arc.target not in _with_ancestors([arc.source], chosen):
            chosen.setdefault(arc.target, arc)
    return chosen


def _with_ancestors(units: Iterable[int], primary: dict[int, Arc]) -> set[int]:
    found: set[int] = set()
    for unit in units:
        while unit not in found:
            found.add(unit)
            unit = primary[unit].source if unit in primary else unit
    return found
