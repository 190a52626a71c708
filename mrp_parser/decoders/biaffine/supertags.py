"""The supertags of a corpus, and the vertices that each stands for."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy

from mrp_parser.arrays import Ids, columns
from mrp_parser.decoders.biaffine.hosts import Hosted, Supertag
from mrp_parser.decoders.biaffine.segments import NONE, Segment, arc_table
from mrp_parser.graphs.skeleton import Kind, Role

_LIKE_KINDS = 4  # that are told apart at a word


class Tagset(NamedTuple):
    """What a supertagger chooses from. Tags that have parts in common share their scores."""

    tags: Sequence[Hashable]
    parts: Sequence[Hashable]
    parts_by_tag: Sequence[list[int]]

    @classmethod
    def of(cls, parts_by_tag: Mapping[Hashable, Sequence[Hashable]]) -> "Tagset":
        ids: dict[Hashable, int] = {}
        numbered = [[ids.setdefault(p, len(ids)) for p in own] for own in parts_by_tag.values()]
        return cls(list(parts_by_tag), list(ids), numbered)


class Supertags:
    """A vertex's *numbered kind* tells it from others of its kind at its word: ("udef_q", 1)."""

    def __init__(self, supertags: Iterable[Sequence[Kind]], kinds: Mapping[Kind, int]) -> None:
        self.ids = {tuple(supertag): index for index, supertag in enumerate(supertags)}
        self.numbered_kinds = [(kind, number) for kind in kinds for number in range(_LIKE_KINDS)]
        self._kinds = kinds
        self.vertices = list(map(self.numbered_kinds_of, self.ids))  # by supertag
        self.vertex_counts = numpy.array(list(map(len, self.ids)))

    @property
    def tagset(self) -> Tagset:
        return Tagset(list(self.ids), self.numbered_kinds, self.vertices)

    def numbered_kinds_of(self, supertag: Supertag) -> list[int]:
        """Their ids. The supertag need not be a known one."""
        return [
            self._kinds[kind] * _LIKE_KINDS + min(supertag[:place].count(kind), _LIKE_KINDS - 1)
            for place, kind in enumerate(supertag)
        ]

    def segment(self, start: int, supertags: Ids) -> Segment:
        """The words from `start` on, with the vertices of their supertags."""
        hosts = numpy.arange(len(supertags)).repeat(self.vertex_counts[supertags])
        kinds = [kind for supertag in supertags.tolist() for kind in self.vertices[supertag]]
        return Segment(start, supertags, hosts, numpy.array(kinds, numpy.int64))

    def segment_of(self, placed: Hosted, start: int, roles: Mapping[Role, int]) -> Segment:
        """The decisions for a graph whose first word is `start`."""
        (_, vertices, arcs, tops), supertags = placed.skeleton, placed.supertags()
        kinds = chain.from_iterable(map(self.numbered_kinds_of, supertags))
        return Segment(
            start=start,
            supertags=numpy.array([self.ids.get(supertag, NONE) for supertag in supertags]),
            hosts=numpy.array(placed.hosts, numpy.int64),
            numbered_kinds=numpy.fromiter(kinds, numpy.int64),
            targets=arc_table(len(vertices), arcs, roles),
            top=tops[0] if tops else NONE,
            spans=columns([vertex.spans[0] for vertex in vertices], 2).T,
        )
