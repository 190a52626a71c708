"""The supertags of a corpus, and the vertices that each stands for."""

from collections.abc import Iterable, Mapping, Sequence

import numpy

from mrp_parser.arrays import Ids
from mrp_parser.decoders.biaffine.hosts import Supertag
from mrp_parser.decoders.biaffine.segments import Segment
from mrp_parser.graphs.skeleton import Kind

_LIKE_KINDS = 4  # that are told apart at a word


class Supertags:
    """A vertex's *numbered kind* tells it from others of its kind at its word: ("udef_q", 1)."""

    def __init__(self, supertags: Iterable[Sequence[Kind]], kinds: Mapping[Kind, int]) -> None:
        self.ids = {tuple(supertag): index for index, supertag in enumerate(supertags)}
        self.numbered_kinds = [(kind, number) for kind in kinds for number in range(_LIKE_KINDS)]
        self._kinds = kinds
        self.vertices = list(map(self.numbered_kinds_of, self.ids))  # by supertag
        self.vertex_counts = numpy.array(list(map(len, self.ids)))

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
