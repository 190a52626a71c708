"""The graphs that transition systems build: anchored in tokens, not in characters."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple


class Span(NamedTuple):
    """The tokens from `first` to `last`, both included."""

    first: int
    last: int


class Vertex(NamedTuple):
    """A node. Actions decide its coarse `kind` and its `spans`; taggers add its `tags`."""

    kind: str | None
    spans: tuple[Span, ...] = ()
    tags: Mapping[str, str] = MappingProxyType({})


class Arc(NamedTuple):
    """An edge. A framework spells an edge's attributes into its label."""

    source: int
    target: int
    label: str | None


class Constituent(NamedTuple):
    """A vertex of a tree. Its span and its parent's reach over all the tokens below them."""

    span: Span
    role: str | None
    parent: Span


class Skeleton(NamedTuple):
    """A graph over `length` tokens. Arcs and tops refer to vertices by position."""

    length: int
    vertices: tuple[Vertex, ...] = ()
    arcs: tuple[Arc, ...] = ()
    tops: tuple[int, ...] = ()
