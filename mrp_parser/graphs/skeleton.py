"""The graphs that decoders build: anchored in tokens, not in characters."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

Kind = str | None  # of a vertex: a coarse class, such as `_n` or `udef_q`
Role = str | None  # of an arc


class Span(NamedTuple):
    """The tokens from `first` to `last`, both included."""

    first: int
    last: int


class Vertex(NamedTuple):
    """A node. A decoder decides its coarse `kind` and its `spans`; the tagger adds its `tags`."""

    kind: Kind
    spans: tuple[Span, ...] = ()
    tags: Mapping[str, str] = MappingProxyType({})


class Arc(NamedTuple):
    """An edge. A framework spells an edge's attributes into its role."""

    source: int
    target: int
    role: Role


class Constituent(NamedTuple):
    """A vertex of a tree. Its span and its parent's reach over all the tokens below them."""

    span: Span
    role: Role
    parent: Span


class Skeleton(NamedTuple):
    """A graph over `length` tokens. Arcs and tops refer to vertices by position."""

    length: int
    vertices: tuple[Vertex, ...] = ()
    arcs: tuple[Arc, ...] = ()
    tops: tuple[int, ...] = ()

    def only(self, kept: Sequence[int]) -> "Skeleton":
        """With these vertices, in this order, and the arcs and tops among them."""
        place = {vertex: index for index, vertex in enumerate(kept)}
        return Skeleton(
            self.length,
            tuple([self.vertices[vertex] for vertex in kept]),
            tuple(
                [Arc(place[s], place[t], r) for s, t, r in self.arcs if s in place and t in place]
            ),
            tuple([place[top] for top in self.tops if top in place]),
        )
