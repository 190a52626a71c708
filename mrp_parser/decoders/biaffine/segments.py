"""A graph as the decisions that build it.

Every vertex is scored against every other, so a very long sentence is cut into *segments*, which
are parsed apart. Time and memory then grow only with its length. Any usual sentence is one segment.
"""

import math
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy

from mrp_parser.arrays import Ids
from mrp_parser.graphs.skeleton import Arc, Role

NONE = -1  # in place of a target, a top or a known supertag

_LARGEST_SEGMENT = 400  # in vertices, where a word without any counts as one


class Segment(NamedTuple):
    """Words and vertices are numbered within it. The last three fields are decided later."""

    start: int  # its first word, in the sentence or in the batch
    supertags: Ids  # (words,)
    hosts: Ids  # (vertices,)
    numbered_kinds: Ids  # (vertices,)
    targets: Ids = numpy.empty((0, 0), numpy.int64)  # (vertices, roles)
    top: int = NONE
    spans: Ids = numpy.empty((0, 2), numpy.int64)  # (vertices, 2)

    @property
    def length(self) -> int:
        return len(self.supertags)


def arcs_of(targets: Ids) -> list[tuple[int, int]]:
    """Sources and targets, in the order of the sources and their roles."""
    sources, roles = numpy.nonzero(targets != NONE)
    return list(zip(sources.tolist(), targets[sources, roles].tolist(), strict=True))


def arc_table(count: int, arcs: Iterable[Arc], roles: Mapping[Role, int]) -> Ids:
    """For each of `count` vertices and each known role, the target."""
    table = numpy.full((count, len(roles)), NONE)
    for source, target, role in arcs:
        if role in roles:
            table[source, roles[role]] = target
    return table


def word_ranges(vertex_counts: Ids) -> list[range]:
    """The words of each segment, given the number of vertices at each word. All are about equal."""
    totals = numpy.maximum(vertex_counts, 1).cumsum()
    count = math.ceil(totals[-1] / _LARGEST_SEGMENT) if len(totals) else 0
    starts = [int(totals.searchsorted(totals[-1] * n / count, "right")) for n in range(count)]
    return [range(*ends) for ends in pairwise([*starts, len(totals)])]
