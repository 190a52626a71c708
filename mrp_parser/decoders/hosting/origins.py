"""Following vertices through a change that reorders, drops or adds some, but keeps their tags."""

from collections.abc import Callable

from mrp_parser.decoders.decoder import GUESS, Candidate, PartScores
from mrp_parser.graphs.skeleton import Arc, Skeleton, Vertex

Change = Callable[[Skeleton], Skeleton]

_ORIGIN = "origin"


def traced(skeleton: Skeleton, change: Change) -> tuple[Skeleton, list[int | None]]:
    """The changed skeleton without tags, and where each of its vertices was before."""
    numbered = (Vertex(v.kind, v.spans, {_ORIGIN: str(n)}) for n, v in enumerate(skeleton.vertices))
    changed = change(skeleton._replace(vertices=tuple(numbered)))
    origins = [int(vertex.tags[_ORIGIN]) if vertex.tags else None for vertex in changed.vertices]
    untagged = tuple(Vertex(kind, spans) for kind, spans, _ in changed.vertices)
    return changed._replace(vertices=untagged), origins


def surviving(skeleton: Skeleton, change: Change) -> Skeleton:
    """With all its vertices where they were, but with the arcs and tops that the change leaves."""
    changed, origins = traced(skeleton, change)
    known = {new: old for new, old in enumerate(origins) if old is not None}
    arcs = (Arc(known[s], known[t], role) for s, t, role in changed.arcs if {s, t} <= known.keys())
    tops = (known[top] for top in changed.tops if top in known)
    return skeleton._replace(arcs=tuple(arcs), tops=tuple(tops))


def changed_candidate(candidate: Candidate, change: Change) -> Candidate:
    """Each part keeps its score, and a new one is a guess."""
    skeleton, log_probability, parts = candidate
    if parts is None:
        return Candidate(change(skeleton), log_probability)
    changed, origins = traced(skeleton, change)
    arc_scores: dict[object, float] = dict(zip(skeleton.arcs, parts.arcs, strict=True))
    scores = PartScores(
        [GUESS if old is None else parts.vertices[old] for old in origins],
        [arc_scores.get((origins[s], origins[t], role), GUESS) for s, t, role in changed.arcs],
        [GUESS if old is None else parts.nearby[old] for old in origins],
    )
    return Candidate(changed, log_probability, scores)
