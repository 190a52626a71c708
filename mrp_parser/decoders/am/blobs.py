"""Each word's *blob*: its vertices, one of which is its root, and the arcs that it keeps.

An arc between two words can be kept by either, provided that its far end is the other's root. The
heuristics say which should keep it. If that one cannot, the other does, and otherwise it is lost.
"""

from collections import defaultdict
from typing import NamedTuple

from more_itertools import map_reduce

from mrp_parser.decoders.am.heuristics import Heuristics
from mrp_parser.decoders.biaffine.hosts import Hosted
from mrp_parser.frameworks.units import is_remote
from mrp_parser.graphs.skeleton import Arc

# What an arc counts for in the choice of roots: if it is kept as the heuristics say, by its origin
# or by its target, and if it is kept by the other word.
_BY_ORIGIN, _BY_TARGET, _BY_OTHER = 6, 2, 1


class Blob(NamedTuple):
    vertices: range
    root: int
    inner_arcs: list[Arc]
    outer_arcs: dict[int, list[Arc]]  # by the word at their far end


def blobs_of(gold: Hosted, heuristics: Heuristics) -> dict[int, Blob]:
    """By word, for those that have vertices."""
    (_, vertices, arcs, tops), hosts = gold
    arcs = tuple(sorted(set(arcs), key=lambda arc: (arc.role or "", arc[:2])))
    # For each arc between words: the end that should keep it, and its far end.
    ends = {
        arc: arc[:2] if heuristics.origin_keeps(arc.role, vertices[arc.target].kind) else arc[1::-1]
        for arc in arcs
        if hosts[arc.source] != hosts[arc.target]
    }
    roots = _roots(hosts, ends, tops[:1])
    blobs = {
        word: Blob(range(hosts.index(word), hosts.index(word) + hosts.count(word)), root, [], {})
        for word, root in sorted(roots.items())
    }
    for arc in arcs:
        if arc not in ends:
            blobs[hosts[arc.source]].inner_arcs.append(arc)
    for between in map_reduce(ends, lambda arc: frozenset(hosts[end] for end in arc[:2])).values():
        # One word keeps all arcs between the two, or each would need the other.
        usual, other = (hosts[end] for end in ends[between[0]])
        options = [
            (keeper, far, [arc for arc in between if roots[far] in arc[:2]])
            for keeper, far in ((usual, other), (other, usual))
        ]
        keeper, far, kept = max(options, key=lambda option: sum(map(_weight, option[2])))
        if kept:
            blobs[keeper].outer_arcs[far] = kept
    return blobs


def _weight(arc: Arc) -> int:
    """A UCCA graph can spare a remote edge."""
    return 1 if is_remote(arc.role) else 10


def _roots(
    hosts: list[int], ends: dict[Arc, tuple[int, int]], tops: tuple[int, ...]
) -> dict[int, int]:
    """Each word in turn takes the root that serves its arcs best. The top is a root."""
    touching: dict[int, list[Arc]] = defaultdict(list)
    for arc in ends:
        touching[hosts[arc.source]].append(arc)
        touching[hosts[arc.target]].append(arc)
    roots = {hosts[top]: top for top in tops}

    def worth(root: int) -> int:
        def may_be_root(vertex: int) -> bool:
            own = root if hosts[vertex] == hosts[root] else roots.get(hosts[vertex], vertex)
            return vertex == own

        total = 0
        for arc in touching[hosts[root]]:
            near, far = ends[arc]
            if may_be_root(far):
                total += _weight(arc) * (_BY_ORIGIN if near == arc.source else _BY_TARGET)
            elif may_be_root(near):
                total += _weight(arc) * _BY_OTHER
        return total

    for word, own in map_reduce(range(len(hosts)), hosts.__getitem__).items():
        if word not in roots:
            roots[word] = max(own, key=worth) if len(own) > 1 else own[0]
    return roots
